// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <glib.h>
#include <infiniband/verbs.h>

#include "idle.h"

/* For the receives of SRQs and WQs, whose completions do not name them. */
#define SHARED_QUEUES RDMA_ABSENT

struct queue {
	/* The writer, and the QP's number. */
	uint64_t key;
	uint64_t pending;
	bool signals_all;
};

static GHashTable *queues;
static uint64_t pending, since;

bool idle_watches(enum event_id id)
{
	static const enum event_id watched[] = {
		EV(post_send),	EV(post_recv),	       EV(post_srq_recv), EV(post_wq_recv),
		EV(completion), EV(completion_failed), EV(create_qp),	  EV(modify_qp),
		EV(destroy_qp), EV(destroy_srq),       EV(destroy_wq),
	};

	for (size_t i = 0; i < G_N_ELEMENTS(watched); i++)
		if (watched[i] == id)
			return true;
	return false;
}

static void free_queue(void *data)
{
	struct queue *queue = data;

	pending -= queue->pending;
	g_free(queue);
}

static struct queue *queue_of(uint32_t writer, uint32_t number)
{
	uint64_t key = (uint64_t)writer << 32 | number;
	struct queue *queue;

	queues = queues ?: g_hash_table_new_full(g_int64_hash, g_int64_equal, free_queue, NULL);
	queue = g_hash_table_lookup(queues, &key);
	if (!queue) {
		queue = g_new0(struct queue, 1);
		queue->key = key;
		g_hash_table_add(queues, queue);
	}
	return queue;
}

static void post(struct queue *queue, uint64_t time)
{
	queue->pending++;
	if (!pending++)
		idle_restart(time);
}

static void complete(struct queue *queue, const struct drained *event)
{
	if (!queue->pending)
		queue = queue_of(event->writer, SHARED_QUEUES);
	if (queue->pending) {
		queue->pending--;
		pending--;
	}
	idle_restart(event->time);
}

void idle_add(const struct drained *event)
{
	struct queue *queue = queue_of(event->writer, payload_number(event, "qp_num"));

	switch (event->id) {
	case EV(post_send):
		if (queue->signals_all || (payload_number(event, "send_flags") & IBV_SEND_SIGNALED))
			post(queue, event->time);
		break;
	case EV(post_recv):
	case EV(post_srq_recv):
	case EV(post_wq_recv):
		post(queue, event->time);
		break;
	case EV(completion):
	case EV(completion_failed):
		complete(queue, event);
		break;
	case EV(create_qp):
		queue->signals_all = payload_number(event, "sq_sig_all") > 0;
		break;
	case EV(modify_qp):
		if (payload_number(event, "qp_state") == IBV_QPS_RESET) {
			pending -= queue->pending;
			queue->pending = 0;
		}
		break;
	default:
		g_hash_table_remove(queues, queue);
	}
}

static gboolean is_of_writer(void *key, void *value, void *writer)
{
	return *(uint64_t *)key >> 32 == GPOINTER_TO_UINT(writer);
}

void idle_end_writer(uint32_t writer)
{
	if (queues)
		g_hash_table_foreach_remove(queues, is_of_writer, GUINT_TO_POINTER(writer));
}

void idle_restart(uint64_t time)
{
	since = MAX(since, time);
}

uint64_t idle_since(void)
{
	return pending ? since : 0;
}
