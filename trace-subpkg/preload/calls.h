/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The functions that the preload stands in for, as CALL(library, result, name, parameters,
 * arguments). VERBS_1_1 and MLX5_1_2 are for functions that have an older version too. It is included
 * once for each use.
 */
#include <libibverbs/trace_calls.h>
#include <providers/efa/trace_calls.h>
#include <providers/hns/trace_calls.h>
#include <providers/mlx4/trace_calls.h>
#include <providers/mlx5/trace_calls.h>

/* clang-format off */
#define CONTROL(library, result, verb, context, parameters, arguments) \
	CALL(library, result, ibv_##verb, parameters, arguments)
#include <libibverbs/trace_control.h>

/* A shim sees these by way of other functions, or in the private table. */
CALL(VERBS_1_1, struct ibv_context *, ibv_open_device, (struct ibv_device *device), (device))
CALL(VERBS_1_1, int, ibv_close_device, (struct ibv_context *context), (context))
CALL(VERBS_1_1, struct ibv_mr *, ibv_reg_mr,
     (struct ibv_pd *pd, void *addr, size_t length, int access), (pd, addr, length, access))
CALL(VERBS, struct ibv_mr *, ibv_reg_mr_iova,
     (struct ibv_pd *pd, void *addr, size_t length, uint64_t iova, int access),
     (pd, addr, length, iova, access))
CALL(VERBS, struct ibv_mr *, ibv_reg_mr_ex, (struct ibv_pd *pd, struct ibv_mr_init_attr *attr),
     (pd, attr))
CALL(VERBS_1_1, int, ibv_dereg_mr, (struct ibv_mr *mr), (mr))
CALL(VERBS_1_1, struct ibv_cq *, ibv_create_cq,
     (struct ibv_context *context, int cqe, void *cq_context, struct ibv_comp_channel *channel,
      int vector), (context, cqe, cq_context, channel, vector))
CALL(MLX5, struct ibv_context *, mlx5dv_open_device, (struct ibv_device *device, void *dv),
     (device, dv))

CALL(CM, struct rdma_event_channel *, rdma_create_event_channel, (void), ())
CALL(CM, int, rdma_create_id,
     (struct rdma_event_channel *channel, struct rdma_cm_id **id, void *context,
      enum rdma_port_space ps), (channel, id, context, ps))
CALL(CM, int, rdma_destroy_id, (struct rdma_cm_id *id), (id))
CALL(CM, int, rdma_bind_addr, (struct rdma_cm_id *id, struct sockaddr *addr), (id, addr))
CALL(CM, int, rdma_listen, (struct rdma_cm_id *id, int backlog), (id, backlog))
CALL(CM, int, rdma_resolve_addr,
     (struct rdma_cm_id *id, struct sockaddr *src, struct sockaddr *dst, int ms),
     (id, src, dst, ms))
CALL(CM, int, rdma_resolve_route, (struct rdma_cm_id *id, int ms), (id, ms))
CALL(CM, int, rdma_connect, (struct rdma_cm_id *id, struct rdma_conn_param *param), (id, param))
CALL(CM, int, rdma_accept, (struct rdma_cm_id *id, struct rdma_conn_param *param), (id, param))
CALL(CM, int, rdma_reject, (struct rdma_cm_id *id, const void *data, uint8_t length),
     (id, data, length))
CALL(CM, int, rdma_reject_ece, (struct rdma_cm_id *id, const void *data, uint8_t length),
     (id, data, length))
CALL(CM, int, rdma_establish, (struct rdma_cm_id *id), (id))
CALL(CM, int, rdma_disconnect, (struct rdma_cm_id *id), (id))
CALL(CM, int, rdma_get_cm_event, (struct rdma_event_channel *channel, struct rdma_cm_event **event),
     (channel, event))
CALL(CM, int, rdma_ack_cm_event, (struct rdma_cm_event *event), (event))
CALL(UMAD, int, umad_open_port, (const char *name, int port), (name, port))
CALL(UMAD, int, umad_open_smi_port, (const char *name, int port), (name, port))
CALL(UMAD, int, umad_close_port, (int fd), (fd))
CALL(UMAD, int, umad_register,
     (int fd, int class, int version, uint8_t rmpp, long methods[16 / sizeof(long)]),
     (fd, class, version, rmpp, methods))
CALL(UMAD, int, umad_register2, (int fd, struct umad_reg_attr *attr, uint32_t *agent),
     (fd, attr, agent))
CALL(UMAD, int, umad_register_oui,
     (int fd, int class, uint8_t rmpp, uint8_t oui[3], long methods[16 / sizeof(long)]),
     (fd, class, rmpp, oui, methods))
CALL(UMAD, int, umad_unregister, (int fd, int agent), (fd, agent))
CALL(UMAD, int, umad_send, (int fd, int agent, void *umad, int length, int ms, int retries),
     (fd, agent, umad, length, ms, retries))
CALL(UMAD, int, umad_recv, (int fd, void *umad, int *length, int ms), (fd, umad, length, ms))
#undef CALL
