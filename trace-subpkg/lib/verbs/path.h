/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A struct ibv_ah_attr as the fields of PATH_FIELDS. */
#ifndef RDMA_TRACE_PATH_H
#define RDMA_TRACE_PATH_H

#include "wrap.h"

struct path_text {
	char dgid[INET6_ADDRSTRLEN], sgid[INET6_ADDRSTRLEN];
};

/* In all of these, path may be NULL. */
struct source_gid path_source(const struct device *device, struct ibv_context *context,
			      const struct ibv_ah_attr *path);
/* The same without asking the kernel, from the GIDs that the device had when it was opened. */
struct source_gid path_known_source(const struct device *device, const struct ibv_ah_attr *path);
void path_as_text(struct path_text *text, const struct ibv_ah_attr *path,
		  const struct source_gid *source);

#define IN_GRH(path, member) OR_ABSENT((path) && (path)->is_global, (path)->grh.member)

/* clang-format off */
#define PATH_VALUES(p, path, source, text) \
	.p##dlid = OR_ABSENT(path, (path)->dlid), \
	.p##sl = OR_ABSENT(path, (path)->sl), \
	.p##src_path_bits = OR_ABSENT(path, (path)->src_path_bits), \
	.p##static_rate = OR_ABSENT(path, (path)->static_rate), \
	.p##ah_port_num = OR_ABSENT(path, (path)->port_num), \
	.p##is_global = OR_ABSENT(path, !!(path)->is_global), \
	.p##dgid = (text)->dgid, \
	.p##sgid_index = IN_GRH(path, sgid_index), \
	.p##sgid = (text)->sgid, \
	.p##sgid_type = (int32_t)(source)->type, \
	.p##flow_label = IN_GRH(path, flow_label), \
	.p##hop_limit = IN_GRH(path, hop_limit), \
	.p##traffic_class = IN_GRH(path, traffic_class)
/* clang-format on */

#endif
