// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* report-errors NAME [fixed]: a call or a request fails, and the program prints only its error. */
#include <endian.h>
#include <unistd.h>

#include "common/ends.h"

#define CHAIN 48
#define TRIES 7

static void write_slot(unsigned int slot)
{
	end_post(IBV_WR_RDMA_WRITE, slot, IBV_SEND_SIGNALED);
	end_await(end.send_cq);
}

/* A chain overflows the send queue, and each retry starts again from its head. */
static int retry_from_head(void)
{
	struct ibv_send_wr chain[CHAIN], *first = chain, *bad;
	struct ibv_sge sges[CHAIN];
	int error = 0;

	end_connect();
	if (end.server)
		return 0;
	for (int i = 0; i < CHAIN; i++) {
		sges[i] = end_sge(i * SLOT, SLOT);
		chain[i] = (struct ibv_send_wr){
			.wr_id = i,
			.next = i + 1 < CHAIN ? &chain[i + 1] : NULL,
			.sg_list = &sges[i],
			.num_sge = 1,
			.opcode = IBV_WR_RDMA_WRITE,
			.send_flags = i % 8 == 7 ? IBV_SEND_SIGNALED : 0,
			.wr.rdma = { end.peer.addr + i * SLOT, end.peer.rkey },
		};
	}
	for (int try = 0; try < TRIES; try++) {
		error = ibv_post_send(end.qp, first, &bad);
		if (!error)
			break;
		usleep(20000);
		if (end.fixed) {
			first = bad;
			end_await(end.send_cq);
		}
	}
	errno = error;
	if (error)
		err(1, "ibv_post_send");
	while (end_await(end.send_cq).wr_id != CHAIN - 1)
		continue;
	return 0;
}

/* Soft-RoCE always has room for 16 inline bytes, so the notice is longer than that. */
static int no_inline_room(void)
{
	char notice[48] = "done";
	struct ibv_sge sge = { (uintptr_t)notice, sizeof(notice), 0 };
	struct ibv_send_wr *bad, wr = { .sg_list = &sge,
					.num_sge = 1,
					.opcode = IBV_WR_SEND,
					.send_flags = IBV_SEND_INLINE | IBV_SEND_SIGNALED };
	struct ibv_qp_init_attr init;

	end_open(open_first_device());
	init = end_qp_attr();
	init.cap.max_send_sge = 1;
	init.cap.max_inline_data = end.fixed ? 64 : 0;
	end.qp = must(ibv_create_qp(end.pd, &init));
	end_meet();
	connect_rc(end.qp, end.peer.qp_num);
	if (end.server)
		end_receive(1);
	end_barrier();
	if (end.server)
		return 0;
	write_slot(0);
	errno = ibv_post_send(end.qp, &wr, &bad);
	if (errno)
		err(1, "ibv_post_send");
	end_await(end.send_cq);
	return 0;
}

/* The server registers its memory anew. The client keeps the old rkey, even for new QPs. */
static int cached_rkey(void)
{
	enum ibv_wc_status own = IBV_WC_SUCCESS, peer;
	uint32_t cached;

	end_connect();
	cached = end.peer.rkey;
	if (!end.server)
		write_slot(0);
	end_barrier();
	if (end.server) {
		must(!ibv_dereg_mr(end.mr));
		end_register();
	}
	end_meet();
	for (int try = 0; try < 3; try++) {
		if (!end.server) {
			if (!end.fixed)
				end.peer.rkey = cached;
			end_post(IBV_WR_RDMA_WRITE, 1, IBV_SEND_SIGNALED);
			own = next_completion(end.send_cq).status;
		}
		end_swap(&own, &peer, sizeof(own));
		if (!own && !peer)
			break;
		must(!ibv_destroy_qp(end.qp));
		end_connect();
	}
	if (own)
		errx(1, "%s", ibv_wc_status_str(own));
	return 0;
}

/* The 64-bit address goes through the 32-bit byte swaps. */
static int truncated_address(void)
{
	end_connect();
	if (end.server)
		return 0;
	end.peer.addr = end.fixed ? be64toh(htobe64(end.peer.addr)) : ntohl(htonl(end.peer.addr));
	write_slot(0);
	return 0;
}

/* With a short timeout. Returns the error of the last step. */
static int connect_with_depth(uint8_t reads)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = 1,
		.qp_access_flags = ALL_ACCESS,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = end.peer.qp_num,
		.max_dest_rd_atomic = 16,
		.max_rd_atomic = reads,
		.min_rnr_timer = 12,
		.timeout = 14,
		.retry_cnt = 6,
		.rnr_retry = RETRY_FOREVER,
		.ah_attr = path_to_self(end.context),
	};

	must(!ibv_modify_qp(end.qp, &attr,
			    IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
	attr.qp_state = IBV_QPS_RTR;
	must(!ibv_modify_qp(end.qp, &attr,
			    IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
				    IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
				    IBV_QP_MIN_RNR_TIMER));
	attr.qp_state = IBV_QPS_RTS;
	return ibv_modify_qp(end.qp, &attr,
			     IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
				     IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC);
}

/* The client replaces its QP during the handshake, and applies the late reply to the new one. */
static int stale_handshake(void)
{
	end_open(open_first_device());
	end_create_qp();
	end_meet();
	if (!end.server) {
		must(!ibv_destroy_qp(end.qp));
		end_create_qp();
	}
	if (end.fixed)
		end_meet();
	must(!connect_with_depth(1));
	end_barrier();
	if (!end.server)
		write_slot(0);
	return 0;
}

/* Each end takes its peer's number of outstanding reads, and the server's adapter allows more. */
static int peer_read_depth(void)
{
	struct ibv_device_attr device;
	uint8_t own, peer;

	end_open(open_first_device());
	end_create_qp();
	end_meet();
	must(!ibv_query_device(end.context, &device));
	own = end.server ? UINT8_MAX : device.max_qp_rd_atom;
	end_swap(&own, &peer, sizeof(own));
	errno = connect_with_depth(end.fixed && own < peer ? own : peer);
	if (errno)
		err(1, "ibv_modify_qp");
	end_barrier();
	if (end.server)
		return 0;
	end_post(IBV_WR_RDMA_READ, 0, IBV_SEND_SIGNALED);
	end_await(end.send_cq);
	return 0;
}

/* The client opens the device and registers memory, and only then becomes a daemon. */
static int daemonized(void)
{
	if (!end.fixed)
		end_open(open_first_device());
	if (!end.server)
		must(!daemon(1, 1));
	end_connect();
	if (!end.server)
		write_slot(0);
	return 0;
}

/* clang-format off */
static const struct named_case cases[] = {
	CASE(retry_from_head), CASE(no_inline_room), CASE(cached_rkey), CASE(truncated_address),
	CASE(stale_handshake), CASE(peer_read_depth), CASE(daemonized), {},
};
/* clang-format on */

int main(int argc, char **argv)
{
	return run_ends(cases, argv + 1);
}
