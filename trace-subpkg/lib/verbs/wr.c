// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The ibv_wr_* calls. Only wr_start is always wrapped. It puts the other
 * wrappers on once there is something to record, and they take themselves off
 * when there no longer is. Both happen inside a batch, where the provider holds
 * the QP's lock. Requests count as posted only when wr_complete succeeds.
 */
#include <limits.h>
#include <stdlib.h>

#include "batch.h"
#include "check/check.h"
#include "counters/count.h"
#include "newer.h"
#include "qp.h"
#include "ring/writer.h"

/* clang-format off */
#define FOR_EACH_WR_OP(X) \
	X(wr_atomic_cmp_swp) X(wr_atomic_fetch_add) X(wr_bind_mw) \
	X(wr_local_inv) X(wr_rdma_read) X(wr_rdma_write) X(wr_rdma_write_imm) \
	X(wr_send) X(wr_send_imm) X(wr_send_inv) X(wr_send_tso) X(wr_set_ud_addr) \
	X(wr_set_xrc_srqn) X(wr_set_inline_data) X(wr_set_inline_data_list) X(wr_set_sge) \
	X(wr_set_sge_list) X(wr_abort)
/* clang-format on */

/* Shared by the QPs that have the same functions, and never freed. */
struct wr_ops {
#define MEMBER(op) typeof(((struct ibv_qp_ex *)0)->op)(op);
	FOR_EACH_WR_OP(MEMBER)
	MEMBER(wr_start)
	struct later_wr_calls later;
	const struct wr_ops *next;
} COUNTERS_LINE; /* Every thread reads it, so no thread's own data may share its lines. */

static int wr_complete(struct ibv_qp_ex *ibqp);

/* Only a QP that we know has these wrappers. */
static inline struct qp *wrapped_qp(const struct ibv_qp_ex *ibqp)
{
	return (struct qp *)map_get_present(&live.objects, (uintptr_t)ibqp);
}

static void set_later_calls(struct ibv_qp_ex *ibqp, const struct wr_ops *real,
			    const struct later_wr_calls *calls)
{
	if (real->later.wr_atomic_write)
		later_wr_calls(ibqp)->wr_atomic_write = calls->wr_atomic_write;
	if (real->later.wr_flush)
		later_wr_calls(ibqp)->wr_flush = calls->wr_flush;
}

