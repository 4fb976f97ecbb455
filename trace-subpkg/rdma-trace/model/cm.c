// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Connection management: unacknowledged events, rejections, and what succeeded in the end. */
#include <string.h>

#include <rdma/rdma_cma.h>

#include "cm.h"
#include "processes.h"
#include "tables.h"

#define REJECTS_KEPT 1024
#define UNACKED_KEPT 1024

void cm_id_free(void *data)
{
	struct cm_id *id = data;

	g_queue_clear_full(&id->unacked, drop_event);
	event_drop(id->destroying);
	event_drop(id->connected);
	event_drop(id->hung_up);
	event_drop(id->closing);
	g_free(id);
}

static struct cm_id *id_at(struct model *model, struct process *process, uint64_t address)
{
	struct cm_id *id = pair_lookup(model->cm_ids, process->index, address);

	if (!id) {
		id = g_new0(struct cm_id, 1);
		id->process = process;
		pair_insert(model->cm_ids, process->index, address, id);
	}
	return id;
}

static char *success_key(const struct process *process, int32_t type, const char *address)
{
	return g_strdup_printf("%u %d %s", process->index, type, address);
}

const struct event *cm_success(const struct model *model, const struct process *process,
			       int32_t type, const char *address)
{
	g_autofree char *key = success_key(process, type, address);

	return g_hash_table_lookup(model->cm_successes, key);
}

/* The address without its port. */
static char *link_key(const struct process *process, bool passive, const char *address)
{
	const char *port = strrchr(address, ':');

	return g_strdup_printf("%u %s %.*s", process->index, passive ? "from" : "to",
			       port ? (int)(port - address) : 0, address);
}

const struct event *cm_link(const struct model *model, const struct process *process, bool passive,
			    const char *address)
{
	g_autofree char *key = link_key(process, passive, address);

	return g_hash_table_lookup(model->cm_successes, key);
}

int32_t cm_port_space(const struct model *model, const struct process *process,
		      const struct event *failed)
{
	return GPOINTER_TO_INT(pair_lookup(model->port_spaces, process->index, failed->time));
}

/* Saves the port space now, as the id may be freed. Only for failures that the process keeps. */
static void note_port_space(struct model *model, struct process *process,
			    const struct event *failed)
{
	const struct cm_id *id = pair_lookup(model->cm_ids, process->index, NUMBER(failed, id));

	if (id && process_failures(process, failed->type->id) <= FAILURES_KEPT)
		pair_insert(model->port_spaces, process->index, failed->time,
			    GINT_TO_POINTER(id->port_space));
}

static void begin_id(struct cm_id *id, int32_t port_space, bool passive)
{
	id->port_space = port_space;
	id->passive = passive;
}

static void got(struct model *model, struct process *process, const struct event *event)
{
	const struct rdma_core_cm_get_cm_event *e = RECORD(event, cm_get_cm_event);
	/* A connection request counts against its listener. */
	struct cm_id *id = id_at(model, process, e->listen_id ?: e->id);
	int32_t type =
		e->event == RDMA_CM_EVENT_CONNECT_RESPONSE ? RDMA_CM_EVENT_ESTABLISHED : e->event;

	if (id->unacked.length < UNACKED_KEPT)
		g_queue_push_tail(&id->unacked, (void *)event_keep(event));
	if (type == RDMA_CM_EVENT_CONNECT_REQUEST)
		begin_id(id_at(model, process, e->id), id->port_space, true);
	if (type == RDMA_CM_EVENT_ESTABLISHED)
		g_hash_table_insert(model->cm_successes,
				    link_key(process, id->passive, e->dst_addr),
				    (void *)event_keep(event));
	if (type == RDMA_CM_EVENT_DISCONNECTED && !id->is_closed)
		event_keep_first(&id->hung_up, event);
	if (type == RDMA_CM_EVENT_DISCONNECTED) {
		event_keep_first(&process->disconnected, event);
		event_replace(&id->closing, NULL);
	}
	if (type == RDMA_CM_EVENT_ESTABLISHED || type == RDMA_CM_EVENT_ROUTE_RESOLVED)
		g_hash_table_insert(model->cm_successes, success_key(process, type, e->dst_addr),
				    (void *)event_keep(event));
}

static void acknowledged(struct model *model, struct process *process, const struct event *event)
{
	const struct rdma_core_cm_ack_cm_event *e = RECORD(event, cm_ack_cm_event);
	struct cm_id *id = pair_lookup(model->cm_ids, process->index, e->listen_id ?: e->id);

	for (GList *item = id ? id->unacked.head : NULL; item; item = item->next) {
		if (RECORD((const struct event *)item->data, cm_get_cm_event)->event == e->event) {
			event_drop(item->data);
			g_queue_delete_link(&id->unacked, item);
			return;
		}
	}
}

static void disconnected(struct cm_id *id, const struct event *event)
{
	if (!id->is_closed && !id->hung_up)
		event_replace(&id->closing, event);
	id->is_closed = true;
}

void cm_feed(struct model *model, struct process *process, const struct event *event)
{
	switch (event->type->id) {
	case EV_CM(get_cm_event):
	case EV_CM(cm_error):
		got(model, process, event);
		event_replace(&process->cm_sleep, NULL);
		break;
	case EV_CM(get_cm_event_enter):
		event_replace(&process->cm_sleep, event);
		break;
	case EV_CM(get_cm_event_failed):
		event_replace(&process->cm_sleep, NULL);
		break;
	case EV_CM(listen):
		process->listens = true;
		break;
	case EV_CM(connect):
	case EV_CM(accept):
		event_replace(&id_at(model, process, NUMBER(event, id))->connected, event);
		break;
	case EV_CM(ack_cm_event):
		acknowledged(model, process, event);
		break;
	case EV_CM(reject):
		if (model->rejects->len < REJECTS_KEPT)
			g_ptr_array_add(model->rejects, (void *)event_keep(event));
		break;
	case EV_CM(create_id):
		begin_id(id_at(model, process, NUMBER(event, id)), NUMBER(event, ps), false);
		break;
	case EV_CM(connect_failed):
	case EV_CM(accept_failed):
	case EV_CM(reject_failed):
		note_port_space(model, process, event);
		break;
	case EV_CM(disconnect):
		disconnected(id_at(model, process, NUMBER(event, id)), event);
		event_keep_first(&process->disconnected, event);
		break;
	case EV_CM(destroy_id_enter):
		event_replace(&id_at(model, process, NUMBER(event, id))->destroying, event);
		break;
	case EV_CM(destroy_id):
	case EV_CM(destroy_id_failed):
		pair_remove(model->cm_ids, process->index, NUMBER(event, id));
		break;
	default:
		break;
	}
}
