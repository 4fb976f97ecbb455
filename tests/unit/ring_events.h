/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Writes events as the library does. Its records are laid out otherwise than a reader's. */
#ifndef TESTS_RING_EVENTS_H
#define TESTS_RING_EVENTS_H

#include <stdint.h>

#define MAX_SGES 40

/* The lengths of its entries count up from wr_id. */
void write_send(uint32_t qp_num, uint64_t wr_id, uint32_t num_sge);
void write_failure(uint32_t qp_num, uint64_t wr_id);
void write_open(uint32_t format_version);
/* A provider's event. */
void write_entry(const char *dev);

#endif
