/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Python's own frames, from py-spy. */
#ifndef RDMA_TRACE_STACKS_PYTHON_H
#define RDMA_TRACE_STACKS_PYTHON_H

#include "module.h"

bool is_python(const struct module *module);
/*
 * Calls see() for each Python thread, with its pthread_t and a floating value of CALLS_TYPE.
 * The oldest thread comes last. Without py-spy on the PATH there are none.
 */
void python_threads(pid_t pid,
		    void (*see)(uint64_t pthread, bool is_oldest, GVariant *calls, void *data),
		    void *data);

#endif
