// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* port-down, packet-loss. Only a port that a QP uses counts: every process hears of all its device's ports. */
#include "explain/checks.h"
#include "explain/counters.h"

#define LINK_FIX \
	"Check the link, and on InfiniBand the subnet manager; `rdma link` shows each port's state."

static struct finding *down(const struct connection *user, const struct event *proof,
			    const char *how)
{
	return found(proof, "port {0} of {1}, which {2} uses, {3}", LINK_FIX,
		     INT(NUMBER(proof, port_num)), STR(user->qp->device), QP(user), PHRASE(how));
}

static const struct event *port_error(const struct inquiry *q, const struct connection *user)
{
	return device_port_error(object_device(q->model, &user->qp->object),
				 attributes(user)->port_num);
}

/* Few programs ask for the port's events, but the recorder looks at it too. */
static struct finding *noted_as_down(const struct connection *user, const struct event *port)
{
	const struct noted_port *noted = noted_port(user);

	if (!port || (!ended_inactive(noted) && link_failures(noted) <= 0))
		return NULL;
	return down(user, port,
		    ended_inactive(noted) ? "was down when the recording ended" :
					    "lost its link during the recording");
}

/* A send that has gone unanswered for long, and that the port has tried again and again. */
static bool is_retried_in_vain(const struct send_trouble *t)
{
	const struct connection *sender = t->sender;
	int64_t waited = sender->awaited ? time_waited(t->q, sender, sender->awaited) : 0;

	/* A device may wait four times as long as it is asked to, and a busy host longer. */
	return waited >= LONG_WAIT && ack_timeout(sender) &&
	       source_has_all(sender->awaited->source, EV(completion)) &&
	       time_outs(noted_port(sender)) > MAX(waited / ack_timeout(sender) / 16, 3);
}

struct finding *port_is_down(struct send_trouble *t)
{
	const struct connection *ends[] = { t->sender, t->peer };

	if (!t->completion && !is_retried_in_vain(t) &&
	    !(ended_inactive(noted_port(t->sender)) && t->sender->awaited &&
	      time_waited(t->q, t->sender, t->sender->awaited) >= LONG_WAIT))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(ends) && ends[i]; i++) {
		const struct event *error = port_error(t->q, ends[i]),
				   *port = port_of(t->q, ends[i]);

		if (error)
			return down(ends[i], error, "went down");
		if (port && NUMBER(port, state) != IBV_PORT_ACTIVE && !ends[i]->acknowledged &&
		    !ends[i]->received)
			return down(ends[i], port, "was not active when the device was opened");
		if (ended_inactive(noted_port(ends[i])))
			return noted_as_down(ends[i], port);
	}
	return NULL;
}

/* The kernel takes away the addresses and routes of a port that is down. */
struct finding *path_port_is_down(struct event_trouble *t)
{
	const struct event *path = t->event;
	int64_t number = NUMBER(path, ah_port_num);
	const struct event *port = device_port(device_of(t->q, path), number, RDMA_ABSENT);
	bool was_down = port && NUMBER(port, state) != IBV_PORT_ACTIVE;

	if (NUMBER(path, is_global) != 1 || (NUMBER(path, error) == EINVAL && *TEXT(path, sgid)) ||
	    (!was_down && !ended_inactive(port_in_notes(path->source, TEXT(path, dev), number))))
		return NULL;
	return cite(found(path, "{0}, and port {1} of {2} was not active when {3}", LINK_FIX,
			  FAILURE(path), INT(number), STR(TEXT(path, dev)),
			  PHRASE(was_down ? "the device was opened" : "the recording ended")),
		    port);
}

/* rxe fails a send at once if it finds no route. */
struct finding *sent_on_dead_port(struct send_trouble *t)
{
	if (status_of(t->completion) != IBV_WC_LOC_QP_OP_ERR ||
	    !ended_inactive(noted_port(t->sender)))
		return NULL;
	return noted_as_down(t->sender, port_of(t->q, t->sender));
}

/* Whether the network must have lost the packets. Earlier checks found that the two ends agree. */
static bool is_lost_between(const struct send_trouble *t)
{
	const struct connection *sender = t->sender, *peer = sender->peer;

	return peer && peer->ready && sender->qp->type == IBV_QPT_RC &&
	       host_device_of(t->q->model, sender) != host_device_of(t->q->model, peer) &&
	       !peer->qp->object.error && source_has_all(peer->qp->object.source, EV(modify_qp)) &&
	       (!peer->first_flush || has_error(peer)) && peer_lived_on(t) &&
	       (t->completion || is_retried_in_vain(t));
}

struct finding *link_flapped(struct send_trouble *t)
{
	if (!is_lost_between(t))
		return NULL;
	return noted_as_down(t->sender, port_of(t->q, t->sender)) ?:
		       noted_as_down(t->peer, port_of(t->q, t->peer));
}

struct finding *packets_are_lost(struct send_trouble *t)
{
	const struct connection *sender = t->sender;
	int64_t retries = time_outs(noted_port(sender));

	if (!is_lost_between(t))
		return NULL;
	g_ptr_array_add(t->q->lossy, t->sender);
	return cite(
		found(t->completion ?: sender->awaited,
		      "{0} gets no answer from {1}, though that is alive and the two agree: packets are lost between {2} and {3}[, and the port timed out {4}]",
		      "Look between the hosts: cables, the switches' drop counters and flow control, firewalls (RoCE v2 is UDP port 4791), and `ip neigh`.",
		      QP(sender), QP(sender->peer), STR(path_destination(sender->peer->attributes)),
		      STR(path_destination(sender->attributes)),
		      COUNT(retries > 0 ? retries : RDMA_ABSENT, "time")),
		sender->ready, sender->peer->ready);
}

/* Whether every lossy connection has an end on this device, and their other ends differ. */
static bool is_common_end(const struct inquiry *q, const struct host_device *device)
{
	g_autoptr(GHashTable) others = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < q->lossy->len; i++) {
		const struct connection *c = q->lossy->pdata[i];
		struct host_device *from = host_device_of(q->model, c),
				   *to = host_device_of(q->model, c->peer);

		if (from != device && to != device)
			return false;
		g_hash_table_add(others, from == device ? to : from);
	}
	return g_hash_table_size(others) > 1;
}

struct finding *losses_share_a_device(struct process_trouble *t)
{
	const struct connection *first = t->q->lossy->len ? t->q->lossy->pdata[0] : NULL;

	for (int i = 0; first && t->process == owner_of(first) && i < 2; i++) {
		const struct host_device *device =
			host_device_of(t->q->model, i ? first->peer : first);

		if (device && is_common_end(t->q, device))
			return found(
				NULL,
				"all {0} that lose packets have one end at {1} on {2}: look there first",
				NULL, COUNT(t->q->lossy->len, "connection"), STR(device->device),
				STR(device->host->name));
	}
	return NULL;
}

struct finding *used_port_failed(struct event_trouble *t)
{
	const GPtrArray *objects = objects_of(t->q, t->process);

	for (guint i = 0; i < objects->len; i++) {
		const struct qp *qp = objects->pdata[i];
		struct finding *finding;

		if (qp->object.kind != OBJECT_QP || port_error(t->q, qp->connection) != t->event ||
		    !lived_through(qp->object.made, qp->object.freed, t->event))
			continue;
		finding = down(qp->connection, t->event, "went down");
		finding->symptom = t->event;
		finding->overcome = !was_fatal(t->q, t->event) && !qp->connection->awaited;
		return finding;
	}
	return NULL;
}
