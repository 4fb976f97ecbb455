/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_CHECKS_PEERS_H
#define RDMA_TRACE_CHECKS_PEERS_H

#include "explain/trouble.h"

/* Why a QP that the sender names took no packet, or NULL. */
struct finding *target_not_ready(struct send_trouble *t, const struct connection *target);

#endif
