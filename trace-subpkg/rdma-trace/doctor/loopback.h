/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Two QPs of one process on one port: RC, or SRD where there is no RC. Failures give_up(). */
#ifndef RDMA_TRACE_DOCTOR_LOOPBACK_H
#define RDMA_TRACE_DOCTOR_LOOPBACK_H

#include <stdbool.h>

#include "port.h"

#define REGION_SIZE 4096
/* More than a device would put in a completion's entry. */
#define MESSAGE_SIZE 256
#define NO_COMPLETION (-1)

enum loopback_flag {
	WITH_SRQ = 1 << 0,
	/* The sender does not wait for a receive to be posted. */
	NO_RNR_RETRY = 1 << 1,
	/* With these two the receiver does not answer, and the sender soon gives up. */
	RECEIVER_IN_INIT = 1 << 2,
	OTHER_PARTITION = 1 << 3,
};

/* Each has a CQ of its own. */
struct loopback {
	const struct port *port;
	struct ibv_qp *sender, *receiver;
	struct ibv_ah *ah;
	struct ibv_mr *mr;
};

/* False if it needs an SRQ and the device has none. It lasts until the process ends. */
bool loopback_open(struct loopback *loopback, const struct port *port, unsigned int flags);
/* Whether the device makes a QP for so many sends. */
bool loopback_can_make_qp(const struct port *port, uint32_t depth);
/* Offsets are into the region, and may lie beyond its end. */
void loopback_post(struct loopback *loopback, enum ibv_wr_opcode opcode, uint32_t length,
		   uint32_t offset, uint32_t remote_offset);
void loopback_post_receive(struct loopback *loopback, uint32_t length);
/* The status of the QP's next completion, or NO_COMPLETION. */
int loopback_poll(struct ibv_qp *qp, int patience_ms);

#endif
