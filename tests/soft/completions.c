// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* CQ entries and events. A full CQ is overwritten, as one that ignores overruns is. */
#include <endian.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "adapter.h"

#define INDEX_MASK 0xffffff
#define ONLY_SOLICITED (1 << 24)

void complete(const struct soft_object *qp, uint32_t cq, struct mlx5_cqe64 *entry, uint8_t kind,
	      uint8_t syndrome, bool is_solicited)
{
	struct soft_object *object = soft_find(cq, SOFT_CQ);
	struct soft_ring *ring;
	uint64_t end;

	if (!object)
		return;
	ring = &object->cq.ring;
	entry->srqn_uidx = htobe32(qp->qp.user_index);
	entry->sop_drop_qpn |= htobe32(soft_number(qp));
	if (syndrome) {
		((struct mlx5_err_cqe *)entry)->syndrome = syndrome;
		kind = kind == MLX5_CQE_REQ ? MLX5_CQE_REQ_ERR : MLX5_CQE_RESP_ERR;
	}
	entry->op_own = kind << 4 | ring->done / ring->depth % 2;
	/* A large entry has its fields in its second half. The last byte hands it over. */
	end = ring->entries + (uint64_t)(ring->done++ % ring->depth + 1) * ring->stride;
	if (owner_write(object, end - sizeof(*entry), entry, sizeof(*entry) - 1))
		owner_write(object, end - 1, &entry->op_own, 1);
	if (is_solicited || syndrome)
		object->cq.solicited = ring->done;
}

/* Each arming has a new sequence number, and says how far its owner has polled. */
bool notify(struct soft_object *object)
{
	struct soft_cq *cq = &object->cq;
	uint32_t arming, unseen;
	char path[64];
	bool is_sent;
	int fd;

	if (!cq->channel || !owner_read(object, cq->ring.doorbell + 4, &arming, sizeof(arming)))
		return false;
	arming = be32toh(arming);
	unseen = ((arming & ONLY_SOLICITED ? cq->solicited : cq->ring.done) - arming) & INDEX_MASK;
	if (arming == cq->answered || !unseen || unseen > INDEX_MASK / 2)
		return false;
	snprintf(path, sizeof(path), "/proc/%d/fd/%d", object->pid, cq->channel);
	fd = open(path, O_WRONLY | O_NONBLOCK);
	if (fd < 0)
		return false;
	is_sent = write(fd, &cq->cookie, sizeof(cq->cookie)) > 0;
	close(fd);
	if (is_sent)
		cq->answered = arming;
	return is_sent;
}
