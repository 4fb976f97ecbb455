// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <sys/mman.h>
#include <sys/shm.h>

#include "sample.h"
#include "segments.h"

/* Keeps us from attaching to other programs' memory needlessly. */
static bool may_hold_counters(const struct shmid_ds *about)
{
	size_t slots = about->shm_segsz / COUNTERS_SLOT_SIZE;

	return (about->shm_perm.mode & (SHM_DEST | 0777)) == (SHM_DEST | 0600) &&
	       slots >= COUNTERS_MIN_SLOTS && slots <= COUNTERS_MAX_SLOTS && !(slots & (slots - 1));
}

static void add_segment(GArray *segments, int index, pid_t only)
{
	struct shmid_ds about;
	int id = shmctl(index, SHM_STAT, &about);
	struct segment segment;

	if (id < 0 || !may_hold_counters(&about) || (only && about.shm_cpid != only))
		return;
	/* The kernel, not the memory, says whose it is. */
	segment = (struct segment){ about.shm_cpid, shmat(id, NULL, SHM_RDONLY), about.shm_segsz };
	if ((intptr_t)segment.memory == -1)
		return;
	/* A subprocess that inherited it would keep it after its process has ended. */
	madvise((void *)segment.memory, segment.size, MADV_DONTFORK);
	if (slots_in_use(segment.memory, segment.size))
		g_array_append_val(segments, segment);
	else
		shmdt(segment.memory);
}

static void unmap(void *segment)
{
	shmdt(((struct segment *)segment)->memory);
}

GArray *segments_map(pid_t pid, GError **error)
{
	struct shm_info all;
	int last = shmctl(0, SHM_INFO, (struct shmid_ds *)&all);
	GArray *segments;

	if (last < 0) {
		g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno),
			    "cannot list System V shared memory: %s", g_strerror(errno));
		return NULL;
	}
	segments = g_array_new(FALSE, FALSE, sizeof(struct segment));
	g_array_set_clear_func(segments, unmap);
	for (int index = 0; index <= last; index++)
		add_segment(segments, index, pid);
	return segments;
}
