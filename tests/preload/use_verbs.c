// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Makes a few objects on the first device, as a program or as a plug-in. */
#include <infiniband/verbs.h>

__attribute__((visibility("default"))) int main(void)
{
	/* Its address is taken, so it is reached without a call to its name. */
	struct ibv_pd *(*volatile alloc_pd)(struct ibv_context *) = ibv_alloc_pd;
	struct ibv_device **devices = ibv_get_device_list(NULL);
	struct ibv_context *context = ibv_open_device(devices[0]);
	struct ibv_pd *pd = alloc_pd(context);
	struct ibv_mr *mr = ibv_reg_mr(pd, &pd, sizeof(void *), 0);
	struct ibv_cq *cq = ibv_create_cq(context, 4, &mr, NULL, 0);

	ibv_free_device_list(devices);
	return cq->cq_context != &mr || ibv_destroy_cq(cq) || ibv_dereg_mr(mr) ||
	       ibv_dealloc_pd(pd) || ibv_close_device(context);
}
