/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The settings of one end of `faulty`. Each is a number, and the defaults give a healthy run. */
#ifndef TESTS_KNOBS_H
#define TESTS_KNOBS_H

#include <stdbool.h>

#include "rc.h"

#define REGION_SIZE 4096
#define QKEY 0x1111

enum leaving {
	STAY,
	DESTROY,
	MOVE_TO_ERROR,
	CRASH
};

/* clang-format off */
#define KNOBS(X) \
	/* The connection. A _skew is added to the right value. */ \
	X(type, IBV_QPT_RC) X(gid_index, GID_INDEX) X(mtu, IBV_MTU_1024) X(qp_access, ALL_ACCESS) \
	X(state, IBV_QPS_RTS) X(qpn_skew, 0) X(gid_skew, 0) X(psn_skew, 0) X(qkey_skew, 0) \
	X(timeout, 14) X(retry, 2) X(rnr_retry, 1) X(rd_atomic, 4) \
	/* Queues. */ \
	X(depth, 64) X(cqe, 256) X(srq, 0) X(extended, 0) X(receives, 16) X(receive_length, 2048) \
	/* Memory. */ \
	X(access, ALL_ACCESS) X(other_pd, 0) X(deregister, 0) \
	X(window, 0) X(window_type, IBV_MW_TYPE_1) X(invalidate, 0) \
	/* Requests: `warm_up` sound ones, then `count` of which the last has the offsets and skews. */ \
	X(op, IBV_WR_RDMA_WRITE) X(warm_up, 0) X(count, 1) X(length, 64) X(wr_id, 1) X(id_step, 1) \
	X(signal_every, 1) X(offset, 0) X(remote_offset, 0) X(lkey_skew, 0) X(rkey_skew, 0) \
	/* What it does about completions, and how it ends. */ \
	X(try_again, 0) X(poll_after_ms, 0) X(wait_ms, 100000) X(poll, 1) X(async, 0) \
	X(leave, STAY) X(flush, 0)

struct knobs {
#define MEMBER(name, value) long name;
	KNOBS(MEMBER)
#undef MEMBER
};
/* clang-format on */

/* Takes NAME=VALUE for the client, and server.NAME=VALUE or both.NAME=VALUE. */
void read_knobs(char **words, struct knobs *client, struct knobs *server);

#endif