static __attribute__((cold, noinline)) void take_off(struct qp *qp, struct ibv_qp_ex *ibqp)
{
	int (*ours)(struct ibv_qp_ex *) = wr_complete;

#define RESTORE(op) ibqp->op = qp->real->op;
	FOR_EACH_WR_OP(RESTORE)
	set_later_calls(ibqp, qp->real, &qp->real->later);
	__atomic_compare_exchange_n(&ibqp->wr_complete, &ours,
				    __atomic_load_n(&qp->real_complete, __ATOMIC_RELAXED), false,
				    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

/* Returns the new request, or NULL if this batch is not traced. */
static inline __attribute__((always_inline)) struct request *
begin(struct qp *qp, struct ibv_qp_ex *ibqp, int opcode, int64_t remote_addr, int64_t rkey)
{
	struct request *request;

	if (!qp->batch) {
		take_off(qp, ibqp);
		return NULL;
	}
	request = batch_add(qp->batch, NULL);
	if (!request)
		return NULL;
	/* ibv_wr_*() ignores IBV_SEND_INLINE: the call that sets the data decides. */
	request_init(request, qp->object.id, ibqp->qp_base.qp_num, ibqp->wr_id, opcode,
		     ibqp->wr_flags & ~IBV_SEND_INLINE);
	request->e.remote_addr = remote_addr;
	request->e.rkey = rkey;
	return request;
}

/* Returns the request being built, or NULL. */
static inline struct request *current(const struct qp *qp)
{
	struct batch *batch = qp->batch;

	if (!batch || !batch->count || batch->incomplete)
		return NULL;
	return &batch->requests[batch->count - 1];
}

/* A second set of data is for a request that we did not see, from mlx5dv_wr_*(). */
static inline struct request *awaiting_data(const struct qp *qp)
{
	struct request *request = current(qp);

	return request && !request->e.num_sge ? request : NULL;
}

/*
 * Defines a wrapper that does its work and then calls op. It comes in two
 * copies: where quick holds, the work makes no call and needs no stack frame.
 */
#define WRAPPER(op, quick, work, parameters, ...)                                      \
	static __attribute__((noinline)) void op##_slowly parameters                   \
	{                                                                              \
		struct qp *qp = wrapped_qp(ibqp);                                      \
                                                                                       \
		work;                                                                  \
		qp->real->op(__VA_ARGS__);                                             \
	}                                                                              \
	static void op parameters                                                      \
	{                                                                              \
		struct qp *qp = (struct qp *)map_peek(&live.objects, (uintptr_t)ibqp); \
                                                                                       \
		if (unlikely(!qp || !qp->batch || !(quick))) {                         \
			op##_slowly(__VA_ARGS__);                                      \
			return;                                                        \
		}                                                                      \
		work;                                                                  \
		qp->real->op(__VA_ARGS__);                                             \
	}

/* For a call that begins a request. */
#define BUILDER(op, opcode, remote_addr, rkey, ...)                                        \
	WRAPPER(op, batch_has_room(qp->batch), begin(qp, ibqp, opcode, remote_addr, rkey), \
		__VA_ARGS__)

/* clang-format off */
BUILDER(wr_atomic_cmp_swp, IBV_WR_ATOMIC_CMP_AND_SWP, addr, rkey,
	(struct ibv_qp_ex *ibqp, uint32_t rkey, uint64_t addr, uint64_t compare, uint64_t swap),
	ibqp, rkey, addr, compare, swap)
BUILDER(wr_atomic_fetch_add, IBV_WR_ATOMIC_FETCH_AND_ADD, addr, rkey,
	(struct ibv_qp_ex *ibqp, uint32_t rkey, uint64_t addr, uint64_t add),
	ibqp, rkey, addr, add)
BUILDER(wr_local_inv, IBV_WR_LOCAL_INV, RDMA_ABSENT, rkey,
	(struct ibv_qp_ex *ibqp, uint32_t rkey), ibqp, rkey)
BUILDER(wr_rdma_read, IBV_WR_RDMA_READ, addr, rkey,
	(struct ibv_qp_ex *ibqp, uint32_t rkey, uint64_t addr), ibqp, rkey, addr)
BUILDER(wr_rdma_write, IBV_WR_RDMA_WRITE, addr, rkey,
	(struct ibv_qp_ex *ibqp, uint32_t rkey, uint64_t addr), ibqp, rkey, addr)
BUILDER(wr_rdma_write_imm, IBV_WR_RDMA_WRITE_WITH_IMM, addr, rkey,
	(struct ibv_qp_ex *ibqp, uint32_t rkey, uint64_t addr, __be32 imm), ibqp, rkey, addr, imm)
BUILDER(wr_send, IBV_WR_SEND, RDMA_ABSENT, RDMA_ABSENT,
	(struct ibv_qp_ex *ibqp), ibqp)
BUILDER(wr_send_imm, IBV_WR_SEND_WITH_IMM, RDMA_ABSENT, RDMA_ABSENT,
	(struct ibv_qp_ex *ibqp, __be32 imm), ibqp, imm)
BUILDER(wr_send_inv, IBV_WR_SEND_WITH_INV, RDMA_ABSENT, rkey,
	(struct ibv_qp_ex *ibqp, uint32_t rkey), ibqp, rkey)
BUILDER(wr_send_tso, IBV_WR_TSO, RDMA_ABSENT, RDMA_ABSENT,
	(struct ibv_qp_ex *ibqp, void *hdr, uint16_t hdr_sz, uint16_t mss), ibqp, hdr, hdr_sz, mss)
/* clang-format on */

static void wr_atomic_write(struct ibv_qp_ex *ibqp, uint32_t rkey, uint64_t addr, const void *value)
{
	struct qp *qp = wrapped_qp(ibqp);
	struct request *request = begin(qp, ibqp, IBV_WR_ATOMIC_WRITE, addr, rkey);

	if (request)
		request->e.length = sizeof(uint64_t);
	qp->real->later.wr_atomic_write(ibqp, rkey, addr, value);
}

static void wr_flush(struct ibv_qp_ex *ibqp, uint32_t rkey, uint64_t addr, size_t length,
		     uint8_t type, uint8_t level)
{
	struct qp *qp = wrapped_qp(ibqp);
	struct request *request = begin(qp, ibqp, IBV_WR_FLUSH, addr, rkey);

	if (request)
		request->e.length = length;
	qp->real->later.wr_flush(ibqp, rkey, addr, length, type, level);
}

static void wr_bind_mw(struct ibv_qp_ex *ibqp, struct ibv_mw *mw, uint32_t rkey,
		       const struct ibv_mw_bind_info *info)
{
	struct qp *qp = wrapped_qp(ibqp);
	struct request *request = begin(qp, ibqp, IBV_WR_BIND_MW, RDMA_ABSENT, rkey);

	if (request && info)
		batch_add_binding(qp->batch, request, &ibqp->qp_base, mw, rkey, info);
	qp->real->wr_bind_mw(ibqp, mw, rkey, info);
}

static void wr_set_ud_addr(struct ibv_qp_ex *ibqp, struct ibv_ah *ah, uint32_t qpn, uint32_t qkey)
{
	struct qp *qp = wrapped_qp(ibqp);
	struct request *request = current(qp);

	if (request) {
		request->e.ah = WANTED(post_send) ? object_id(ah) : RDMA_ABSENT;
		request->e.remote_qpn = qpn;
		request->e.remote_qkey = qkey;
	}
	qp->real->wr_set_ud_addr(ibqp, ah, qpn, qkey);
}

static void wr_set_xrc_srqn(struct ibv_qp_ex *ibqp, uint32_t srqn)
{
	struct qp *qp = wrapped_qp(ibqp);
	struct request *request = current(qp);

	if (request)
		request->e.remote_qpn = srqn;
	qp->real->wr_set_xrc_srqn(ibqp, srqn);
}

static inline __attribute__((always_inline)) void set_sge(struct qp *qp, uint32_t lkey,
							  uint64_t addr, uint32_t length)
{
	struct request *request = awaiting_data(qp);

	if (!request)
		return;
	request->e.num_sge = 1;
	request->e.length = RDMA_ABSENT;
	if (!batch_reserve_sges(qp->batch, 1))
		return;
	request->e.length = length;
	request->first_sge = qp->batch->sge_count;
	batch_add_sge(qp->batch, addr, length, lkey);
}

/* clang-format off */
WRAPPER(wr_set_sge, batch_has_sge_room(qp->batch, 1), set_sge(qp, lkey, addr, length),
	(struct ibv_qp_ex *ibqp, uint32_t lkey, uint64_t addr, uint32_t length),
	ibqp, lkey, addr, length)
/* clang-format on */

static void wr_set_sge_list(struct ibv_qp_ex *ibqp, size_t count, const struct ibv_sge *sges)
{
	struct qp *qp = wrapped_qp(ibqp);
	struct request *request = awaiting_data(qp);

	if (request)
		batch_set_sges(qp->batch, request, sges, count > INT_MAX ? INT_MAX : (int)count,
			       qp->e.max_send_sge);
	qp->real->wr_set_sge_list(ibqp, count, sges);
}

static void set_inline(struct qp *qp, const struct ibv_data_buf *buffers, size_t count)
{
	struct request *request = awaiting_data(qp);
	struct batch *batch = qp->batch;
	size_t i;

	if (!request)
		return;
	request->e.send_flags |= IBV_SEND_INLINE;
	request->e.num_sge = count > INT_MAX ? INT_MAX : (int)count;
	request->e.length = RDMA_ABSENT;
	if (count > UINT16_MAX || (count && !buffers) || !batch_reserve_sges(batch, count))
		return;
	request->e.length = 0;
	request->first_sge = batch->sge_count;
	for (i = 0; i < count; i++) {
		batch_add_sge(batch, (uintptr_t)buffers[i].addr, buffers[i].length, 0);
		request->e.length = (uint64_t)request->e.length + buffers[i].length;
	}
}

static void wr_set_inline_data(struct ibv_qp_ex *ibqp, void *addr, size_t length)
{
	struct ibv_data_buf buffer = { .addr = addr, .length = length };
	struct qp *qp = wrapped_qp(ibqp);

	set_inline(qp, &buffer, 1);
	qp->real->wr_set_inline_data(ibqp, addr, length);
}

static void wr_set_inline_data_list(struct ibv_qp_ex *ibqp, size_t count,
				    const struct ibv_data_buf *buffers)
{
	struct qp *qp = wrapped_qp(ibqp);

	set_inline(qp, buffers, count);
	qp->real->wr_set_inline_data_list(ibqp, count, buffers);
}

/* Before the provider lets go of its lock, and another thread starts a batch. */
static inline struct batch *detach_batch(struct qp *qp)
{
	struct batch *batch = qp->batch;

	__atomic_store_n(&qp->batch, NULL, __ATOMIC_RELAXED);
	return batch;
}

static void wr_abort(struct ibv_qp_ex *ibqp)
{
	struct qp *qp = wrapped_qp(ibqp);
	struct batch *batch = detach_batch(qp);

	if (batch)
		batch_keep_or_free(batch);
	qp->real->wr_abort(ibqp);
}

COUNT_INLINE void count_batch_in(struct qp_counters *counters, int lane, const struct batch *batch,
				 int sign)
{
	uint32_t i;

	for (i = 0; i < batch->count; i++) {
		const struct rdma_core_verbs_post_send *e = &batch->requests[i].e;

		count_send(counters, lane, e->opcode, e->send_flags, e->length > 0 ? e->length : 0,
			   sign);
	}
}

static __attribute__((noinline)) void count_batch(struct qp_counters *counters,
						  const struct batch *batch, int sign)
{
	count_batch_in(counters, count_lane(&counters->send_owner), batch, sign);
}

static int wr_complete(struct ibv_qp_ex *ibqp)
{
	SHARE_CLOCK_READING;
	struct qp *qp = wrapped_qp(ibqp);
	int (*real)(struct ibv_qp_ex *) = __atomic_load_n(&qp->real_complete, __ATOMIC_RELAXED);
	struct qp_counters *counters = counters_of(qp);
	struct batch *batch = detach_batch(qp);
	int ret;

	if (!batch)
		return real(ibqp);

	if (counters && count_is_owner(&counters->send_owner))
		count_batch_in(counters, LANE_OWNED, batch, 1);
	else if (counters)
		count_batch(counters, batch, 1);
	ret = real(ibqp);
	if (!ret) {
		batch_fire_sends(batch, batch->count);
	} else if (batch->count) {
		if (counters)
			count_batch(counters, batch, -1);
		request_fire_refused(batch->requests, batch->count == 1 ? 0 : RDMA_ABSENT,
				     (int)batch->count, error_of(ret));
	}
	batch_keep_or_free(batch);
	return ret;
}

/* mlx5 writes another function here whenever the QP changes state. */
void rewrap_wr_complete(struct qp *qp, struct ibv_qp_ex *ibqp)
{
	int (*found)(struct ibv_qp_ex *) = __atomic_load_n(&ibqp->wr_complete, __ATOMIC_RELAXED);

	while (found != wr_complete) {
		__atomic_store_n(&qp->real_complete, found, __ATOMIC_RELAXED);
		if (__atomic_compare_exchange_n(&ibqp->wr_complete, &found, wr_complete, false,
						__ATOMIC_RELEASE, __ATOMIC_RELAXED))
			break;
	}
}

static __attribute__((cold, noinline)) void put_on(struct qp *qp, struct ibv_qp_ex *ibqp)
{
#define INSTALL(op) ibqp->op = qp->real->op ? (op) : NULL;
	FOR_EACH_WR_OP(INSTALL)
	set_later_calls(ibqp, qp->real, &(struct later_wr_calls){ wr_atomic_write, wr_flush });
}

/* It has to look the QP up in any case, so it also serves any provider. */
static __attribute__((noinline)) void traced_wr_start(struct ibv_qp_ex *ibqp,
						      void (*unused)(struct ibv_qp_ex *))
{
	struct qp *qp = wrapped_qp(ibqp);

	qp->real->wr_start(ibqp);
	/* Left by a batch whose end we missed. */
	if (qp->batch) {
		batch_free(detach_batch(qp));
		fire_untraced("request");
	}
	if (!qp->object.slot && !sends_are_wanted())
		return;

	__atomic_store_n(&qp->batch, batch_take(), __ATOMIC_RELAXED);
	if (ibqp->wr_abort != wr_abort)
		put_on(qp, ibqp);
	if (unlikely(__atomic_load_n(&ibqp->wr_complete, __ATOMIC_RELAXED) != wr_complete))
		rewrap_wr_complete(qp, ibqp);
}

DATA_PATH(void, wr_start, ALL_IDLE(post_send), NULL, (struct ibv_qp_ex * ibqp), ibqp);

static void checked_wr_start(struct ibv_qp_ex *ibqp)
{
	check_before_post(true);
	any_wr_start(ibqp);
}

static const struct wr_ops *shared_ops(const struct ibv_qp_ex *ibqp, uint64_t made_for)
{
	static const struct wr_ops *all;
#define COPY(op) .op = ibqp->op,
	struct wr_ops wanted = { FOR_EACH_WR_OP(COPY) COPY(wr_start).next = all };
	const struct wr_ops *ops;
	struct wr_ops *added;

	if (made_for & IBV_QP_EX_WITH_ATOMIC_WRITE)
		wanted.later.wr_atomic_write = later_wr_calls(ibqp)->wr_atomic_write;
	if (made_for & IBV_QP_EX_WITH_FLUSH)
		wanted.later.wr_flush = later_wr_calls(ibqp)->wr_flush;
	for (ops = all; ops; ops = ops->next)
		if (!memcmp(ops, &wanted, offsetof(struct wr_ops, next)))
			return ops;
	added = aligned_alloc(_Alignof(struct wr_ops), sizeof(*added));
	if (!added)
		return NULL;
	*added = wanted;
	all = added;
	return added;
}

/* With the objects locked. */
void wrap_wr(struct qp *qp, struct ibv_qp_ex *ibqp)
{
	if (!ibqp->wr_complete || !ibqp->wr_abort)
		return;
	qp->real = shared_ops(ibqp, qp->e.send_ops_flags);
	if (qp->real && is_checking() && ibqp->wr_start)
		ibqp->wr_start = checked_wr_start;
	else if (qp->real)
		WRAP_DATA_PATH(ibqp->wr_start, wr_start);
	else
		fire_untraced("object");
}
