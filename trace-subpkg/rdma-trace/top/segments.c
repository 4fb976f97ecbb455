// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Finds the System V segments that hold counters. */
#include <errno.h>
#include <sys/shm.h>

#include "sample.h"
#include "system/process.h"

/* Keeps us from attaching to other programs' memory needlessly. */
static bool may_hold_counters(const struct shmid_ds *about)
{
	size_t slots = about->shm_segsz / COUNTERS_SLOT_SIZE;

	return (about->shm_perm.mode & (SHM_DEST | 0777)) == (SHM_DEST | 0600) &&
	       slots >= COUNTERS_MIN_SLOTS && slots <= COUNTERS_MAX_SLOTS && !(slots & (slots - 1));
}

static void add_segment(struct sample *sample, int index, pid_t only)
{
	struct process_status process;
	struct shmid_ds about;
	int id = shmctl(index, SHM_STAT, &about);
	void *memory;

	/* The kernel, not the memory, says whose it is. A child may outlive that process. */
	if (id < 0 || !may_hold_counters(&about) || (only && about.shm_cpid != only) ||
	    !process_find(about.shm_cpid, &process))
		return;
	memory = shmat(id, NULL, SHM_RDONLY);
	if ((intptr_t)memory == -1)
		return;
	sample_add_segment(sample, memory, about.shm_segsz, process.pid, process.name);
	shmdt(memory);
}

struct sample *sample_take(struct sample *before, pid_t pid, GError **error)
{
	struct shm_info all;
	int last = shmctl(0, SHM_INFO, (struct shmid_ds *)&all);
	struct sample *sample = NULL;
	int index;

	if (last < 0) {
		g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno),
			    "cannot list System V shared memory: %s", g_strerror(errno));
		goto out;
	}
	sample = sample_new();
	for (index = 0; index <= last; index++)
		add_segment(sample, index, pid);
	if (before)
		sample_compare(sample, before);
out:
	sample_free(before);
	return sample;
}
