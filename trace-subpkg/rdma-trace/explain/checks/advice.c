// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Time that is lost with no error: registration-churn, small-requests, retries. */
#include <math.h>

#include "explain/checks.h"
#include "explain/locate.h"

/* A program that fills a cache or a pool as it starts registers a few, and keeps them. */
#define LEAST_CHURN 100
/* Less than these costs nothing that is worth a change. */
#define LEAST_PIECES 1000
#define LEAST_TIME_IN_PIECES (10 * MILLISECOND)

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

struct finding *sends_small_pieces(struct process_trouble *t)
{
	const GPtrArray *objects = objects_of(t->q, t->process);
	int64_t span = t->process->last_send - t->process->first_send;
	const struct pieces *worst = NULL;
	struct piece_figures all = {};

	for (guint i = 0; i < objects->len; i++) {
		const struct connection *c = connection_of(objects->pdata[i]);

		for (; c; c = c->previous) {
			const struct piece_figures *own = &c->pieces.long_runs;

			all.runs += own->runs;
			all.count += own->count;
			all.bytes += own->bytes;
			all.ns += own->ns;
			if (own->runs && (!worst || own->count > worst->long_runs.count))
				worst = &c->pieces;
		}
	}
	/* QPs work at the same time. */
	all.ns = MIN(all.ns, span);
	if (!worst || all.count < LEAST_PIECES || all.ns < LEAST_TIME_IN_PIECES ||
	    percent((double)all.ns, (double)span) < 20)
		return NULL;
	return found(
		worst->example,
		"the process moved {0} in {1} of {2} on average, each next to the last at both ends: that took {3}, or {4}% of the time in which it sent, at {5} a second. {6} would have done",
		"Merge adjacent pieces into one request before posting them.", BYTES(all.bytes),
		COUNT(all.count,
		      NUMBER(worst->example, opcode) == IBV_WR_RDMA_READ ? "read" : "write"),
		BYTES(all.bytes / all.count), DURATION(all.ns),
		INT(percent((double)all.ns, (double)span)),
		BYTES((int64_t)((double)all.bytes * SECOND / (double)all.ns)),
		COUNT(all.runs, "request"));
}

/* How long a QP's sends waited for their completions, and how long it was in use. */
struct waiting {
	double total, longest, span;
};

/* A dump does not time sends, so any QP that sent during its pause may have waited all of it. */
static struct waiting waiting_of(const struct connection *c)
{
	const struct process *process = owner_of(c);
	const struct event *queues = c->qp->object.queues;

	if (!process->dump)
		return (struct waiting){ c->qp->queue[SEND].waits.total,
					 (double)c->qp->queue[SEND].waits.longest,
					 (double)(process->last_traffic - process->first_send) };
	if (NUMBER(queues, sends_moved) <= 0 || time_outs(noted_port(c)) < LEAST_RETRIES)
		return (struct waiting){};
	return (struct waiting){ INFINITY, INFINITY,
				 (double)NUMBER(process->dump->event, pause_ns) };
}

static bool is_worse(const struct connection *a, const struct connection *b, bool for_losses)
{
	const struct fabric_port *one = a->peer ? a->peer->port : NULL,
				 *other = b->peer ? b->peer->port : NULL;

	/* No packet is lost within a port. The peer that loses them counts signs of that too. */
	if (for_losses && (one == a->port) != (other == b->port))
		return other == b->port;
	if (for_losses && port_losses(one) != port_losses(other))
		return port_losses(one) > port_losses(other);
	return waiting_of(a).longest > waiting_of(b).longest;
}

/* The reliable connection on the port that suffers most from its retries, or NULL. */
static const struct connection *slowest_on_port(const struct port_trouble *t, bool for_losses)
{
	const struct connection *slowest = NULL;

	for (guint i = 0; i < t->port->connections->len; i++) {
		const struct connection *c = t->port->connections->pdata[i];

		/* Retries that end in a failure are reported with that failure. */
		if (has_error(c) || g_hash_table_contains(t->q->stuck, c) ||
		    (c->peer && g_hash_table_contains(t->q->stuck, c->peer)) ||
		    (c->peer && g_hash_table_contains(t->q->dead_ports, c->peer->port)))
			return NULL;
		if (c->qp->type == IBV_QPT_RC && c == c->qp->connection &&
		    waiting_of(c).longest >= (double)(for_losses ? MAX(ack_timeout(c), 1) : 1) &&
		    (!slowest || is_worse(c, slowest, for_losses)))
			slowest = c;
	}
	return slowest;
}

/* The counter is the whole port's, so the QP's own completions must be slow too. */
static struct finding *waits(struct port_trouble *t, const struct connection *c, uint64_t retries,
			     int64_t each, const char *why, const char *fix)
{
	struct waiting own = waiting_of(c);
	double lost = MIN(MIN((double)retries * (double)each, own.total), own.span);
	int64_t share = percent(lost, own.span);

	if (each <= 0 || own.longest < (double)each || lost < SHORT_WAIT || share < 10)
		return NULL;
	return cite(
		found(c->sending	    ?:
			      c->first_send ?:
					      c->ready,
		      "{0} sent again {1} because {2}. At {3} each that is up to {4}, or {5}% of the time in which {6} was in use[. Packets are lost {8}][. Besides, {9}]",
		      fix, STR(port_in_words(t->port)), COUNT(retries, "time"), PHRASE(why),
		      DURATION(each), DURATION((int64_t)MIN(lost, 0x1p62)), INT(share),
		      QP(c), [FACT_OF_PLACE] = STR(NULL), STR(NULL)),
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
	uint64_t retries = MAX(t->port->counts[COUNTER_RNR], 0);
	const struct connection *c = retries ? slowest_on_port(t, false) : NULL;

	if (!c || owner_of(c)->dump)
		return NULL;
	/* The two ends of most programs are alike. */
	return waits(
		t, c, retries, rnr_wait(attributes(c->peer ?: c)->min_rnr_timer),
		"the peer had no receive posted",
		"Have the peer post more receives, and earlier. A smaller min_rnr_timer there shortens each wait.");
}

struct finding *waits_for_time_outs(struct port_trouble *t)
{
	uint64_t retries = MAX(t->port->counts[COUNTER_TIME_OUTS], 0);
	const struct connection *c = retries ? slowest_on_port(t, true) : NULL;
	struct finding *finding;

	if (!c)
		return NULL;
	finding = waits(
		t, c, retries, ack_timeout(c), "no answer came in time",
		"Packets are lost, or the peer reaches RTR late: look at the port's cable and its switch's "
		"drop counters and flow control. `rdma-trace report` has each port's counters.");
	/* In a dump, only the peer's counters show that the losses are on this connection. */
	if (finding && c->peer && c->peer->port != c->port &&
	    (!owner_of(c)->dump || port_losses(c->peer->port))) {
		finding->loss.sender = c;
		g_hash_table_add(t->q->lossy_ports, (void *)t->port);
	}
	return finding;
}
