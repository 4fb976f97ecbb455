/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The frames of all stacks of one trace. Each has a number, from 1, and names its caller's. */
#ifndef RDMA_TRACE_STACKS_FRAMES_H
#define RDMA_TRACE_STACKS_FRAMES_H

#include "ctf/notes.h"
#include "module.h"

/* Each returns the frame's number, or 0 if there are too many. The module is copied. */
uint32_t frames_add(uint32_t caller, const struct module *module, uint64_t offset);
uint32_t frames_add_named(uint32_t caller, const char *function, const char *module,
			  const char *file, int line);

/*
 * Has subprocesses name the new frames, and waits for them until the deadline, a
 * g_get_monotonic_time(). Those that take longer go on. Returns whether all are done.
 */
bool frames_name(int64_t deadline);
/* Ends them, and keeps what they have found. */
void frames_stop_naming(void);
/* Replaces the notes' frames with as many as fit into that many bytes. False if nothing is new. */
bool frames_note(struct notes *notes, size_t room);

#endif
