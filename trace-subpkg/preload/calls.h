/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The functions that the preload stands in for, as
 * CALL(library, result, name, parameters, arguments). It is included once for each use.
 */
/* clang-format off */
CALL(VERBS, struct ibv_context *, ibv_open_device, (struct ibv_device *device), (device))
CALL(VERBS, struct ibv_context *, ibv_import_device, (int fd), (fd))
CALL(VERBS, int, ibv_close_device, (struct ibv_context *context), (context))
CALL(VERBS, struct ibv_pd *, ibv_alloc_pd, (struct ibv_context *context), (context))
CALL(VERBS, struct ibv_pd *, ibv_import_pd, (struct ibv_context *context, uint32_t handle),
     (context, handle))
CALL(VERBS, int, ibv_dealloc_pd, (struct ibv_pd *pd), (pd))
CALL(VERBS, void, ibv_unimport_pd, (struct ibv_pd *pd), (pd))
CALL(VERBS, struct ibv_mr *, ibv_reg_mr, (struct ibv_pd *pd, void *addr, size_t length, int
     access), (pd, addr, length, access))
CALL(VERBS, struct ibv_mr *, ibv_reg_mr_iova, (struct ibv_pd *pd, void *addr, size_t length,
     uint64_t iova, int access), (pd, addr, length, iova, access))
CALL(VERBS, struct ibv_mr *, ibv_reg_mr_iova2, (struct ibv_pd *pd, void *addr, size_t length,
     uint64_t iova, unsigned int access), (pd, addr, length, iova, access))
CALL(VERBS, struct ibv_mr *, ibv_reg_dmabuf_mr, (struct ibv_pd *pd, uint64_t offset, size_t
     length, uint64_t iova, int fd, int access), (pd, offset, length, iova, fd, access))
CALL(VERBS, struct ibv_mr *, ibv_reg_mr_ex, (struct ibv_pd *pd, struct ibv_mr_init_attr *attr),
     (pd, attr))
CALL(VERBS, int, ibv_rereg_mr, (struct ibv_mr *mr, int flags, struct ibv_pd *pd, void *addr,
     size_t length, int access), (mr, flags, pd, addr, length, access))
CALL(VERBS, struct ibv_mr *, ibv_import_mr, (struct ibv_pd *pd, uint32_t handle), (pd, handle))
CALL(VERBS, int, ibv_dereg_mr, (struct ibv_mr *mr), (mr))
CALL(VERBS, void, ibv_unimport_mr, (struct ibv_mr *mr), (mr))
CALL(VERBS, struct ibv_comp_channel *, ibv_create_comp_channel, (struct ibv_context *context),
     (context))
CALL(VERBS, int, ibv_destroy_comp_channel, (struct ibv_comp_channel *channel), (channel))
CALL(VERBS, struct ibv_cq *, ibv_create_cq, (struct ibv_context *context, int cqe, void
     *cq_context, struct ibv_comp_channel *channel, int vector), (context, cqe, cq_context,
     channel, vector))
CALL(VERBS, int, ibv_resize_cq, (struct ibv_cq *cq, int cqe), (cq, cqe))
CALL(VERBS, int, ibv_destroy_cq, (struct ibv_cq *cq), (cq))
CALL(VERBS, int, ibv_get_cq_event, (struct ibv_comp_channel *channel, struct ibv_cq **cq, void
     **cq_context), (channel, cq, cq_context))
CALL(VERBS, void, ibv_ack_cq_events, (struct ibv_cq *cq, unsigned int count), (cq, count))
CALL(VERBS, int, ibv_get_async_event, (struct ibv_context *context, struct ibv_async_event
     *event), (context, event))
CALL(VERBS, void, ibv_ack_async_event, (struct ibv_async_event *event), (event))
CALL(VERBS, struct ibv_srq *, ibv_create_srq, (struct ibv_pd *pd, struct ibv_srq_init_attr
     *attr), (pd, attr))
CALL(VERBS, int, ibv_modify_srq, (struct ibv_srq *srq, struct ibv_srq_attr *attr, int mask),
     (srq, attr, mask))
CALL(VERBS, int, ibv_destroy_srq, (struct ibv_srq *srq), (srq))
CALL(VERBS, struct ibv_qp *, ibv_create_qp, (struct ibv_pd *pd, struct ibv_qp_init_attr *attr),
     (pd, attr))
CALL(VERBS, int, ibv_modify_qp, (struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask), (qp,
     attr, mask))
CALL(VERBS, int, ibv_destroy_qp, (struct ibv_qp *qp), (qp))
CALL(VERBS, struct ibv_ah *, ibv_create_ah, (struct ibv_pd *pd, struct ibv_ah_attr *attr), (pd,
     attr))
CALL(VERBS, int, ibv_destroy_ah, (struct ibv_ah *ah), (ah))
CALL(VERBS, int, ibv_attach_mcast, (struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid),
     (qp, gid, lid))
CALL(VERBS, int, ibv_detach_mcast, (struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid),
     (qp, gid, lid))
