// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Time that is lost with no error: registration-churn, retries. */
#include "explain/checks.h"
#include "explain/counters.h"

/* A program that fills a cache or a pool as it starts registers a few, and keeps them. */
#define LEAST_CHURN 100

static int64_t percent(double part, double whole)
{
	return (int64_t)CLAMP(100 * part / MAX(whole, 1), 0, 100);
}

struct finding *registers_too_often(struct process_trouble *t)
{
	const struct process *process = t->process;
	const struct registrations *r = &process->among_sends;
	int64_t span = process->last_send - process->first_send,
		share = percent((double)r->ns, (double)span);

	if (r->made < LEAST_CHURN || r->freed < r->made / 2 || share < 20)
		return NULL;
	return found(
		process->late_registration,
		"the process made {0} between its sends, and freed {1}: that took {2}, or {3}% of the {4} in which it sent",
		"Register buffers once and use them again, or turn on the library's registration cache.",
		COUNT(r->made, "registration"), INT(r->freed), DURATION(r->ns), INT(share),
		DURATION(span));
}

/* The reliable connection on the port whose sends took longest, or NULL. */
static const struct connection *slowest_on_port(const struct port_trouble *t)
{
	const GPtrArray *qps =
		indexed(t->q, QPS_ON_DEVICE, (uintptr_t)g_intern_string(t->notes->host),
			(uintptr_t)g_intern_string(t->port->device));
	int number = (int)t->port->port;
	const struct qp *slowest = NULL;

	for (guint i = 0; i < qps->len; i++) {
		const struct qp *qp = qps->pdata[i];

		/* The counters are those of one attempt. */
		if (notes_or_empty(qp->object.source->notes)->run != t->notes->run &&
		    t->q->model->has_restarts)
			continue;
		/* Retries that end in a failure are reported with that failure. */
		if (has_error(qp->connection) || g_hash_table_contains(t->q->stuck, qp->connection))
			return NULL;
		if (qp->type == IBV_QPT_RC && attributes(qp->connection)->port_num == number &&
		    qp->queue[SEND].waits.longest &&
		    (!slowest ||
		     qp->queue[SEND].waits.longest > slowest->queue[SEND].waits.longest))
			slowest = qp;
	}
	return slowest ? slowest->connection : NULL;
}

/* The counter is the whole port's, so the QP's own completions must be slow too. */
static struct finding *waits(struct port_trouble *t, const struct connection *c, uint64_t retries,
			     int64_t each, const char *why, const char *fix)
{
	const struct queue *queue = &c->qp->queue[SEND];
	const struct process *process = c->qp->object.process;
	double span = (double)(process->last_traffic - process->first_send);
	double lost = MIN(MIN((double)retries * (double)each, queue->waits.total), span);

	if (each <= 0 || queue->waits.longest < each || lost < SHORT_WAIT ||
	    percent(lost, span) < 10)
		return NULL;
	return cite(
		found(c->sending ?: c->first_send,
		      "the port of {0} sent again {1} because {2}. At {3} each that is about {4}, or {5}% of the time in which the process sent",
		      fix, QP(c), COUNT(retries, "time"), PHRASE(why), DURATION(each),
		      DURATION((int64_t)MIN(lost, 0x1p62)), INT(percent(lost, span))),
		c->peer ? c->peer->ready : NULL);
}

/* From 10 us, each second code doubles the wait. 0 stands for the longest. */
static int64_t rnr_wait(int32_t code)
{
	if (code < 0 || code > 31)
		return 0;
	code = code ?: 32;
	return code == 1 ? 10000 : (code % 2 ? INT64_C(15000) : INT64_C(10000)) << code / 2;
}

struct finding *waits_for_receives(struct port_trouble *t)
{
	uint64_t retries = MAX(rnr_retries(t->port), 0);
	const struct connection *c = retries ? slowest_on_port(t) : NULL;

	if (!c)
		return NULL;
	/* The two ends of most programs are alike. */
	return waits(
		t, c, retries, rnr_wait(attributes(c->peer ?: c)->min_rnr_timer),
		"the peer had no receive posted",
		"Have the peer post more receives, and earlier. A smaller min_rnr_timer there shortens each wait.");
}

struct finding *waits_for_time_outs(struct port_trouble *t)
{
	uint64_t retries = MAX(time_outs(t->port), 0);
	const struct connection *c = retries ? slowest_on_port(t) : NULL;

	if (!c)
		return NULL;
	return waits(
		t, c, retries, ack_timeout(c), "no answer came in time",
		"Packets are lost, or the peer reaches RTR late: look at the ports' counters in `rdma-trace "
		"report`, and at the switches' flow control.");
}
