/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One process of a dump. */
#ifndef RDMA_TRACE_DUMPED_H
#define RDMA_TRACE_DUMPED_H

#include "look.h"
#include "system/subprocess.h"
#include "system/identity.h"

struct dumped {
	struct look look;
	struct identity identity;
	struct subprocess subprocess;
	/* What the subprocess found, or NULL. */
	GBytes *capture;
	/* Of struct noted_event_file, at the first look; or NULL. */
	GPtrArray *event_files;
};

/* event_files.c. The first look; and the second, which goes into the notes. */
struct noted_process;
void look_at_event_files(struct dumped *dumped);
void add_event_files(const struct dumped *dumped, struct noted_process *noted);
void free_event_files(struct dumped *dumped);

/* stacks.c. The capture among look_twice()'s results, with events for the stacks in front. */
GBytes *capture_with_stacks(GBytes *results, pid_t pid);

/* kernel_views.c. Gives each look a view, which lasts as long as the array. */
GArray *take_first_views(const GPtrArray *all);
/*
 * Adds the kernel's objects to each capture. A process that is only_if_used,
 * and turns out to have no object, loses its rdma_core_dump:process.
 */
void add_kernel_views(const GPtrArray *all);

/* save.c. Call before the first look. core_host names where cores were made, and is else NULL. */
void save_begin(const char *core_host);
/*
 * Writes the trace and its notes. all holds struct dumped. False if any part is missing.
 * whole_host says that no process of their jobs on this host was left out.
 */
bool save_dump(const char *folder, const GPtrArray *all, bool whole_host, struct fault *fault);

/* dump.c */
void dumped_free(void *dumped);

/* cores.c. Writes a folder in this one for each host, and returns how many cores it left out. */
unsigned int save_cores(char **paths, const char *folder, GPtrArray *saved);

/* overview.c. A few lines on what each process has and does. A verdict sums up a job's ranks. */
void print_overview(const GPtrArray *all, bool with_ranks);

#endif
