/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The live objects of every process, kept up to date from RING_STATE. */
#ifndef RDMA_TRACE_CTF_WRITE_STATE_H
#define RDMA_TRACE_CTF_WRITE_STATE_H

#include "stream.h"

struct state;

struct state *state_new(void);
void state_free(struct state *state);
void state_add(struct state *state, const struct drained *record);
/* The objects of a process that has ended are no longer alive. */
void state_end_writer(struct state *state, uint32_t writer);

struct state_dump {
	/* The trace lacks the life cycles until then, so the objects of that moment are written. */
	uint64_t unknown_until;
	/* If not 0, all that are alive are written again, with this time. */
	uint64_t now;
	/* The most that the stream may take. */
	uint64_t size;
};

/* Writes live_* events. Returns false if some objects are missing for lack of room. */
bool state_write(const struct state *state, const struct state_dump *dump,
		 struct ctf_stream *stream);

#endif
