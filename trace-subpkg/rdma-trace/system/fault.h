/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Something that stands in the way, and how to mend it. */
#ifndef RDMA_TRACE_FAULT_H
#define RDMA_TRACE_FAULT_H

#include <stdbool.h>

#include <glib.h>

struct fault {
	char *cause;
	/* Whole sentences. */
	char *fix;
};

/* Returns false, so that a check can end with it. */
bool fault_set(struct fault *fault, const char *fix, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Prints "rdma-trace: PREFIX: cause" and the fix. */
void fault_print(const struct fault *fault, const char *prefix);
void fault_clear(struct fault *fault);

typedef struct fault Fault;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fault, fault_clear)

#endif
