// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Commands that mlx5's firmware refused, and work without verbs that a recording could not sample. */
#include "explain/checks.h"

enum firmware_status {
	BAD_OPCODE = 0x2,
	OVER_LIMIT = 0x8,
	BAD_RESOURCE_STATE = 0x9,
	NO_RESOURCES = 0xf,
	BAD_QP_STATE = 0x10
};

struct finding *is_firmware_probe(struct event_trouble *t)
{
	return probe_of(t->event) == PROBE_FIRMWARE ? found(t->event, NULL, NULL) : NULL;
}

static struct finding *refused(const struct event_trouble *t, enum firmware_status one,
			       enum firmware_status other, const char *fix)
{
	int64_t status = NUMBER(t->event, firmware_status);

	return status == one || status == other ? found(t->event, "{0}", fix, FAILURE(t->event)) :
						  NULL;
}

struct finding *firmware_lacks_command(struct event_trouble *t)
{
	return refused(
		t, BAD_OPCODE, BAD_OPCODE,
		"Update the firmware, or have the library do without DEVX: UCX takes UCX_IB_MLX5_DEVX=n.");
}

struct finding *firmware_is_full(struct event_trouble *t)
{
	return refused(
		t, OVER_LIMIT, NO_RESOURCES,
		"Make fewer or smaller objects; `rdma resource show` counts those of all processes.");
}

struct finding *firmware_refuses_state(struct event_trouble *t)
{
	return refused(
		t, BAD_RESOURCE_STATE, BAD_QP_STATE,
		"Move a QP through INIT, RTR and RTS in that order, and reset one that has failed.");
}

struct finding *was_not_sampled(struct process_trouble *t)
{
	const struct process *process = t->process;

	if (!process->direct.is_used || process->dump || process->direct.last_sample ||
	    !process->last_work || process->first_send)
		return NULL;
	return found(
		NULL,
		"some processes have queues that work without verbs, and the trace has no samples of them. That takes the ring back end, the level debug, and the right to debug the process",
		NULL);
}
