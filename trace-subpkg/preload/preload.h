/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A shim for the libraries that have none, which `rdma-trace record` preloads. For each
 * function NAME in calls.h there are:
 *
 *	NAME		exported. It goes on to one of the two below
 *	NAME_traced	our wrapper, under the name NAME in the files that define it
 *	NAME_untraced	the library's own
 *
 * A library that has a shim is passed straight through, so no event comes twice.
 */
#ifndef RDMA_TRACE_PRELOAD_H
#define RDMA_TRACE_PRELOAD_H

#include <infiniband/umad.h>
#include <infiniband/verbs.h>
#include <rdma/rdma_cma.h>

#include <libibverbs/trace_abi.h>
#include <trace-subpkg/newer_constants.h>

#undef ibv_reg_mr
#undef ibv_reg_mr_iova

struct efadv_cq_attr;
struct efadv_cq_init_attr;
struct efadv_qp_init_attr;
struct hnsdv_qp_init_attr;
struct mlx4dv_qp_init_attr;
struct mlx5dv_cq_init_attr;
struct mlx5dv_devx_obj;
struct mlx5dv_devx_umem;
struct mlx5dv_devx_umem_in;
struct mlx5dv_mkey;
struct mlx5dv_mkey_init_attr;
struct mlx5dv_obj;
struct mlx5dv_qp_init_attr;
struct mlx5dv_wq_init_attr;

typedef void (*any_function)(void);

enum call_id {
#define CALL(library, result, name, parameters, arguments) CALL_##name,
#include "calls.h"
	CALL_COUNT
};

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CALL(library, result, name, parameters, arguments) \
	RDMA_TRACE_HIDDEN result name##_traced parameters; \
	RDMA_TRACE_HIDDEN result name##_untraced parameters;
#include "calls.h"
/* NOLINTEND(bugprone-macro-parentheses) */

/* What the wrappers need of the libraries besides. */
struct helpers {
	typeof(_ibv_query_gid_ex) *query_gid;
	typeof(ibv_qp_to_qp_ex) *qp_to_qp_ex;
	typeof(umad_get_mad) *get_mad;
	typeof(umad_get_mad_addr) *get_mad_addr;
	typeof(umad_status) *status;
};

/* libraries.c */
extern struct helpers helpers;
extern any_function real_calls[CALL_COUNT];
/* Where the code at caller goes with a call. NULL if it has no library with that function. */
any_function target_for(enum call_id call, const void *caller);
/* -1 if the name is not in calls.h. It calls nothing, not even libc. */
int call_named(const char *name);
/* What to give a program that has looked a function up, and found this. */
void *substitute(enum call_id call, void *found, const void *caller);

/* dlsym.c */
void *real_dlsym(void *handle, const char *name);

/* For libibverbs/trace_hooks.c. The preload cannot wrap verbs_open_device(), so it wraps its callers. */
struct ibv_context *verbs_open_device(struct ibv_device *device, void *private_data);
struct ibv_context *verbs_open_device_untraced(struct ibv_device *device, void *private_data);
extern const struct rdma_trace_verbs rdma_trace_verbs;
typeof(ibv_reg_mr_iova2_untraced) register_once;

/* control.c */
void control_wrap(struct ibv_context *context, const struct rdma_trace_control *ours,
		  struct rdma_trace_control *real);

#endif
