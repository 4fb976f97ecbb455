/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The subprocess that names places in one module, by its symbols and debug information. */
#ifndef RDMA_TRACE_STACKS_NAMES_H
#define RDMA_TRACE_STACKS_NAMES_H

#include <stdio.h>

#include "module.h"

/* Functions, each with its file and line, outermost first. What is not known is empty or 0. */
#define CALLS_TYPE "a(ayayi)"
/* A result: an offset and its calls. A later one for the same offset is the better. */
#define NAME_TYPE "(t" CALLS_TYPE ")"

struct naming {
	const struct module *module;
	/* Of uint64_t. */
	GArray *offsets;
};

/* data is a struct naming. */
void name_places(FILE *results, void *data);

#endif
