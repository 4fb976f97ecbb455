// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <trace-subpkg/lib/ring/events.h>

#include "ring_events.h"

#define RDMA_CATALOGUE "trace-subpkg/events/all.h"
#include <libibverbs/trace_expand.h>

static const struct backend_event *send_event, *failure_event, *open_event, *entry_event;

static __attribute__((constructor)) void find_events(void)
{
	const struct backend ring = { .events = ring_events };

	send_event = backend_find(&ring, "rdma_core_verbs:post_send");
	failure_event = backend_find(&ring, "rdma_core_verbs:completion_failed");
	open_event = backend_find(&ring, "rdma_core_verbs:open_device");
	entry_event = backend_find(&ring, "rdma_core_mlx5:post_send");
}

void write_send(uint32_t qp_num, uint64_t wr_id, uint32_t num_sge)
{
	uint64_t addrs[MAX_SGES];
	uint32_t lengths[MAX_SGES];
	struct rdma_core_verbs_post_send e = { .qp_num = qp_num,
					       .wr_id = wr_id,
					       .num_sge = (int32_t)num_sge,
					       .sge_addr = addrs,
					       .sge_length = lengths };

	for (uint32_t i = 0; i < MAX_SGES; i++)
		lengths[i] = addrs[i] = wr_id + i;
	send_event->write(&e);
}

void write_failure(uint32_t qp_num, uint64_t wr_id)
{
	struct rdma_core_verbs_completion_failed e = { .qp_num = (int32_t)qp_num, .wr_id = wr_id };

	failure_event->write(&e);
}

void write_open(uint32_t format_version)
{
	struct rdma_core_verbs_open_device e = { .dev = "mlx5_0",
						 .verb = "",
						 .procname = "",
						 .rdma_core_version = "",
						 .provider = "",
						 .format_version = format_version };

	open_event->write(&e);
}

void write_entry(const char *dev)
{
	entry_event->write(&(struct rdma_core_mlx5_post_send){ .dev = dev, .opcode = "send" });
}
