/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The way into a library that has no shim. trace-subpkg/preload/preload.h says how it works. */
#ifndef RDMA_TRACE_SYSTEM_PRELOAD_H
#define RDMA_TRACE_SYSTEM_PRELOAD_H

#include "fault.h"

/* From the folder that has the trace library. */
#define PRELOAD_STEM "rdma-core-trace/librdma-core-trace-preload"
#define CHECK_PRELOAD_STEM "rdma-core-trace/librdma-core-trace-check"
#define PRELOAD_SUFFIX ".so"
#define PRELOAD_PATH PRELOAD_STEM PRELOAD_SUFFIX

/* The folder of the libraries that came with this program. Free with g_free(). */
char *own_libraries(void);
/* That the preload is there, under a path that LD_PRELOAD can hold. path may be NULL. */
bool check_preload(char **path, struct fault *fault);
/* Has the processes that are started from now on load it, if they can. */
void preload_for_children(void);
/* The same two for any of our preloads. */
bool preload_has(const char *stem, char **path, struct fault *fault);
void preload_first(const char *stem);

#endif
