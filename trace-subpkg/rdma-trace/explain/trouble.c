// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Questions that several families of checks ask. */
#include "model/lifetime.h"
#include "model/offsets.h"
#include "model/on_demand.h"
#include "trouble.h"

bool was_fatal(const struct inquiry *q, const struct event *event)
{
	return event_process(q->model, event)->last_progress <= event->time &&
	       event->source->recorded[EV(create_qp)];
}

const struct device *device_of(const struct inquiry *q, const struct event *event)
{
	const struct object *subject = event_subject(q->model, event);
	const GPtrArray *objects;

	if (subject)
		return object_device(q->model, subject);
	/* librdmacm's events have only the name. */
	objects = objects_of(q, event_process(q->model, event));
	for (guint i = 0; *TEXT(event, dev) && i < objects->len; i++) {
		const struct object *object = objects->pdata[i];

		if (object->kind == OBJECT_DEVICE &&
		    g_str_equal(TEXT(object->made, dev), TEXT(event, dev)))
			return AS(device, object);
	}
	return NULL;
}

const struct event *limits_of(const struct inquiry *q, const struct event *event)
{
	const struct device *device = device_of(q, event);

	return device ? device->object.made : NULL;
}

bool is_iwarp(const struct event *opening)
{
	/* Older traces lack the field. */
	return NUMBER(opening, iwarp) == 1 || provider_of(opening)->is_iwarp;
}

bool uses_iwarp(const struct inquiry *q, const struct connection *connection)
{
	return is_iwarp(device_opening(q->model, &connection->qp->object));
}

const struct peer_status *peer_status_of(const struct connection *sender,
					 const struct event *completion)
{
	return provider_peer_status(sender->qp->provider, NUMBER(completion, status),
				    NUMBER(completion, vendor_err));
}

struct finding *blame(struct wait_node *graph, const struct process *root, struct finding *finding,
		      GPtrArray *victims)
{
	wait_blame(graph, root, victims);
	for (guint i = 0; i < victims->len; i++)
		finding_add_affected(finding, victims->pdata[i]);
	return finding;
}

static bool is_network_fault(const struct finding *finding)
{
	return finding->rank < RANK_ADVICE && !finding->is_silent &&
	       (finding->cause == PORT_DOWN || finding->cause == PACKET_LOSS ||
		finding->cause == MTU_MISMATCH || finding->cause == GID_UNREACHABLE);
}

void blame_network(struct inquiry *q, struct wait_node *graph, victim_test *test,
		   const void *context)
{
	g_autoptr(GHashTable) jobs = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < q->all->len; i++) {
		struct finding *finding = q->all->pdata[i];
		struct job *job = finding->process ? finding->process->job : NULL;

		if (!job || !is_network_fault(finding) || !g_hash_table_add(jobs, job))
			continue;
		for (guint j = 0; j < job->processes->len; j++) {
			struct process *rank = job->processes->pdata[j];

			if (graph[rank->index].root ||
			    !(test ? test(context, rank, NULL) : stands_still(rank)))
				continue;
			graph[rank->index].root = finding->process;
			finding_add_affected(finding, rank);
		}
	}
}

const struct event *event_at(union event_buffer *room, struct source *source, int64_t time)
{
	event_init(&room->event, EV(untraced));
	room->event.source = source;
	room->event.time = time;
	return &room->event;
}

const struct event *port_of(const struct inquiry *q, const struct connection *connection)
{
	return device_port(object_device(q->model, &connection->qp->object),
			   attributes(connection)->port_num, RDMA_ABSENT);
}

const struct event *end_of(const struct inquiry *q, const struct connection *connection)
{
	return connection->ended ?: object_end(q->model, &connection->qp->object);
}

int64_t time_waited(const struct inquiry *q, const struct connection *connection,
		    const struct event *post)
{
	const struct event *end = end_of(q, connection);

	return (end ? event_begun(end) : post->source->end) - post->time;
}

struct silence silence_of(const struct send_trouble *t)
{
	const struct connection *c = t->sender, *peer = c->peer;

	if (t->trigger == ON_STUCK)
		return (struct silence){ c->qp->object.queues,
					 NUMBER(owner_of(c)->dump->event, pause_ns), true };
	if (c->awaited)
		return (struct silence){ c->awaited, time_waited(t->q, c, c->awaited), true };
	if (t->trigger != ON_STALL || !peer)
		return (struct silence){};
	if (messages_match(c) && c->messages > MAX(peer->received, c->delivered))
		return (struct silence){ c->last_message, time_waited(t->q, c, c->last_message) };
	/* The peer has not answered a clear-to-send. */
	if (receives_on_demand(c) && c->receives > peer->messages && !end_of(t->q, c))
		return (struct silence){ t->suspects[t->count - 1].post,
					 final_silence(owner_of(c)) };
	return (struct silence){};
}

