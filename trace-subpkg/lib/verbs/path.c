// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "path.h"

struct source_gid path_source(const struct device *device, struct ibv_context *context,
			      const struct ibv_ah_attr *path)
{
	struct source_gid source = { .type = RDMA_ABSENT };
	struct ibv_gid_entry entry;
	KEEP_ERRNO;

	if (path && path->is_global && device->facts.has_kernel_driver &&
	    !device->shim.query_gid(context, path->port_num, path->grh.sgid_index, &entry, 0,
				    sizeof(entry))) {
		memcpy(source.raw, &entry.gid, sizeof(source.raw));
		source.type = entry.gid_type;
	}
	return source;
}

struct source_gid path_known_source(const struct device *device, const struct ibv_ah_attr *path)
{
	const struct gid_entry *gid = path->is_global ? device->state.gids : NULL;
	struct source_gid source = { .type = RDMA_ABSENT };

	while (gid &&
	       (gid->e.port_num != path->port_num || gid->e.gid_index != path->grh.sgid_index))
		gid = gid->next;
	if (gid) {
		memcpy(source.raw, &gid->raw, sizeof(source.raw));
		source.type = gid->e.gid_type;
	}
	return source;
}
