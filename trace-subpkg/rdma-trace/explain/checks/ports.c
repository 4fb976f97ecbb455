// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* port-down. Only a port that a QP uses counts: every process hears of all its device's ports. */
#include "explain/checks.h"
#include "explain/endings.h"
#include "model/counters.h"

#define LINK_FIX \
	"Check the link, and on InfiniBand the subnet manager; `rdma link` shows each port's state."

/* A port has one finding, however many ranks use it. */
static struct finding *down(struct inquiry *q, const struct connection *user,
			    const struct event *proof, const char *how)
{
	struct finding *finding =
		user->port ? g_hash_table_lookup(q->dead_ports, user->port) : NULL;

	if (finding && finding->rank != RANK_NOTE) {
		finding_add_affected(finding, owner_of(user));
		return cite(finding, proof);
	}
	finding = g_hash_table_lookup(q->by_culprit, proof);
	if (finding && finding->cause == PORT_DOWN)
		return finding;
	finding = found(proof, "port {0} of {1}, which {2} uses, {3}", LINK_FIX,
			INT(NUMBER(proof, port_num)), STR(user->qp->device), QP(user), PHRASE(how));
	finding->is_located = true;
	g_hash_table_insert(q->dead_ports, (void *)user->port, finding);
	return finding;
}

static const struct event *port_error(const struct inquiry *q, const struct connection *user)
{
	return device_port_error(object_device(q->model, &user->qp->object),
				 attributes(user)->port_num);
}

/* Few programs ask for the port's events, but the recorder and a dump look at it too. */
static struct finding *noted_as_down(struct inquiry *q, const struct connection *user)
{
	const struct noted_port *noted = noted_port(user);
	const struct event *port = port_of(q, user);

	if (!port || (!ended_inactive(noted) && port_count(noted, COUNTER_LINK_DOWN) <= 0))
		return NULL;
	if (owner_of(user)->dump)
		return down(q, user, port,
			    ended_inactive(noted) ? "is down" : "lost its link during the dump");
	return down(q, user, port,
		    ended_inactive(noted) ? "was down when the recording ended" :
					    "lost its link during the recording");
}

struct finding *port_is_down(struct send_trouble *t)
{
	const struct connection *ends[] = { t->sender, t->peer };
	bool is_inactive = ended_inactive(noted_port(t->sender)) ||
			   (t->peer && ended_inactive(noted_port(t->peer)));

	if (!t->completion && !is_retried_in_vain(t) &&
	    !(is_inactive && (t->trigger == ON_STUCK || silence_of(t).waited >= LONG_WAIT)))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(ends) && ends[i]; i++) {
		const struct event *error = port_error(t->q, ends[i]),
				   *port = port_of(t->q, ends[i]);
		struct finding *finding = NULL;

		if (error)
			finding = down(t->q, ends[i], error, "went down");
		else if (port && NUMBER(port, state) != IBV_PORT_ACTIVE &&
			 !owner_of(ends[i])->dump && !ends[i]->acknowledged && !ends[i]->received)
			finding = down(t->q, ends[i], port,
				       "was not active when the device was opened");
		else if (ended_inactive(noted_port(ends[i])))
			finding = noted_as_down(t->q, ends[i]);
		if (finding && owner_of(t->sender) != event_process(t->q->model, finding->culprit))
			finding_add_affected(finding, owner_of(t->sender));
		if (finding)
			return finding;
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
	return noted_as_down(t->q, t->sender);
}

struct finding *link_flapped(struct send_trouble *t)
{
	if (!is_lost_between(t))
		return NULL;
	return noted_as_down(t->q, t->sender) ?: noted_as_down(t->q, t->sender->peer);
}

/* A process that moves may have failed over to another port. */
struct finding *rests_on_dead_port(struct send_trouble *t)
{
	struct finding *finding =
		ended_inactive(noted_port(t->sender)) ? noted_as_down(t->q, t->sender) : NULL;

	if (finding && !finding->filed)
		finding->overcome = !stands_still(owner_of(t->sender));
	return finding;
}

struct finding *port_came_back(struct event_trouble *t)
{
	const struct device *device =
		model_object(t->q->model, NUMBER(t->event, context), OBJECT_DEVICE);
	const GPtrArray *objects = objects_of(t->q, t->process);
	const struct connection *user = NULL;

	if (!port_is_back(device, t->event))
		return NULL;
	for (guint i = 0; i < objects->len; i++) {
		const struct connection *c = connection_of(objects->pdata[i]);

		if (!c || port_error(t->q, c) != t->event ||
		    !lived_through(c->qp->object.made, c->qp->object.freed, t->event))
			continue;
		if (t->process->lifetime.exit_status && (c->awaited || has_error(c)))
			return NULL;
		user = c;
	}
	if (!user)
		return NULL;
	return found(t->event, "port {0} of {1}, which {2} uses, went down and came back", NULL,
		     INT(NUMBER(t->event, port_num)), STR(user->qp->device), QP(user));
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
		finding = down(t->q, qp->connection, t->event, "went down");
		if (finding->filed)
			return finding;
		finding->symptom = t->event;
		finding->overcome = !was_fatal(t->q, t->event) && !qp->connection->awaited;
		return finding;
	}
	return NULL;
}
