/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Plain LTTng tracepoints with the fields of three rdma_core_verbs events, as
 * the least that recording them can cost. The benchmark compares the layouts.
 */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER bare
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "tests/bench/bare_events.h"

#if !defined(BENCH_BARE_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define BENCH_BARE_EVENTS_H

#include <lttng/tracepoint.h>

#include "operations.h"

/* clang-format off */
#define BARE_REQUEST \
	lttng_ust_field_integer(int64_t, qp, (intptr_t)w->ep.qp) \
	lttng_ust_field_integer(uint32_t, qp_num, w->ep.qp->qp_num) \
	lttng_ust_field_integer(uint64_t, wr_id, w->send.wr_id)
#define BARE_SIZE \
	lttng_ust_field_integer(int64_t, length, w->sge.length) \
	lttng_ust_field_integer(int32_t, num_sge, w->send.num_sge)
#define BARE_LIST(type, name, member) \
	lttng_ust_field_sequence(type, name, &w->sge.member, uint16_t, w->send.num_sge)
#define BARE_SGES \
	BARE_LIST(uint64_t, sge_addr, addr) \
	BARE_LIST(uint32_t, sge_length, length) \
	BARE_LIST(uint32_t, sge_lkey, lkey)

LTTNG_UST_TRACEPOINT_EVENT(bare, post_send, LTTNG_UST_TP_ARGS(const struct worker *, w),
	LTTNG_UST_TP_FIELDS(
		BARE_REQUEST
		lttng_ust_field_integer(int32_t, opcode, w->send.opcode)
		lttng_ust_field_integer(uint32_t, send_flags, w->send.send_flags)
		BARE_SIZE
		lttng_ust_field_integer(int64_t, remote_addr, w->send.wr.rdma.remote_addr)
		lttng_ust_field_integer(int64_t, rkey, w->send.wr.rdma.rkey)
		lttng_ust_field_integer(int64_t, ah, (intptr_t)w->ep.ah)
		lttng_ust_field_integer(int32_t, remote_qpn, w->send.wr.ud.remote_qpn)
		lttng_ust_field_integer(int64_t, remote_qkey, w->send.wr.ud.remote_qkey)
		BARE_SGES))

LTTNG_UST_TRACEPOINT_EVENT(bare, post_recv, LTTNG_UST_TP_ARGS(const struct worker *, w),
	LTTNG_UST_TP_FIELDS(BARE_REQUEST BARE_SIZE BARE_SGES))

LTTNG_UST_TRACEPOINT_EVENT(bare, completion, LTTNG_UST_TP_ARGS(const struct worker *, w),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(int64_t, cq, (intptr_t)w->ep.cq)
		lttng_ust_field_integer(int32_t, qp_num, w->wc.qp_num)
		lttng_ust_field_integer(uint64_t, wr_id, w->wc.wr_id)
		lttng_ust_field_integer(int32_t, status, w->wc.status)
		lttng_ust_field_integer(int32_t, opcode, w->wc.opcode)
		lttng_ust_field_integer(int64_t, byte_len, w->wc.byte_len)
		lttng_ust_field_integer(uint32_t, wc_flags, w->wc.wc_flags)
		lttng_ust_field_integer(int32_t, src_qp, w->wc.src_qp)
		lttng_ust_field_integer(int64_t, invalidated_rkey, w->wc.invalidated_rkey)))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
