/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Stacks. Each is known by its innermost frame, and equal ones are one object, on any host. */
#ifndef RDMA_TRACE_MODEL_FRAMES_H
#define RDMA_TRACE_MODEL_FRAMES_H

#include "catalogue/calls.h"
#include "model.h"

struct frame {
	/* NULL for main(), and for the first function of a thread. */
	const struct frame *caller;
	/* Interned, and "" or 0 where not known. The offset is kept only for want of a function. */
	const char *function, *module, *file;
	uint64_t line, offset;
	/* It shares its caller's place on the stack. */
	bool is_inlined;
	unsigned int depth;
	enum call_kind call;
	enum library_kind library;
};

GHashTable *frame_set_new(void);
/* By its number in the source's notes; or NULL. */
const struct frame *frame_numbered(struct model *model, const struct source *source,
				   uint64_t number);
/* Where a failed call was made, or an object; or NULL. The event may be NULL. */
const struct frame *stack_of(struct model *model, const struct event *event);
/* All that two stacks share, or NULL. Where they part within a function, it has no line. */
const struct frame *frames_in_common(struct model *model, const struct frame *a,
				     const struct frame *b);
const struct frame *frame_without_line(struct model *model, const struct frame *frame);
/* The frame by which the program entered the libraries that the stack ends in, or else the first. */
const struct frame *frame_of_entry(const struct frame *innermost);
/* Gives an event the frame that the rdma_core_dump:call_stack before it has. True for that one. */
bool call_stacks_feed(struct model *model, const struct event *event);

#endif
