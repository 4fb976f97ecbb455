/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Paths and QP attributes as the fields of events. The tool uses this too, for a dump. */
#ifndef RDMA_TRACE_ABI_DESCRIBE_H
#define RDMA_TRACE_ABI_DESCRIBE_H

#include "live.h"

#define OR_ABSENT(condition, value) ((condition) ? (int64_t)(value) : RDMA_ABSENT)

struct path_text {
	char dgid[INET6_ADDRSTRLEN], sgid[INET6_ADDRSTRLEN];
};

/* path may be NULL. */
void path_as_text(struct path_text *text, const struct ibv_ah_attr *path,
		  const struct source_gid *source);

#define IN_GRH(path, member) OR_ABSENT((path) && (path)->is_global, (path)->grh.member)

/* clang-format off */
#define PATH_VALUES(p, path, source, text) \
	.p##dlid = OR_ABSENT(path, (path)->dlid), \
	.p##sl = OR_ABSENT(path, (path)->sl), \
	.p##src_path_bits = OR_ABSENT(path, (path)->src_path_bits), \
	.p##static_rate = OR_ABSENT(path, (path)->static_rate), \
	.p##ah_port_num = OR_ABSENT(path, (path)->port_num), \
	.p##is_global = OR_ABSENT(path, !!(path)->is_global), \
	.p##dgid = (text)->dgid, \
	.p##sgid_index = IN_GRH(path, sgid_index), \
	.p##sgid = (text)->sgid, \
	.p##sgid_type = (int32_t)(source)->type, \
	.p##flow_label = IN_GRH(path, flow_label), \
	.p##hop_limit = IN_GRH(path, hop_limit), \
	.p##traffic_class = IN_GRH(path, traffic_class)
/* clang-format on */

void describe_ah(struct rdma_core_verbs_create_ah *e, struct path_text *text, const char *dev,
		 const struct ah_state *state, int64_t id);

/* Each attribute that is one number, with the bit that sets it. */
/* clang-format off */
#define FOR_EACH_NUMBER(X) \
	X(IBV_QP_STATE, qp_state, qp_state) \
	X(IBV_QP_CUR_STATE, cur_qp_state, cur_qp_state) \
	X(IBV_QP_EN_SQD_ASYNC_NOTIFY, en_sqd_async_notify, en_sqd_async_notify) \
	X(IBV_QP_ACCESS_FLAGS, qp_access_flags, qp_access_flags) \
	X(IBV_QP_PKEY_INDEX, pkey_index, pkey_index) \
	X(IBV_QP_PORT, port_num, port_num) \
	X(IBV_QP_QKEY, qkey, qkey) \
	X(IBV_QP_PATH_MTU, path_mtu, path_mtu) \
	X(IBV_QP_TIMEOUT, timeout, timeout) \
	X(IBV_QP_RETRY_CNT, retry_cnt, retry_cnt) \
	X(IBV_QP_RNR_RETRY, rnr_retry, rnr_retry) \
	X(IBV_QP_RQ_PSN, rq_psn, rq_psn) \
	X(IBV_QP_MAX_QP_RD_ATOMIC, max_rd_atomic, max_rd_atomic) \
	X(IBV_QP_ALT_PATH, alt_pkey_index, alt_pkey_index) \
	X(IBV_QP_ALT_PATH, alt_port_num, alt_port_num) \
	X(IBV_QP_ALT_PATH, alt_timeout, alt_timeout) \
	X(IBV_QP_MIN_RNR_TIMER, min_rnr_timer, min_rnr_timer) \
	X(IBV_QP_SQ_PSN, sq_psn, sq_psn) \
	X(IBV_QP_MAX_DEST_RD_ATOMIC, max_dest_rd_atomic, max_dest_rd_atomic) \
	X(IBV_QP_PATH_MIG_STATE, path_mig_state, path_mig_state) \
	X(IBV_QP_CAP, max_send_wr, cap.max_send_wr) \
	X(IBV_QP_CAP, max_recv_wr, cap.max_recv_wr) \
	X(IBV_QP_CAP, max_send_sge, cap.max_send_sge) \
	X(IBV_QP_CAP, max_recv_sge, cap.max_recv_sge) \
	X(IBV_QP_CAP, max_inline_data, cap.max_inline_data) \
	X(IBV_QP_DEST_QPN, dest_qp_num, dest_qp_num) \
	X(IBV_QP_RATE_LIMIT, rate_limit, rate_limit)
/* clang-format on */

struct qp_description {
	struct rdma_core_verbs_modify_qp e;
	struct path_text text, alt_text;
};

/* Fills in all but the fields that name the QP, and the outcome. */
void describe_qp_attr(struct qp_description *d, const struct ibv_qp_attr *attr, int mask,
		      const struct source_gid *source, const struct source_gid *alt_source);
void describe_qp_name(struct qp_description *d, const struct rdma_core_verbs_create_qp *qp,
		      int32_t old_state);
/* As live_qp_attr. */
void describe_qp_state(struct qp_description *d, const struct rdma_core_verbs_create_qp *qp,
		       const struct qp_state *state);

#endif
