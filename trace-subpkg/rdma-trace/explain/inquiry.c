// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "inquiry.h"

const GPtrArray *indexed(const struct inquiry *q, enum index index, uint64_t a, uint64_t b)
{
	static const GPtrArray empty;

	return pair_lookup(q->index[index], a, b) ?: &empty;
}

static void add(struct inquiry *q, enum index index, uint64_t a, uint64_t b, void *item)
{
	g_ptr_array_add(pair_list(q->index[index], a, b), item);
}

struct connection *datagram_target(const struct inquiry *q, const struct connection *sender,
				   const struct destination *destination)
{
	return connection_at(q->model, sender, destination->path,
			     VERBS(destination->first, post_send)->remote_qpn, destination->first);
}

bool got_no_datagram(const struct connection *receiver)
{
	const struct qp *qp = receiver->qp;

	return qp->type == IBV_QPT_UD && !qp->is_sampled && !receiver->received &&
	       !receiver->failed[RECV].completion && created_in_trace(&qp->object) &&
	       source_has_all(qp->object.source, EV(completion));
}

static void index_key(struct inquiry *q, struct grant *grant, int64_t key)
{
	const struct event *event = grant->begun ?: grant->ended;

	add(q, GRANTS_ON_DEVICE, key,
	    (uintptr_t)host_device_named(q->model, event->source->host, TEXT(event, dev)), grant);
	add(q, GRANTS_OF_PROCESS, key, grant->owner->process->index, grant);
}

static void index_memory(struct inquiry *q, struct memory *memory)
{
	struct object *object = &memory->object;

	for (const GList *item = memory->grants.tail; item; item = item->prev) {
		struct grant *grant = item->data;

		index_key(q, grant, grant->rkey);
		if (grant->lkey != grant->rkey && grant->lkey != RDMA_ABSENT)
			index_key(q, grant, grant->lkey);
	}
	/* A state dump lacks the key that a request gave to a type 2 window. */
	if (object->kind == OBJECT_MW && NUMBER(object->made, type) == IBV_MW_TYPE_2 &&
	    (!created_in_trace(object) || !source_has_all(object->source, EV(post_bind_mw))))
		add(q, WINDOWS_WITH_UNSEEN_KEYS, object->process->index, 0, object);
}

static int by_grant_time(const void *left, const void *right)
{
	int64_t a = grant_time(*(void *const *)left), b = grant_time(*(void *const *)right);

	return (a > b) - (a < b);
}

static void sort_grants(void *key, void *grants, void *unused)
{
	g_ptr_array_sort(grants, by_grant_time);
}

static void index_datagrams(struct inquiry *q, const struct connection *sender)
{
	GHashTableIter iterator;
	void *value;

	g_hash_table_iter_init(&iterator, sender->destinations);
	while (g_hash_table_iter_next(&iterator, NULL, &value)) {
		const struct destination *destination = value;
		struct connection *target = datagram_target(q, sender, destination);
		const struct event *largest = g_hash_table_lookup(q->largest_datagrams, target);

		if (target && NUMBER(destination->largest, length) > NUMBER(largest, length))
			g_hash_table_insert(q->largest_datagrams, target,
					    (void *)destination->largest);
	}
}

static void index_qp(struct inquiry *q, struct qp *qp)
{
	struct connection *c = qp->connection;
	uintptr_t device = (uintptr_t)host_device_of(q->model, c);
	size_t messages = GPOINTER_TO_SIZE(g_hash_table_lookup(q->srq_messages, qp->srq));

	add(q, QPS_WITH_NUMBER, qp->number, 0, c);
	add(q, QPS_OF_CQ, (uintptr_t)qp->cq[SEND], 0, qp);
	if (qp->cq[RECV] != qp->cq[SEND])
		add(q, QPS_OF_CQ, (uintptr_t)qp->cq[RECV], 0, qp);
	if (qp->srq && c->peer)
		g_hash_table_insert(q->srq_messages, qp->srq,
				    GSIZE_TO_POINTER(messages + c->peer->messages));
	if (c->destinations)
		index_datagrams(q, c);
	if (c->peer || c->acknowledged || c->received)
		return;
	add(q, UNMATCHED_OF_PROCESS, device, qp->object.process->index, c);
	if (c->ready)
		add(q, UNMATCHED_WITH_PSNS, device,
		    psn_pair(attributes(c)->sq_psn, attributes(c)->rq_psn), c);
	else
		add(q, UNREADY_OF_PROCESS, device, qp->object.process->index, c);
}

