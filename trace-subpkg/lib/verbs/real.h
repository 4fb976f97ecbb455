/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The functions that the wrappers stand in for. */
#ifndef RDMA_TRACE_REAL_H
#define RDMA_TRACE_REAL_H

#include <stdbool.h>

#include <infiniband/verbs.h>

#include <trace_config.h>

struct ibv_mr_init_attr;

/*
 * The verbs that have no entry in the public tables of verbs.h. The wrappers
 * know them only in this form, so they do not depend on how they are reached.
 */
struct control_verbs {
	void (*free_context)(struct ibv_context *context);
	struct ibv_pd *(*alloc_pd)(struct ibv_context *context);
	struct ibv_pd *(*import_pd)(struct ibv_context *context, uint32_t handle);
	int (*dealloc_pd)(struct ibv_pd *pd);
	void (*unimport_pd)(struct ibv_pd *pd);
	struct ibv_mr *(*reg_mr_ex)(struct ibv_pd *pd, struct ibv_mr_init_attr *attr);
	struct ibv_mr *(*import_mr)(struct ibv_pd *pd, uint32_t handle);
	int (*dereg_mr)(struct ibv_mr *mr);
	void (*unimport_mr)(struct ibv_mr *mr);
	struct ibv_cq *(*create_cq)(struct ibv_context *context, int cqe,
				    struct ibv_comp_channel *channel, int comp_vector);
	int (*resize_cq)(struct ibv_cq *cq, int cqe);
	int (*destroy_cq)(struct ibv_cq *cq);
	struct ibv_srq *(*create_srq)(struct ibv_pd *pd, struct ibv_srq_init_attr *attr);
	int (*modify_srq)(struct ibv_srq *srq, struct ibv_srq_attr *attr, int mask);
	int (*destroy_srq)(struct ibv_srq *srq);
	struct ibv_qp *(*create_qp)(struct ibv_pd *pd, struct ibv_qp_init_attr *attr);
	int (*modify_qp)(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask);
	int (*destroy_qp)(struct ibv_qp *qp);
	struct ibv_ah *(*create_ah)(struct ibv_pd *pd, struct ibv_ah_attr *attr);
	int (*destroy_ah)(struct ibv_ah *ah);
	int (*attach_mcast)(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid);
	int (*detach_mcast)(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid);
};

/* private.c: the only file that reads libibverbs's private structures. */
void private_wrap(struct ibv_context *context, const struct control_verbs *ours,
		  struct control_verbs *real);
const char *private_provider_name(const struct ibv_device *device);
bool private_has_kernel_driver(const struct ibv_device *device);
/* NULL unless the QP has the ibv_wr_* calls. It was made with send_ops_flags. */
struct ibv_qp_ex *private_qp_ex(struct ibv_qp *qp);

typedef void (*any_function)(void);

/*
 * A data path verb has two entries. One serves the first real function that was
 * seen, which it finds in a variable, so idle it needs no look-up. The other
 * serves any provider or kind of queue, and asks the object. Returns whether
 * the first will do.
 */
static inline bool is_usual(any_function *usual, any_function real)
{
	any_function found = NULL;

	return __atomic_compare_exchange_n(usual, &found, real, false, __ATOMIC_ACQ_REL,
					   __ATOMIC_ACQUIRE) ||
	       found == real;
}

/* Puts on verb(), which calls usual_verb, or else any_verb(). */
#define WRAP_DATA_PATH(place, verb)                                                                \
	do {                                                                                       \
		if (place)                                                                         \
			(place) = is_usual((any_function *)&usual_##verb, (any_function)(place)) ? \
					  (verb) :                                                 \
					  any_##verb;                                              \
	} while (0)

#endif
