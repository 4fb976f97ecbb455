// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* port-down. Only a port that a QP uses counts: every process hears of all its device's ports. */
#include "explain/checks.h"

static struct finding *down(const struct connection *user, const struct event *proof)
{
	return found(
		proof, "port {0} of {1}, which {2} uses, {3}",
		"Check the link, and on InfiniBand the subnet manager; `rdma link` shows each port's state.",
		INT(NUMBER(proof, port_num)), STR(user->qp->device), QP(user),
		PHRASE(event_is(proof, EV(async_error)) ?
			       "went down" :
			       "was not active when the device was opened"));
}

static const struct event *port_error(const struct inquiry *q, const struct connection *user)
{
	return device_port_error(object_device(q->model, &user->qp->object),
				 attributes(user)->port_num);
}

struct finding *port_is_down(struct trouble *t)
{
	const struct connection *ends[] = { t->sender, t->peer };

	for (size_t i = 0; i < G_N_ELEMENTS(ends) && ends[i]; i++) {
		const struct event *error = port_error(t->q, ends[i]),
				   *port = port_of(t->q, ends[i]);

		if (error)
			return down(ends[i], error);
		if (port && NUMBER(port, state) != IBV_PORT_ACTIVE && !ends[i]->acknowledged &&
		    !ends[i]->received)
			return down(ends[i], port);
	}
	return NULL;
}

struct finding *used_port_failed(struct trouble *t)
{
	const GPtrArray *objects = objects_of(t->q, t->object->process);

	for (guint i = 0; i < objects->len; i++) {
		const struct qp *qp = objects->pdata[i];
		struct finding *finding;

		if (qp->object.kind != OBJECT_QP || port_error(t->q, qp->connection) != t->event ||
		    !lived_through(qp->object.made, qp->object.freed, t->event))
			continue;
		finding = down(qp->connection, t->event);
		finding->symptom = t->event;
		finding->overcome = !was_fatal(t->q, t->event) && !qp->connection->awaited;
		return finding;
	}
	return NULL;
}