static void index_idle_receiver(struct inquiry *q, struct connection *c)
{
	if (!got_no_datagram(c) || !c->receives || g_hash_table_contains(q->largest_datagrams, c))
		return;
	add(q, IDLE_RECEIVERS_ON_DEVICE, (uintptr_t)host_device_of(q->model, c), 0, c);
	add(q, IDLE_RECEIVERS_WITH_NUMBER, c->qp->number, 0, c);
}

static void count_processes(struct inquiry *q)
{
	const struct process *first = NULL;

	for (guint i = 0; i < q->model->processes->len; i++) {
		const struct process *process = q->model->processes->pdata[i];

		if (process->pid == RDMA_ABSENT)
			continue;
		q->several_processes |= first != NULL;
		first = first ?: process;
		q->several_hosts |= first->host != process->host;
	}
}

struct inquiry *inquiry_new(struct model *model, const GPtrArray *recordings)
{
	struct inquiry *q = g_new(struct inquiry, 1);

	*q = (struct inquiry){
		.model = model,
		.recordings = recordings,
		.objects = model_objects(model),
		.largest_datagrams = g_hash_table_new(NULL, NULL),
		.srq_messages = g_hash_table_new(NULL, NULL),
		.all = g_ptr_array_new_with_free_func(finding_free),
		.findings = g_ptr_array_new(),
		.advice = g_ptr_array_new(),
		.notes = g_ptr_array_new(),
		.dead_ports = g_hash_table_new(NULL, NULL),
		.lossy_ports = g_hash_table_new(NULL, NULL),
		.by_culprit = g_hash_table_new(NULL, NULL),
		.refused_qps = g_hash_table_new(NULL, NULL),
		.cited = g_hash_table_new(NULL, NULL),
		.stuck = g_hash_table_new(NULL, NULL),
	};
	for (int index = 0; index < INDEXES; index++)
		q->index[index] = pair_lists_new();
	count_processes(q);
	for (guint i = 0; i < q->objects->len; i++) {
		struct object *object = q->objects->pdata[i];

		add(q, OBJECTS_OF_PROCESS, object->process->index, 0, object);
		add(q, OBJECTS_OF_KIND, object->source->host->index, object->kind, object);
		if (object->kind == OBJECT_MR || object->kind == OBJECT_MW)
			index_memory(q, AS(memory, object));
	}
	g_hash_table_foreach(q->index[GRANTS_ON_DEVICE], sort_grants, NULL);
	g_hash_table_foreach(q->index[GRANTS_OF_PROCESS], sort_grants, NULL);
	for (guint i = 0; i < model->qps->len; i++)
		index_qp(q, model->qps->pdata[i]);
	for (guint i = 0; i < model->qps->len; i++)
		index_idle_receiver(q, AS(qp, model->qps->pdata[i])->connection);
	return q;
}

void inquiry_free(struct inquiry *q)
{
	GPtrArray *arrays[] = { q->objects, q->all, q->findings, q->advice, q->notes };
	GHashTable *tables[] = { q->largest_datagrams, q->srq_messages, q->by_culprit,
				 q->refused_qps,       q->cited,	q->stuck,
				 q->dead_ports,	       q->lossy_ports };

	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
		g_ptr_array_unref(arrays[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		g_hash_table_unref(tables[i]);
	for (int index = 0; index < INDEXES; index++)
		g_hash_table_unref(q->index[index]);
	g_free(q->paces);
	g_free(q);
}
