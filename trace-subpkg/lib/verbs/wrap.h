/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What every wrapper needs. */
#ifndef RDMA_TRACE_WRAP_H
#define RDMA_TRACE_WRAP_H

#include <arpa/inet.h>
#include <string.h>

#include <trace-subpkg/newer_constants.h>

#include <trace-subpkg/abi/describe.h>
#include "entries.h"
#include "likely.h"
#include "objects.h"
#include "signals.h"
#include "sites.h"

/* An open device. */
struct device {
	struct object object;
	struct rdma_core_verbs_open_device e;
	struct device_state state;
	char name[IBV_SYSFS_NAME_MAX], procname[16];
	struct rdma_trace_device facts;
	/* What the context had before the wrappers went on. */
	struct rdma_trace_control real;
	struct verbs_context tables;
	struct rdma_trace_verbs shim;
	/* By QP number: see qp.h. */
	struct map qps;
	/* By the firmware's numbers: see direct/queues.h. */
	struct map numbers;
};

/*
 * NULL if the device was opened before tracing began. That cannot be so in a
 * wrapper, only in a hook.
 */
static inline struct device *device_of(const struct ibv_context *context)
{
	return object_find(context, OBJECT_DEVICE);
}

/* For a data path wrapper. */
static inline const struct ibv_context_ops *real_ops(const struct ibv_context *context)
{
	return &device_of(context)->tables.context.ops;
}

#define IN_CONTEXT(device) .dev = (device)->name, .context = (device)->object.id

/* Each puts its file's wrappers in a context's public tables, or else in ours. */
void wrap_address(struct verbs_context *context, struct rdma_trace_control *ours);
void wrap_cq(struct verbs_context *context, struct rdma_trace_control *ours);
void wrap_mr(struct verbs_context *context, struct rdma_trace_control *ours);
void wrap_mw(struct verbs_context *context);
void wrap_notify(struct verbs_context *context);
void wrap_pd(struct verbs_context *context, struct rdma_trace_control *ours);
void wrap_poll(struct verbs_context *context);
void wrap_receive(struct verbs_context *context);
void wrap_send(struct verbs_context *context);
void wrap_qp(struct verbs_context *context, struct rdma_trace_control *ours);
void wrap_srq(struct verbs_context *context, struct rdma_trace_control *ours);
void wrap_wq(struct verbs_context *context);

static inline void restore_errno(const int *saved)
{
	errno = *saved;
}

/* From here to the end of the block, nothing changes the host's errno. */
#define KEEP_ERRNO int saved_errno __attribute__((cleanup(restore_errno), unused)) = errno

/* Verbs return an errno, though some providers negate it or return -1. */
static inline int error_of(int ret)
{
	if (ret == -1)
		return rdma_trace_errno_if(true);
	return ret < 0 ? -ret : ret;
}

#define ID_IF(condition, key) ((condition) ? object_id(key) : 0)

/* When a call began, or 0 if nothing wants to know. */
#define BEGUN(call) (EITHER_WANTED(call) ? rdma_trace_now() : 0)

/* Fires CALL if why is 0, and otherwise CALL_failed with why as its errno. */
#define DONE(call, e, begun, why)                                                \
	do {                                                                     \
		int why_ = (why);                                                \
                                                                                 \
		(e)->duration_ns = OR_ABSENT(begun, rdma_trace_now() - (begun)); \
		if (why_) {                                                      \
			(e)->error = why_;                                       \
			rdma_core_verbs_##call##_failed_fire(e);                 \
		} else {                                                         \
			rdma_core_verbs_##call##_fire(e);                        \
		}                                                                \
	} while (0)

/* Makes a call that returns an errno, and fires its event. */
#define TIMED(call, e, expression)                     \
	({                                             \
		int64_t begun_ = BEGUN(call);          \
		int ret_ = (expression);               \
                                                       \
		DONE(call, e, begun_, error_of(ret_)); \
		ret_;                                  \
	})

/* The same for a call that destroys key. The rest are the event's fields. */
#define DESTROY(call, key, kind, expression, ...)                   \
	({                                                          \
		struct rdma_core_verbs_##call e_ = { __VA_ARGS__ }; \
		struct object *object_ = object_find(key, kind);    \
		const void *key_ = (key);                           \
		int failed_ = TIMED(call, &e_, expression);         \
		KEEP_ERRNO;                                         \
                                                                    \
		if (!failed_ && object_)                            \
			object_remove(object_, key_);               \
		failed_;                                            \
	})

/* Defines an object that holds nothing but the event that made it. */
#define PLAIN_OBJECT(name, call, live, kind)                                                    \
	struct name {                                                                           \
		struct object object;                                                           \
		struct rdma_core_verbs_##call e;                                                \
	};                                                                                      \
	static void dump_##name(const struct object *object)                                    \
	{                                                                                       \
		rdma_core_verbs_##live##_fire(&((const struct name *)object)->e);               \
	}                                                                                       \
	static const struct object_type name##_type = { kind, sizeof(struct name), dump_##name, \
							NULL }

/* Keeps a new object whose structure needs only its event filled in. */
#define KEEP(name, device, key, id, event)                                \
	do {                                                              \
		struct name *new_ = object_new(&name##_type, device, id); \
                                                                          \
		if (new_) {                                               \
			new_->e = (event);                                \
			object_add(&new_->object, key);                   \
		}                                                         \
	} while (0)

/* For the events that mark the start of a destroy. */
static inline int64_t unacked_async_events(const struct object *object, const uint32_t *acked)
{
	if (!object)
		return RDMA_ABSENT;
	return (int32_t)(__atomic_load_n(&object->async_events, __ATOMIC_RELAXED) -
			 __atomic_load_n(acked, __ATOMIC_RELAXED));
}

#endif
