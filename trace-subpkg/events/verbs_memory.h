/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* rdma_core_verbs: protection domains, memory regions and memory windows. */
/* clang-format off */
#define F_PD F_ID(pd, "the protection domain")
#define F_MR F_ID(mr, "the memory region")
#define F_MW F_ID(mw, "the memory window")
#define F_ACCESS F_HEX(uint32_t, access, "`IBV_ACCESS_*` bits")
#define F_KEYS \
	F_HEX(uint32_t, lkey, "the local key") \
	F_HEX(uint32_t, rkey, "the remote key")

RDMA_CREATE(rdma_core_verbs, alloc_pd, live_pd,
	"A protection domain or parent domain was allocated or imported.",
	(F_CONTEXT F_VERB
	 F_ID(base_pd, "the protection domain that a parent domain stands for")),
	(F_PD), ())

RDMA_CALL(rdma_core_verbs, dealloc_pd,
	"A protection domain was freed or unimported.",
	(F_DEV F_PD), (), ())

#define MR_ARGS (F_DEV F_VERB F_PD \
	F_OPT_HEX(addr, "where it starts; for a dma-buf or device memory, the offset") \
	F_OPT(int64_t, length, "its size") \
	F_OPT_HEX(iova, "the address by which work requests name its start") \
	F_OPT_HEX(access, "`IBV_ACCESS_*` bits") \
	F_OPT(int32_t, fd, "the dma-buf"))
#define MEMLOCK_FIELDS \
	F_OPT(int64_t, memlock_limit, "RLIMIT_MEMLOCK in bytes; absent if there is no limit") \
	F_OPT(int64_t, pinned, "bytes that the process has pinned already") \
	F_OPT(int32_t, memlock_exempt, "1 if it has CAP_IPC_LOCK, which lifts the limit")
#define SHORTAGE_FIELDS \
	F_OPT(int32_t, mappings, "after ENOMEM or EAGAIN, how many mappings the process has") \
	F_OPT(int32_t, max_mappings, "then too, vm.max_map_count") \
	F_OPT(int64_t, spare_address_space, "then too, the bytes left of RLIMIT_AS, if that is set") \
	F_OPT(int64_t, spare_data, "the same for RLIMIT_DATA")
#define MR_FAILURE (MEMLOCK_FIELDS \
	F_ENUM(mapping, mapping, "after EFAULT, the least suitable memory in the range") \
	F_OPT_HEX(mapping_addr, "where in the range that begins") SHORTAGE_FIELDS)

RDMA_CREATE(rdma_core_verbs, reg_mr, live_mr,
	"A memory region was registered or imported.",
	MR_ARGS, (F_MR F_KEYS), MR_FAILURE)

RDMA_CALL_LIKE(rdma_core_verbs, reg_dmabuf_mr, reg_mr,
	"A dma-buf was registered.",
	MR_ARGS, (F_MR F_KEYS), MR_FAILURE)

RDMA_CALL(rdma_core_verbs, rereg_mr,
	"A memory region was changed. What `flags` does not name is absent.",
	(F_DEV F_MR
	 F_HEX(uint32_t, flags, "`IBV_REREG_MR_CHANGE_*` bits")
	 F_ID(pd, "the new protection domain")
	 F_OPT_HEX(addr, "the new start")
	 F_OPT(int64_t, length, "the new size")
	 F_OPT_HEX(access, "the new `IBV_ACCESS_*` bits")),
	(F_KEYS),
	(F_INT(int32_t, result, "an `enum ibv_rereg_mr_err_code`")))

RDMA_CALL(rdma_core_verbs, dereg_mr,
	"A memory region was deregistered or unimported.",
	(F_DEV F_MR F_KEYS), (), ())

RDMA_CREATE(rdma_core_verbs, alloc_mw, live_mw,
	"A memory window was allocated.",
	(F_DEV F_PD F_ENUM(mw_type, type, "its type")),
	(F_MW F_HEX(uint32_t, rkey, "its first key")), ())

#define BIND_ARGS F_DEV F_MW \
	F_ID(qp, "the QP that carries the request") \
	F_INT(uint32_t, qp_num, "its number") \
	F_INT(uint64_t, wr_id, "the program's name for the request") \
	F_HEX(uint32_t, send_flags, "`IBV_SEND_*` bits") \
	F_MR \
	F_HEX(uint64_t, addr, "where the window starts") \
	F_INT(uint64_t, length, "its size") \
	F_ACCESS
#define BIND_RESULTS F_HEX(uint32_t, rkey, "the window's new key")

RDMA_CALL(rdma_core_verbs, bind_mw,
	"`ibv_bind_mw` posted a request to bind a type 1 window. No `post_send` goes with it.",
	(BIND_ARGS), (BIND_RESULTS), ())

RDMA_EVENT_LIKE(rdma_core_verbs, post_bind_mw, bind_mw, INFO,
	"Follows the `post_send` of an `IBV_WR_BIND_MW`, with the window's details. It needs `post_send` or `post_send_failed` enabled.",
	BIND_ARGS F_DURATION BIND_RESULTS)
RDMA_EVENT_LIKE(rdma_core_verbs, live_mw_binding, bind_mw, INFO,
	"In a state dump: the last `bind_mw` of a type 1 window.",
	BIND_ARGS F_DURATION BIND_RESULTS)

RDMA_CALL(rdma_core_verbs, dealloc_mw,
	"A memory window was freed.",
	(F_DEV F_MW), (), ())
