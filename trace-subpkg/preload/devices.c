// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Opening a device, and what the trace library asks about it. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *file_of(const void *function)
{
	Dl_info library;

	return dladdr(function, &library) ? library.dli_fname : "";
}

/* Provider and release come from file names, such as libmlx5-rdmav34.so and libibverbs.so.1.14.44.0. */
static void describe(const struct ibv_context *context, struct rdma_trace_device *out)
{
	char *verbs_file = realpath(file_of(helpers.query_gid), NULL);
	const char *release, *provider;

	*out = (struct rdma_trace_device){ .has_kernel_driver =
						   context && *context->device->dev_name };
	release = verbs_file ? strstr(basename(verbs_file), ".so.1.") : NULL;
	release = release ? strchr(release + strlen(".so.1."), '.') : NULL;
	if (release)
		snprintf(out->release, sizeof(out->release), "%s", release + 1);
	free(verbs_file);
	if (!context)
		return;
	provider = basename(file_of(context->ops.poll_cq));
	if (!strncmp(provider, "lib", 3) && strncmp(provider, "libibverbs", 10) != 0)
		snprintf(out->provider, sizeof(out->provider), "%.*s",
			 (int)strcspn(provider + 3, "-."), provider + 3);
}

static int query_gid(struct ibv_context *context, uint32_t port_num, uint32_t index,
		     struct ibv_gid_entry *entry, uint32_t flags, size_t size)
{
	return helpers.query_gid(context, port_num, index, entry, flags, size);
}

static struct ibv_qp_ex *qp_to_qp_ex(struct ibv_qp *qp)
{
	return helpers.qp_to_qp_ex(qp);
}

const struct rdma_trace_verbs rdma_trace_verbs = { sizeof(rdma_trace_verbs), query_gid, describe,
						   control_wrap, qp_to_qp_ex };

/* private_data is NULL, or points to mlx5's attributes, which may be NULL. */
struct ibv_context *verbs_open_device_untraced(struct ibv_device *device, void *private_data)
{
	return private_data ? mlx5dv_open_device_untraced(device, *(void **)private_data) :
			      ibv_open_device_untraced(device);
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	return verbs_open_device(device, NULL);
}

struct ibv_context *mlx5dv_open_device(struct ibv_device *device, void *dv)
{
	/* It goes past ibv_open_device(), but not past the shim of a libibverbs that has one. */
	if (target_for(CALL_ibv_open_device, real_calls[CALL_mlx5dv_open_device]) !=
	    (any_function)ibv_open_device_traced)
		return mlx5dv_open_device_untraced(device, dv);
	return verbs_open_device(device, &dv);
}