int64_t largest_suspect(const struct send_trouble *t)
{
	int64_t most =
		t->trigger == ON_STUCK ? NUMBER(t->sender->qp->object.queues, length) : RDMA_ABSENT;

	for (unsigned int i = 0; i < t->count; i++)
		most = MAX(most, t->suspects[i].length);
	return most;
}

int64_t posted_at(const struct send_trouble *t)
{
	int64_t tries = MAX(attributes(t->sender)->retry_cnt, 0) + 1;

	if (!event_is(t->completion, EV(direct_error)))
		return t->count ? t->suspects->post->time : RDMA_ABSENT;
	return MAX(t->completion->time - (status_of(t->completion) == IBV_WC_RETRY_EXC_ERR) *
						 MIN(tries, 8) * ack_timeout(t->sender),
		   0);
}

bool peer_lived_on(const struct send_trouble *t)
{
	const struct connection *sender = t->sender, *peer = sender->peer;
	struct silence silence = silence_of(t);
	int64_t post = t->completion ? posted_at(t) : RDMA_ABSENT;
	const struct event *end = peer ? end_of(t->q, peer) : NULL;
	union event_buffer room;
	int64_t waited, alive;

	if (post < 0 && silence.event)
		post = silence.event->time;
	if (!peer || post < 0 || !owner_of(peer)->noted)
		return false;
	if (owner_of(sender)->dump)
		return owner_of(peer)->dump &&
		       (has_timed_out(peer) || (!peer->ended && !kernel_error(peer->qp) &&
						!is_core(owner_of(peer)->dump)));
	waited = t->completion ? t->completion->time - post : silence.waited;
	alive = last_alive(owner_of(peer));
	/* A recorder sees a process's end late. */
	if (owner_of(peer)->lifetime.ended)
		alive = MAX(alive - LIFETIME_DELAY, owner_of(peer)->last_seen);
	return earliest_time(t->q, sender, peer,
			     end ?: event_at(&room, peer->qp->object.source, alive)) >
	       post + waited / 2;
}

static const struct request *find_nth(const GArray *requests, enum direction direction,
				      uint64_t ordinal)
{
	for (guint i = 0; requests && i < requests->len; i++) {
		const struct request *request = &g_array_index(requests, struct request, i);

		if (request->ordinal == ordinal &&
		    (direction == RECV || takes_a_receive(request->opcode)))
			return request;
	}
	return NULL;
}

const struct request *nth_request(const struct connection *connection, enum direction direction,
				  uint64_t ordinal)
{
	const struct qp *qp = connection->qp;

	if (!qp->queue[direction].from_start || qp->is_sampled ||
	    !source_has_all(qp->object.source, direction == SEND ? EV(post_send) : EV(post_recv)))
		return NULL;
	return find_nth(connection->failed[direction].suspects, direction, ordinal) ?:
		       find_nth(connection->unfinished[direction], direction, ordinal);
}

bool lived_through(const struct event *begun, const struct event *ended, const struct event *when)
{
	return begun && (begun->type->is_live || known_before(begun, when)) &&
	       !known_before(ended, when);
}

/* A parent domain counts as the one that it stands for. */
static int64_t base_pd(const struct model *model, int64_t id)
{
	const struct object *pd = model_object(model, id, OBJECT_PD);
	int64_t base = pd ? NUMBER(pd->made, base_pd) : RDMA_ABSENT;

	return base > 0 ? base : id;
}

bool pds_differ(const struct inquiry *q, int64_t a, int64_t b)
{
	a = base_pd(q->model, a);
	b = base_pd(q->model, b);
	/* An imported domain has an id of its own in each process. */
	return a > 0 && b > 0 && a != b && !is_imported(model_object(q->model, a, OBJECT_PD)) &&
	       !is_imported(model_object(q->model, b, OBJECT_PD));
}

bool has_unfinished_sends(const struct inquiry *q, const struct process *process)
{
	const GPtrArray *objects = objects_of(q, process);

	for (guint i = 0; i < objects->len; i++)
		if (connection_of(objects->pdata[i]) &&
		    stuck_sends(connection_of(objects->pdata[i])))
			return true;
	return false;
}
