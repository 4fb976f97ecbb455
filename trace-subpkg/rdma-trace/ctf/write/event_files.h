/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_CTF_WRITE_EVENT_FILES_H
#define RDMA_TRACE_CTF_WRITE_EVENT_FILES_H

#include <sys/types.h>

#include <glib.h>

/* Looks at the process, and replaces the list of struct noted_event_file from the look before. */
void note_event_files(GPtrArray **list, pid_t pid);

#endif
