// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Serves the base libraries whose shim is older than trace_abi2.h. They were built
 * from two releases, whose private layouts are fixed now and stand here as numbers.
 */
#include <limits.h>
#include <stdio.h>

#include "entries.h"
#include "real.h"

#define ABSENT (-1)
#define QP_IS_EXTENDED (1 << 1)

/* What verbs_context's priv points to. */
struct private_context {
	/* A bit for each of ops, of which both releases have from 65 to 96. */
	unsigned long unsupported[(96 + LONG_WIDTH - 1) / LONG_WIDTH];
	uint32_t driver_id;
	bool use_ioctl_write;
	any_function ops[];
};

struct private_device {
	struct ibv_device device;
	/* The provider's table begins with its name. */
	const char *const *provider;
	int references;
	void *list[2];
	const void *sysfs;
};

/* Each verb's index in ops, for 56.1 and for 65.0. */
/* clang-format off */
#define CONTROL_VERBS(X) \
	X(alloc_pd, 5, 7) X(attach_mcast, 9, 11) X(create_ah, 13, 15) X(create_cq, 15, 18) \
	X(create_qp, 19, 22) X(create_srq, 22, 25) X(dealloc_pd, 26, 30) X(dereg_mr, 28, 32) \
	X(destroy_ah, 29, 33) X(destroy_cq, 31, 36) X(destroy_qp, 34, 39) X(destroy_srq, 36, 41) \
	X(detach_mcast, 38, 43) X(free_context, 39, 46) X(import_mr, 43, 50) X(import_pd, 44, 51) \
	X(modify_qp, 47, 56) X(modify_srq, 49, 58) X(reg_mr_ex, ABSENT, 83) X(resize_cq, 71, 86) \
	X(unimport_mr, 74, 91) X(unimport_pd, 75, 92)
/* clang-format on */

static any_function swap(struct ibv_context *context, int index, any_function ours)
{
	struct private_context *hidden = (void *)verbs_get_ctx(context)->priv;
	any_function real = index == ABSENT ? NULL : hidden->ops[index];

	if (real)
		hidden->ops[index] = ours;
	return real;
}

static void wrap(struct ibv_context *context, const struct rdma_trace_control *ours,
		 struct rdma_trace_control *real, bool is_65)
{
#define SWAP(verb, in_56, in_65)                                                  \
	real->verb = (typeof(real->verb))swap(context, is_65 ? (in_65) : (in_56), \
					      (any_function)ours->verb);
	CONTROL_VERBS(SWAP)
}

static void describe(const struct ibv_context *context, struct rdma_trace_device *out,
		     const char *release)
{
	const struct private_device *device = context ? (const void *)context->device : NULL;

	snprintf(out->release, sizeof(out->release), "%s", release);
	if (!device)
		return;
	snprintf(out->provider, sizeof(out->provider), "%s", *device->provider);
	out->has_kernel_driver = device->sysfs;
}

/* A mask follows the struct ibv_qp_ex, which has two calls after wr_abort in both releases. */
static struct ibv_qp_ex *qp_to_qp_ex(struct ibv_qp *qp)
{
	size_t size = offsetof(struct ibv_qp_ex, wr_abort) + 3 * sizeof(any_function);
	size_t alignment = _Alignof(struct ibv_qp_ex);
	const uint32_t *mask =
		(void *)((char *)qp + (size + alignment - 1) / alignment * alignment);

	return *mask & QP_IS_EXTENDED ? (struct ibv_qp_ex *)qp : NULL;
}

#define RELEASE(major, release)                                                             \
	static void describe_##major(const struct ibv_context *context,                     \
				     struct rdma_trace_device *out)                         \
	{                                                                                   \
		describe(context, out, release);                                            \
	}                                                                                   \
	static void wrap_##major(struct ibv_context *context,                               \
				 const struct rdma_trace_control *ours,                     \
				 struct rdma_trace_control *real)                           \
	{                                                                                   \
		wrap(context, ours, real, (major) == 65);                                   \
	}                                                                                   \
	const struct rdma_trace_verbs2 abi1_verbs_##major = { .describe = describe_##major, \
							      .wrap = wrap_##major,         \
							      .qp_to_qp_ex = qp_to_qp_ex }

RELEASE(56, "56.1");
RELEASE(65, "65.0");
