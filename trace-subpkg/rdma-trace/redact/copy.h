/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Writes one trace anew, in the ring's format and with aliases. Nothing is copied unread. */
#ifndef RDMA_TRACE_REDACT_COPY_H
#define RDMA_TRACE_REDACT_COPY_H

#include "ctf/read/read.h"

struct copy;

/* Takes over folder. The first errno of a write goes to *error. */
struct copy *copy_new(char *folder, const struct source *source, int *error);
void copy_add(struct copy *copy, const struct event *event);
/* Once all is read. boot stands for the boot id of its host. */
void copy_finish(struct copy *copy, const char *boot);
void copy_free(void *copy);

/* Writes the aliases of a recording's notes to a folder, which it makes. */
void copy_notes(const char *folder, const struct notes *notes, int *error);
/* Writes notes of no recording, which name each kind of damage that the traces had. */
void copy_flaws(const char *folder, const struct trace_totals *totals, int *error);

#endif
