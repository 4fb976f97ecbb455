// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/resource.h>

#include "device_limits.h"

void describe_limits(struct rdma_core_verbs_open_device *e, const struct ibv_context *context,
		     const struct ibv_device_attr *attr)
{
	struct rlimit files;

	e->max_qp_init_rd_atom = OR_ABSENT(attr, attr->max_qp_init_rd_atom);
	e->max_srq_wr = OR_ABSENT(attr, attr->max_srq_wr);
	e->max_srq_sge = OR_ABSENT(attr, attr->max_srq_sge);
	e->max_pd = OR_ABSENT(attr, attr->max_pd);
	e->max_mr = OR_ABSENT(attr, attr->max_mr);
	e->max_mw = OR_ABSENT(attr, attr->max_mw);
	e->max_cq = OR_ABSENT(attr, attr->max_cq);
	e->max_srq = OR_ABSENT(attr, attr->max_srq);
	e->max_qp = OR_ABSENT(attr, attr->max_qp);
	e->max_ah = OR_ABSENT(attr, attr->max_ah);
	e->max_mr_size = OR_ABSENT(attr && attr->max_mr_size <= INT64_MAX, attr->max_mr_size);
	e->num_comp_vectors = context->num_comp_vectors;
	e->iwarp = context->device->transport_type == IBV_TRANSPORT_IWARP;
	e->max_files = OR_ABSENT(!getrlimit(RLIMIT_NOFILE, &files), files.rlim_cur);
	e->async_fd = OR_ABSENT(context->async_fd >= 0, context->async_fd);
}
