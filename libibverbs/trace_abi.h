/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The contract between the shim and librdma-core-trace.so.1, which ship in different packages.
 * The tables below grow only at their ends, and a library serves a shim whose tables are no longer
 * than its own. Any other change takes a new RDMA_TRACE_ABI. A shim that the library does not serve
 * counts as no shim.
 */
#ifndef RDMA_TRACE_ABI_H
#define RDMA_TRACE_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RDMA_TRACE_ABI 3
#define RDMA_TRACE_SONAME "librdma-core-trace.so.1"

#define RDMA_TRACE_HIDDEN __attribute__((visibility("hidden")))

/* The words of RDMA_CORE_TRACE. */
enum rdma_trace_mode {
	RDMA_TRACE_OFF = 0,
	RDMA_TRACE_AUTO = 1 << 0,
	RDMA_TRACE_LTTNG = 1 << 1,
	RDMA_TRACE_USDT = 1 << 2,
	RDMA_TRACE_COUNTERS = 1 << 3,
};

struct rdma_trace_api {
	uint32_t abi;
	/* Called before each device or port is opened. */
	void (*start)(unsigned int mode);
};

/* The library's only symbol. It returns NULL for a shim that it cannot serve. */
#define RDMA_TRACE_HANDSHAKE "rdma_core_trace_handshake"
struct rdma_trace_shim;
const struct rdma_trace_api *rdma_core_trace_handshake(uint32_t abi,
						       const struct rdma_trace_shim *shim);

/* One per event. Its address is also the USDT probe's semaphore. */
struct rdma_trace_site {
	/* Two halves, because the kernel updates its own without atomics. */
	union {
		struct {
			uint16_t probes;
			uint16_t bound;
		};
		uint32_t any;
	} gate;
	uint32_t record_size;
	/* Nonzero while a session wants the event. Never NULL. */
	const int *recording;
	void (*write)(const void *record);
	const char *name;
};

struct ibv_ah;
struct ibv_ah_attr;
struct ibv_async_event;
struct ibv_comp_channel;
struct ibv_context;
struct ibv_cq;
struct ibv_cq_ex;
struct ibv_cq_init_attr_ex;
struct ibv_device;
struct ibv_gid_entry;
struct ibv_mr;
struct ibv_mr_init_attr;
struct ibv_pd;
struct ibv_qp;
struct ibv_qp_attr;
struct ibv_qp_ex;
struct ibv_qp_init_attr;
struct ibv_qp_init_attr_ex;
struct ibv_srq;
struct ibv_srq_attr;
struct ibv_srq_init_attr;
struct ibv_wq;
struct ibv_wq_init_attr;
union ibv_gid;

/* The verbs that have no entry in the public tables of verbs.h. */
struct rdma_trace_control {
	/* False for a context that the library has not wrapped. Only it fills this in. */
	bool (*knows)(const struct ibv_context *context);
	void (*free_context)(struct ibv_context *context);
	struct ibv_mr *(*reg_mr_ex)(struct ibv_pd *pd, struct ibv_mr_init_attr *attr);
	int (*dereg_mr)(struct ibv_mr *mr);
	struct ibv_cq *(*create_cq)(struct ibv_context *context, int cqe,
				    struct ibv_comp_channel *channel, int comp_vector);
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define CONTROL(library, result, verb, context, parameters, arguments) result(*verb) parameters;
#include "trace_control.h"
};

struct rdma_trace_device {
	char provider[32], release[16];
	/* If not, there are no GIDs to ask for. */
	bool has_kernel_driver;
};

/*
 * What the library needs of libibverbs. It cannot link to that, since a process may hold two, and
 * only the shim knows the private structures of its release.
 */
struct rdma_trace_verbs {
	/* Of this structure. The library takes the members past it for NULL. */
	uint32_t size;
	int (*query_gid)(struct ibv_context *context, uint32_t port_num, uint32_t gid_index,
			 struct ibv_gid_entry *entry, uint32_t flags, size_t entry_size);
	/* With no context, it gives only the release. */
	void (*describe)(const struct ibv_context *context, struct rdma_trace_device *device);
	/* Has the context's control verbs go to ours, which may call those in real. */
	void (*wrap)(struct ibv_context *context, const struct rdma_trace_control *ours,
		     struct rdma_trace_control *real);
	struct ibv_qp_ex *(*qp_to_qp_ex)(struct ibv_qp *qp);
};

/* A DEVX call: its name, and the mailboxes for the firmware's command and its reply. */
struct rdma_trace_command {
	const char *verb;
	const void *in, *out;
	size_t in_size, out_size;
};

