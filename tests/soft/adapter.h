/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The process that executes the queues. It holds the table's lock while it calls any of these. */
#ifndef SOFT_ADAPTER_H
#define SOFT_ADAPTER_H

#include <infiniband/mlx5dv.h>

#include "table.h"

/* What a request comes to is 0, a syndrome, or this. */
#define NO_RECEIVE 0xff

/* What an arriving request tells its receiver. */
struct message {
	const struct soft_object *sender;
	uint8_t kind;
	bool is_solicited;
	__be32 immediate;
	/* NULL for a write, whose data has gone elsewhere. */
	const uint8_t *data;
	uint32_t length;
};

/* memory.c. An owner that has ended loses all its objects. */
bool owner_read(const struct soft_object *object, uint64_t address, void *to, size_t size);
bool owner_write(const struct soft_object *object, uint64_t address, const void *from, size_t size);
/* How many entries lie between the ring's doorbell and what is done. */
uint16_t ring_pending(const struct soft_object *object, const struct soft_ring *ring);
/* Where the range lies in the QP's owner, or 0 if the key does not allow that. */
uint64_t key_address(const struct soft_object *qp, uint32_t key, uint64_t iova, uint64_t length,
		     uint32_t access);
/* Spreads data over a scatter list, after skipping so many bytes. Returns 0 or a syndrome. */
uint8_t scatter(const struct soft_object *qp, const struct mlx5_wqe_data_seg *list, size_t count,
		uint32_t skip, const uint8_t *data, uint32_t length);

/* completions.c */
void complete(const struct soft_object *qp, uint32_t cq, struct mlx5_cqe64 *entry, uint8_t kind,
	      uint8_t syndrome, bool is_solicited);
/* Raises the event that a CQ is armed for, if it is due. */
bool notify(struct soft_object *cq);

/* receives.c. Returns 0, NO_RECEIVE or the sender's syndrome. */
uint8_t deliver(struct soft_object *qp, const struct message *message);
bool flush_receives(struct soft_object *qp);

/* sends.c: true if any request was finished. */
bool execute_sends(struct soft_object *qp);

#endif
