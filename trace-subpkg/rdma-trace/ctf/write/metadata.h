/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Describes the events of the catalogue in CTF 1.8. stream.h writes them that way. */
#ifndef RDMA_TRACE_CTF_WRITE_METADATA_H
#define RDMA_TRACE_CTF_WRITE_METADATA_H

#include <glib.h>

#include "catalogue/catalogue.h"

#define UUID_SIZE 16

/* Where a trace was made: a host's name, its boot id or NULL, and the date at its clock's 0. */
struct trace_origin {
	const char *host, *boot;
	int64_t epoch_offset;
};

/* Readers take an event that is declared for one that was recorded. Free with g_free(). */
char *metadata_describe(const char *other_host, const uint8_t *uuid, const bool *declared);
/* The same for a trace that was not made here and now. */
char *metadata_describe_from(const struct trace_origin *origin, const uint8_t *uuid,
			     const bool *declared);

#endif
