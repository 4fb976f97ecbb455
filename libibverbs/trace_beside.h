/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds a file next to the calling shared object, whatever the prefix. */
#ifndef RDMA_TRACE_BESIDE_H
#define RDMA_TRACE_BESIDE_H

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* Returns a name for dlopen(), which the caller frees, or NULL. */
static inline char *rdma_trace_path_beside(const char *name)
{
	static const char here;
	Dl_info self;
	char *path;
	int ret;

	/*
	 * $ORIGIN is the second choice: it is the wrong folder when a tool
	 * interposes dlopen(). But a relative name is wrong after chdir().
	 */
	if (dladdr(&here, &self) && self.dli_fname[0] == '/')
		ret = asprintf(&path, "%.*s/%s",
			       (int)(strrchr(self.dli_fname, '/') - self.dli_fname), self.dli_fname,
			       name);
	else
		ret = asprintf(&path, "$ORIGIN/%s", name);
	return ret < 0 ? NULL : path;
}

#endif
