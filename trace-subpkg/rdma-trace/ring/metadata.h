/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Describes the events of the catalogue in CTF 1.8. stream.h writes them that way. */
#ifndef RDMA_TRACE_RING_METADATA_H
#define RDMA_TRACE_RING_METADATA_H

#include <glib.h>

#include "read/catalogue.h"

#define UUID_SIZE 16

/* Readers take an event that is declared for one that was recorded. Free with g_free(). */
char *metadata_describe(const uint8_t *uuid, const bool *declared);

#endif
