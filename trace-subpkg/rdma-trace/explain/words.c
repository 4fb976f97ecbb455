// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <string.h>

#include "words.h"

const char *process_name(struct inquiry *q, const struct process *process)
{
	const char *name = process->pid == RDMA_ABSENT ? "an unknown process" :
							 say(q, "process %d", process->pid);

	return q->several_hosts ? say(q, "%s on %s", name, process->host->name) : name;
}

const char *qp_name(struct inquiry *q, const struct connection *of, const struct connection *from)
{
	const struct process *process = of->qp->object.process;

	if (process == from->qp->object.process)
		return say(q, "QP %u", of->qp->number);
	return say(q, "QP %u of %s", of->qp->number, process_name(q, process));
}

const char *object_name(struct inquiry *q, const struct object *object)
{
	const char *noun = object_classes[object->kind].noun;
	int64_t lkey = NUMBER(object->made, lkey);

	if (object->kind == OBJECT_QP)
		return say(q, "QP %u", AS(qp, object)->number);
	if (lkey != RDMA_ABSENT)
		return say(q, "the %s with lkey %#" PRIx64, noun, lkey);
	return say(q, "%s %s", strchr("aoX", *noun) ? "an" : "a", noun);
}

static const char *operation(int32_t opcode)
{
	switch (opcode) {
	case RDMA_ABSENT:
		return "receive";
	case IBV_WR_RDMA_WRITE:
		return "write";
	case IBV_WR_RDMA_WRITE_WITH_IMM:
		return "write with immediate data";
	case IBV_WR_RDMA_READ:
		return "read";
	case IBV_WR_ATOMIC_CMP_AND_SWP:
		return "compare-and-swap";
	case IBV_WR_ATOMIC_FETCH_AND_ADD:
		return "fetch-and-add";
	case IBV_WR_BIND_MW:
		return "window bind";
	case IBV_WR_LOCAL_INV:
		return "invalidation";
	default:
		return takes_a_receive(opcode) ? "send" : "request";
	}
}

const char *request_name(struct inquiry *q, const struct connection *connection,
			 const struct request *request)
{
	return say(q, "QP %u's %s, wr_id %" PRIu64 ",", connection->qp->number,
		   operation(request->opcode), request->wr_id);
}

const char *counted(struct inquiry *q, uint64_t count, const char *noun)
{
	return say(q, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

const char *label_of(struct inquiry *q, const struct event *event, const char *name)
{
	const struct field *field = event_type_field(event->type, name);
	int64_t value = field_number(event, field);

	return (field ? field_label(field, value) : NULL) ?: say(q, "%" PRId64, value);
}

const char *failed_call(struct inquiry *q, const struct event *event)
{
	const char *call = TEXT(event, verb), *provider = event->type->provider;
	int error = field_number(event, event->type->error);

	if (!*call)
		call = say(q, "%s_%.*s",
			   g_str_has_suffix(provider, "_verbs") ? "ibv" :
			   g_str_has_suffix(provider, "_cm")	? "rdma" :
								  "umad",
			   (int)(strlen(event->type->name) - strlen("_failed")), event->type->name);
	if (error <= 0)
		return say(q, "%s failed", call);
	return say(q, "%s failed with %s (%s)", call, label_of(q, event, "errno"),
		   g_strerror(error));
}

/* The reader does not link libibverbs, so it has its own words for these. */
static const char *const meanings[] = {
	[IBV_WC_LOC_LEN_ERR] = "local length error",
	[IBV_WC_LOC_QP_OP_ERR] = "local QP operation error",
	[IBV_WC_LOC_PROT_ERR] = "local protection error",
	[IBV_WC_WR_FLUSH_ERR] = "flushed",
	[IBV_WC_REM_INV_REQ_ERR] = "remote invalid request error",
	[IBV_WC_REM_ACCESS_ERR] = "remote access error",
	[IBV_WC_REM_OP_ERR] = "remote operation error",
	[IBV_WC_RETRY_EXC_ERR] = "transport retry counter exceeded",
	[IBV_WC_RNR_RETRY_EXC_ERR] = "RNR retry counter exceeded",
};

const char *failed_completion(struct inquiry *q, const struct event *completion)
{
	uint64_t status = NUMBER(completion, status);
	const char *meaning = status < G_N_ELEMENTS(meanings) ? meanings[status] : NULL;

	return say(q, "wr_id %" PRIu64 " completed with %s%s", NUMBER(completion, wr_id),
		   label_of(q, completion, "status"), meaning ? say(q, " (%s)", meaning) : "");
}

const char *listed(struct inquiry *q, const GPtrArray *items)
{
	g_autoptr(GString) text = g_string_new("");

	for (guint i = 0; i < items->len; i++) {
		if (i)
			g_string_append(text, i + 1 < items->len ? ", " : " and ");
		g_string_append(text, items->pdata[i]);
	}
	return say(q, "%s", text->str);
}

const char *state_name(int32_t state)
{
	const char *label =
		field_label(event_type_field(event_type(EV(modify_qp)), "qp_state"), state);

	return label && state >= 0 ? label + strlen("IBV_QPS_") : "an unknown state";
}
