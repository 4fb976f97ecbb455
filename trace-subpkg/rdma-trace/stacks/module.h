/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* An ELF file that a process has loaded. It is not trusted, so use it only in a subprocess. */
#ifndef RDMA_TRACE_STACKS_MODULE_H
#define RDMA_TRACE_STACKS_MODULE_H

#include "target/target.h"

struct module {
	/* See abi/stack.h. */
	uint64_t fingerprint;
	/* As the process knows it. */
	const char *path;
	pid_t pid;
	/* Its first mapping; 0 if that is not known. */
	uint64_t start, end;
};

/* A descriptor of the very file, or of what the process has mapped of it; or -1. */
int module_open(const struct module *module);
/* The file's name without its folder, interned. */
const char *module_name(const struct module *module);

#endif
