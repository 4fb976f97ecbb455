// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <unistd.h>

#include "buffers.h"

#define SHM "/dev/shm"
/* The metadata's channel, and each buffer's own bookkeeping. */
#define OVERHEAD (64 * KIB)

uint64_t buffers_total(const struct buffers *buffers)
{
	return (buffers->requests + buffers->objects + buffers->state + OVERHEAD) *
	       sysconf(_SC_NPROCESSORS_CONF);
}

static void set_sizes(struct buffers *buffers, uint64_t requests, bool flight)
{
	buffers->requests = requests;
	buffers->objects = MAX(flight ? requests : requests / 4, 256 * KIB);
	buffers->state = flight ? buffers->objects : 0;
}

/* Each rank of a job has a recording, and they all choose at the same moment. */
static uint64_t ranks_on_this_host(void)
{
	static const char *const variables[] = { "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
						 "SLURM_STEP_TASKS_PER_NODE", "LOCAL_WORLD_SIZE" };
	uint64_t ranks = 1;
	size_t i;

	for (i = 0; i < G_N_ELEMENTS(variables); i++)
		ranks = MAX(ranks, g_ascii_strtoull(g_getenv(variables[i]) ?: "", NULL, 10));
	return ranks;
}

bool buffers_choose(struct buffers *buffers, uint64_t wanted, bool flight, uint64_t recordings,
		    struct fault *fault)
{
	uint64_t room = room_in(SHM), size = flight ? BUFFER_DEFAULT_FLIGHT : BUFFER_DEFAULT;
	/* The job may need /dev/shm too, and LTTng takes time to clear its share. */
	uint64_t budget = MIN(room / 4 / MAX(recordings, ranks_on_this_host()), 2 * GIB);
	g_autofree char *needed = NULL, *free_room = NULL;

	if (access(SHM, W_OK))
		return fault_set(fault, "Mount a tmpfs there, with mode 1777.",
				 "LTTng keeps its buffers in " SHM ": %s", g_strerror(errno));

	set_sizes(buffers, wanted ?: size, flight);
	while (!wanted && size > BUFFER_MIN && buffers_total(buffers) > budget)
		set_sizes(buffers, size /= 2, flight);
	if (buffers_total(buffers) <= room)
		return true;

	needed = size_in_words(buffers_total(buffers));
	free_room = size_in_words(room);
	return fault_set(fault,
			 buffers->requests > BUFFER_MIN ?
				 "Give a smaller --buffer-size, or make room there." :
				 FIX_SHM,
			 "the buffers need %s of " SHM ", which has %s free", needed, free_room);
}