/*
 * The verbs that no context's function table sees. Each hook keeps errno. The
 * ones named in the past tense follow the call and take what begin() returned.
 */
struct rdma_trace_hooks {
	int64_t (*begin)(void);
	void (*opened_device)(int64_t begun, const char *verb, const struct rdma_trace_verbs *verbs,
			      struct ibv_device *device, struct ibv_context *context);
	void (*created_comp_channel)(int64_t begun, struct ibv_context *context,
				     struct ibv_comp_channel *channel);
	void (*created_cq)(int64_t begun, const char *verb, struct ibv_context *context,
			   const struct ibv_cq_init_attr_ex *attr, struct ibv_cq_ex *cq);
	void (*created_qp)(int64_t begun, const char *verb, struct ibv_context *context,
			   const struct ibv_qp_init_attr_ex *attr, struct ibv_qp *qp);
	void (*created_plain_qp)(int64_t begun, const char *verb, struct ibv_pd *pd,
				 const struct ibv_qp_init_attr *attr, struct ibv_qp *qp);
	void (*created_wq)(int64_t begun, const char *verb, struct ibv_context *context,
			   const struct ibv_wq_init_attr *attr, struct ibv_wq *wq);
	void (*registered_mr)(int64_t begun, struct ibv_pd *pd, void *addr, size_t length,
			      uint64_t iova, unsigned int access, struct ibv_mr *mr);
	void (*registered_dmabuf_mr)(int64_t begun, const char *verb, struct ibv_pd *pd,
				     uint64_t offset, size_t length, uint64_t iova, int fd,
				     int access, struct ibv_mr *mr);
	void (*reregistered_mr)(int64_t begun, struct ibv_mr *mr, int flags, struct ibv_pd *pd,
				void *addr, size_t length, int access, int result);
	void (*acking_cq_events)(struct ibv_cq *cq, unsigned int nevents);
	void (*acking_async_event)(const struct ibv_async_event *event);
	int (*destroy_comp_channel)(int (*real)(struct ibv_comp_channel *),
				    struct ibv_comp_channel *channel);
	int (*get_cq_event)(int (*real)(struct ibv_comp_channel *, struct ibv_cq **, void **),
			    struct ibv_comp_channel *channel, struct ibv_cq **cq,
			    void **cq_context);
	int (*get_async_event)(int (*real)(struct ibv_context *, struct ibv_async_event *),
			       struct ibv_context *context, struct ibv_async_event *event);

	/* Work without verbs. The providers' own structures pass as void *. */
	void (*created_devx)(int64_t begun, const struct rdma_trace_command *command,
			     struct ibv_context *context, void *object);
	/* subject is a context, a QP or a DEVX object. */
	void (*commanded)(int64_t begun, const struct rdma_trace_command *command, void *subject,
			  int result);
	/* Has addr, or else the attributes of mlx5dv_devx_umem_reg_ex(). */
	void (*registered_umem)(int64_t begun, struct ibv_context *context, void *addr,
				const void *attr, void *umem);
	void (*created_mkey)(int64_t begun, const void *attr, void *mkey);
	/* For what the three above have made. */
	int (*destroy_direct)(int (*real)(void *), void *object);
	void (*exposed_mlx5)(int64_t begun, const void *objects, uint64_t kinds, int result);
	void (*exposed_efa_cq)(int64_t begun, struct ibv_cq *cq, const void *attr, int result);
	/* The process aborts or exits. Only the preload can tell. */
	void (*ending)(void);
};

/*
 * One per shared object with a shim. The library finds it through an ELF note
 * of the type RDMA_TRACE_ABI that holds its distance from the note's data, so no
 * symbol is exported.
 */
#define RDMA_TRACE_NOTE_NAME "rdma-core-trace"

struct rdma_trace_shim {
	/* RDMA_TRACE_SIZE, as the shim was built. */
	uint32_t size;
	/* Until this is set, another thread may still be relocating the rest. */
	int ready;
	const char *upstream;
	/* Ends with NULL, or is NULL. */
	struct rdma_trace_site *const *sites;
	/* Set by the library once tracing is wanted. */
	const struct rdma_trace_hooks *hooks;
};

/* It grows with each of the tables. */
#define RDMA_TRACE_SIZE                                                     \
	(sizeof(struct rdma_trace_shim) + sizeof(struct rdma_trace_hooks) + \
	 sizeof(struct rdma_trace_control))

#endif
