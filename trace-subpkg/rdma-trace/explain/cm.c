// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Connection management: cm-rejected, and gid-unreachable for an address with no route. */
#include <string.h>

#include <rdma/rdma_cma.h>

#include "families.h"

/* The reasons of the InfiniBand CM. */
#define NO_LISTENER 8
#define STALE_CONNECTION 10
#define BAD_MTU 26
#define BY_THE_PROGRAM 28

#define ROUTE_FIX                                                                         \
	"Check the address, and that `ping` reaches it through an interface that has an " \
	"RDMA device (`rdma link`)."

static const char *port_of(const char *address)
{
	return strrchr(address, ':') ?: "";
}

/* The listener's call that answered this request. */
static const struct event *find_reject(struct inquiry *q, const struct event *error)
{
	for (guint i = 0; i < q->model->rejects->len; i++) {
		const struct event *reject = q->model->rejects->pdata[i];

		if (!strcmp(TEXT(reject, dst_addr), TEXT(error, src_addr)) &&
		    !strcmp(port_of(TEXT(reject, src_addr)), port_of(TEXT(error, dst_addr))))
			return reject;
	}
	return NULL;
}

static void rejected(struct inquiry *q, const struct event *error)
{
	const struct rdma_core_cm_get_cm_event *e = RECORD(error, cm_get_cm_event);
	const struct event *reject = find_reject(q, error);
	const char *why = "by the peer's connection manager";
	const char *fix =
		"Look up the reason in the InfiniBand CM's list, and compare the two ends' connection parameters.";
	struct finding *finding;

	if (e->status == NO_LISTENER || e->status == -ECONNREFUSED) {
		why = "because nothing listens on that port";
		fix = "Start the server first, and check its address, port and port space against the client's.";
	} else if (reject) {
		why = say(q, "by %s, which called rdma_reject",
			  process_name(q, event_process(q->model, reject)));
		fix = "Find out why the listener turns the request down; the private data may say.";
	} else if (e->status == BY_THE_PROGRAM) {
		why = "by the program there, which called rdma_reject, or closed the id without accepting";
		fix = "Find out why the listener turns the request down, by recording it too.";
	} else if (e->status == STALE_CONNECTION) {
		why = "because the peer still has a connection with that QP number";
		fix = "Connect again, with a new QP.";
	} else if (e->status == BAD_MTU) {
		why = "because the peer cannot carry the path's MTU";
		fix = "Give the two ends' interfaces the same MTU.";
	}
	finding = add_finding(q, CM_REJECTED, error,
			      say(q, "the connection to %s was rejected %s (reason %d%s)",
				  e->dst_addr, why, e->status,
				  e->reject_reason > 0 ?
					  say(q, ", %s", label_of(q, error, "reject_reason")) :
					  ""),
			      fix);
	finding->symptom = label_of(q, error, "event");
	if (reject)
		g_hash_table_insert(q->by_culprit, (void *)reject, cite(finding, reject));
}

void judge_cm_error(struct inquiry *q, const struct event *error)
{
	const struct rdma_core_cm_get_cm_event *e = RECORD(error, cm_get_cm_event);
	const struct process *process = event_process(q->model, error);
	bool resolving =
		e->event == RDMA_CM_EVENT_ADDR_ERROR || e->event == RDMA_CM_EVENT_ROUTE_ERROR;
	const struct event *success = cm_success(
		q->model, process,
		resolving ? RDMA_CM_EVENT_ROUTE_RESOLVED : RDMA_CM_EVENT_ESTABLISHED, e->dst_addr);
	const char *name = label_of(q, error, "event");
	const char *reason =
		e->status < 0 && e->status > -4096 ? say(q, " (%s)", g_strerror(-e->status)) : "";

	/* Clients try until their server is up. */
	if (known_before(error, success) && e->status != BY_THE_PROGRAM)
		add_note(q, say(q, "%s got %s for %s, and a later try succeeded",
				process_name(q, process), name, e->dst_addr));
	else if (e->event == RDMA_CM_EVENT_REJECTED)
		rejected(q, error);
	else if (resolving || e->event == RDMA_CM_EVENT_UNREACHABLE)
		add_finding(q, GID_UNREACHABLE, error,
			    say(q,
				resolving ? "no RDMA device has a route to %s%s" :
					    "the connection request to %s got no answer%s",
				e->dst_addr, reason),
			    ROUTE_FIX)
			->symptom = name;
	else
		unexplained_call(q, error, say(q, "%s%s", name, reason));
}

struct finding *check_cm_call(struct inquiry *q, const struct event *failed)
{
	int error = NUMBER(failed, error);

	/* Without an event channel, the call itself reports a rejection. */
	if (event_is(failed, EV_CM(connect_failed)) && error == ECONNREFUSED &&
	    was_fatal(q, failed) &&
	    !process_failures(event_process(q->model, failed), EV_CM(cm_error)))
		return add_finding(
			q, CM_REJECTED, failed,
			say(q, "the connection to %s was rejected", TEXT(failed, dst_addr)),
			"Check that the server listens there; if it does, record it too.");
	if (!was_fatal(q, failed) || !event_is(failed, EV_CM(resolve_addr_failed)) ||
	    (error != ENODEV && error != ENETUNREACH && error != EHOSTUNREACH))
		return NULL;
	return add_finding(q, GID_UNREACHABLE, failed,
			   say(q, "no RDMA device has a route to %s", TEXT(failed, dst_addr)),
			   ROUTE_FIX);
}

/* Those whose other end was not traced. */
void judge_rejects(struct inquiry *q)
{
	for (guint i = 0; i < q->model->rejects->len; i++) {
		const struct event *reject = q->model->rejects->pdata[i];

		if (!g_hash_table_contains(q->by_culprit, reject))
			add_finding(
				q, CM_REJECTED, reject,
				say(q,
				    "the listener at %s called rdma_reject on the request from %s",
				    TEXT(reject, src_addr), TEXT(reject, dst_addr)),
				"Find out why the program turns the request down: the trace shows only that it did.");
	}
}