CALL(CM, struct rdma_event_channel *, rdma_create_event_channel, (void), ())
CALL(CM, int, rdma_create_id, (struct rdma_event_channel *channel, struct rdma_cm_id **id, void
     *context, enum rdma_port_space ps), (channel, id, context, ps))
CALL(CM, int, rdma_destroy_id, (struct rdma_cm_id *id), (id))
CALL(CM, int, rdma_bind_addr, (struct rdma_cm_id *id, struct sockaddr *addr), (id, addr))
CALL(CM, int, rdma_listen, (struct rdma_cm_id *id, int backlog), (id, backlog))
CALL(CM, int, rdma_resolve_addr, (struct rdma_cm_id *id, struct sockaddr *src, struct sockaddr
     *dst, int ms), (id, src, dst, ms))
CALL(CM, int, rdma_resolve_route, (struct rdma_cm_id *id, int ms), (id, ms))
CALL(CM, int, rdma_connect, (struct rdma_cm_id *id, struct rdma_conn_param *param), (id,
     param))
CALL(CM, int, rdma_accept, (struct rdma_cm_id *id, struct rdma_conn_param *param), (id, param))
CALL(CM, int, rdma_reject, (struct rdma_cm_id *id, const void *data, uint8_t length), (id,
     data, length))
CALL(CM, int, rdma_reject_ece, (struct rdma_cm_id *id, const void *data, uint8_t length), (id,
     data, length))
CALL(CM, int, rdma_establish, (struct rdma_cm_id *id), (id))
CALL(CM, int, rdma_disconnect, (struct rdma_cm_id *id), (id))
CALL(CM, int, rdma_get_cm_event, (struct rdma_event_channel *channel, struct rdma_cm_event
     **event), (channel, event))
CALL(CM, int, rdma_ack_cm_event, (struct rdma_cm_event *event), (event))
CALL(UMAD, int, umad_open_port, (const char *name, int port), (name, port))
CALL(UMAD, int, umad_open_smi_port, (const char *name, int port), (name, port))
CALL(UMAD, int, umad_close_port, (int fd), (fd))
CALL(UMAD, int, umad_register, (int fd, int class, int version, uint8_t rmpp, long methods[16 /
     sizeof(long)]), (fd, class, version, rmpp, methods))
CALL(UMAD, int, umad_register2, (int fd, struct umad_reg_attr *attr, uint32_t *agent), (fd,
     attr, agent))
CALL(UMAD, int, umad_register_oui, (int fd, int class, uint8_t rmpp, uint8_t oui[3], long
     methods[16 / sizeof(long)]), (fd, class, rmpp, oui, methods))
CALL(UMAD, int, umad_unregister, (int fd, int agent), (fd, agent))
CALL(UMAD, int, umad_send, (int fd, int agent, void *umad, int length, int ms, int retries),
     (fd, agent, umad, length, ms, retries))
CALL(UMAD, int, umad_recv, (int fd, void *umad, int *length, int ms), (fd, umad, length, ms))
CALL(MLX5, struct ibv_context *, mlx5dv_open_device, (struct ibv_device *device, void *dv),
     (device, dv))
CALL(MLX5, struct ibv_cq_ex *, mlx5dv_create_cq, (struct ibv_context *context, struct
     ibv_cq_init_attr_ex *attr, void *dv), (context, attr, dv))
CALL(MLX5, struct ibv_qp *, mlx5dv_create_qp, (struct ibv_context *context, struct
     ibv_qp_init_attr_ex *attr, void *dv), (context, attr, dv))
CALL(MLX5, struct ibv_wq *, mlx5dv_create_wq, (struct ibv_context *context, struct
     ibv_wq_init_attr *attr, void *dv), (context, attr, dv))
CALL(MLX5, struct ibv_mr *, mlx5dv_reg_dmabuf_mr, (struct ibv_pd *pd, uint64_t offset, size_t
     length, uint64_t iova, int fd, int access, int dv), (pd, offset, length, iova, fd, access,
     dv))
CALL(MLX4, struct ibv_qp *, mlx4dv_create_qp, (struct ibv_context *context, struct
     ibv_qp_init_attr_ex *attr, void *dv), (context, attr, dv))
CALL(HNS, struct ibv_qp *, hnsdv_create_qp, (struct ibv_context *context, struct
     ibv_qp_init_attr_ex *attr, void *dv), (context, attr, dv))
CALL(EFA, struct ibv_cq_ex *, efadv_create_cq, (struct ibv_context *context, struct
     ibv_cq_init_attr_ex *attr, void *dv, uint32_t size), (context, attr, dv, size))
CALL(EFA, struct ibv_qp *, efadv_create_driver_qp, (struct ibv_pd *pd, struct ibv_qp_init_attr
     *attr, uint32_t type), (pd, attr, type))
CALL(EFA, struct ibv_qp *, efadv_create_qp_ex, (struct ibv_context *context, struct
     ibv_qp_init_attr_ex *attr, void *dv, uint32_t size), (context, attr, dv, size))
#undef CALL
