/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Opens what a trace's folder holds, which may be anything, and never waits for it. */
#ifndef RDMA_TRACE_CTF_READ_FILES_H
#define RDMA_TRACE_CTF_READ_FILES_H

#include "totals.h"

/* Whether there is anything of that name, even a link that leads nowhere. */
bool file_exists(const char *path);
/* A regular file's descriptor. Otherwise -1, and a warning that says why. */
int file_open(const char *path, struct trace_totals *totals);
/* A regular file's bytes, with a 0 after them. Otherwise NULL, and a warning that says why. */
GBytes *file_contents(const char *path, struct trace_totals *totals);
/* The names in a folder, sorted, so that the output does not depend on the file system. */
GPtrArray *folder_names(const char *path);

#endif
