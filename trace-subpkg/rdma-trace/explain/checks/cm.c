// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Connection management: cm-rejected, address-in-use, and gid-unreachable for an address with no route. */
#include <rdma/rdma_cma.h>

#include "explain/checks.h"
#include "model/cm.h"
#include "model/listeners.h"
#include "model/processes.h"

/* The reasons of the InfiniBand CM. */
#define NO_LISTENER 8
#define STALE_CONNECTION 10
#define BAD_MTU 26
#define BY_THE_PROGRAM 28
/* A rejected datagram id gets RDMA_CM_EVENT_UNREACHABLE, with one of these statuses. */
#define SIDR_NO_LISTENER 1
#define SIDR_REJECTED 2

#define LISTENER_FIX \
	"Start the server first, and check its address, port and port space against the client's."

/* The first row that matches the event and its status applies. The last takes all other rejections. */
static const struct reason {
	int32_t event, status;
	const char *why, *fix;
} reasons[] = {
	{ RDMA_CM_EVENT_REJECTED, NO_LISTENER, "because nothing listens on that port",
	  LISTENER_FIX },
	{ RDMA_CM_EVENT_UNREACHABLE, SIDR_NO_LISTENER, "because nothing listens on that port",
	  LISTENER_FIX },
	/* iWARP gives the same status for a rejection as for a port without a listener. */
	{ RDMA_CM_EVENT_REJECTED, -ECONNREFUSED,
	  "because nothing listens on that port, or by the program there",
	  "Check that the server listens there; if it does, record it too." },
	{ RDMA_CM_EVENT_REJECTED, BY_THE_PROGRAM,
	  "by the program there, which called rdma_reject, or closed the id without accepting",
	  "Find out why the listener turns the request down, by recording it too." },
	{ RDMA_CM_EVENT_UNREACHABLE, SIDR_REJECTED,
	  "by the program there, which called rdma_reject",
	  "Find out why the listener turns the request down, by recording it too." },
	{ RDMA_CM_EVENT_REJECTED, STALE_CONNECTION,
	  "because the peer still has a connection with that QP number",
	  "Connect again, with a new QP." },
	{ RDMA_CM_EVENT_REJECTED, BAD_MTU, "because the peer cannot carry the path's MTU",
	  "Give the two ends' interfaces the same MTU." },
	{ RDMA_CM_EVENT_REJECTED, 0, "by the peer's connection manager",
	  "Look up the reason in the InfiniBand CM's list, and compare the two ends' connection parameters." },
};

static const struct reason *reason_for(const struct event *error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++)
		if (reasons[i].event == NUMBER(error, event) &&
		    (!reasons[i].status || reasons[i].status == NUMBER(error, status)))
			return &reasons[i];
	return NULL;
}

/* The listener's call that answered this request. */
static const struct event *find_reject(const struct inquiry *q, const struct event *error)
{
	for (guint i = 0; i < q->model->rejects->len; i++) {
		const struct event *reject = q->model->rejects->pdata[i];

		if (g_str_equal(TEXT(reject, dst_addr), TEXT(error, src_addr)) &&
		    g_str_equal(cm_port_in(TEXT(reject, src_addr)),
				cm_port_in(TEXT(error, dst_addr))))
			return reject;
	}
	return NULL;
}

static bool is_resolving(const struct event *error)
{
	return NUMBER(error, event) == RDMA_CM_EVENT_ADDR_ERROR ||
	       NUMBER(error, event) == RDMA_CM_EVENT_ROUTE_ERROR;
}

/* Clients try until their server is up. */
struct finding *connected_later(struct event_trouble *t)
{
	const struct event *success = cm_success(
		t->q->model, t->process,
		is_resolving(t->event) ? RDMA_CM_EVENT_ROUTE_RESOLVED : RDMA_CM_EVENT_ESTABLISHED,
		TEXT(t->event, dst_addr));

	if (!known_before(t->event, success) ||
	    (NUMBER(t->event, status) == BY_THE_PROGRAM && was_fatal(t->q, t->event)))
		return NULL;
	return cite(found(t->event, "a request to {0} got {1}, and a later try succeeded", NULL,
			  STR(TEXT(t->event, dst_addr)), FAILURE(t->event)),
		    find_reject(t->q, t->event));
}

static bool are_connected(const struct inquiry *q, const struct process *a, const struct process *b)
{
	const GPtrArray *objects = objects_of(q, a);

	for (guint i = 0; i < objects->len; i++) {
		const struct connection *c = connection_of(objects->pdata[i]);

		if (c && c->peer && owner_of(c->peer) == b)
			return true;
	}
	return false;
}

/* Two ends that connect to each other at once keep one connection, and reject the other. */
struct finding *crossed_requests(struct event_trouble *t)
{
	bool client = t->trigger == ON_CM_ERROR;
	const struct event *reject = client ? find_reject(t->q, t->event) : NULL;

	if (client && (NUMBER(t->event, event) != RDMA_CM_EVENT_REJECTED ||
		       (NUMBER(t->event, status) != BY_THE_PROGRAM &&
			NUMBER(t->event, status) != -ECONNREFUSED)))
		return NULL;
	if (!cm_link(t->q->model, t->process, client, TEXT(t->event, dst_addr)))
		return NULL;
	if (reject ? !are_connected(t->q, t->process, event_process(t->q->model, reject)) :
		     was_fatal(t->q, t->event))
		return NULL;
	return cite(found(t->event, NULL, NULL), reject);
}

/* Without an event channel, the call itself reports a rejection. */
struct finding *connect_refused(struct event_trouble *t)
{
	if (!event_is(t->event, EV_CM(connect_failed)) || NUMBER(t->event, error) != ECONNREFUSED ||
	    !was_fatal(t->q, t->event) || process_failures(t->process, EV_CM(cm_error)))
		return NULL;
	return found(t->event, "the connection to {0} was rejected",
		     "Check that the server listens there; if it does, record it too.",
		     STR(TEXT(t->event, dst_addr)));
}

struct finding *request_rejected(struct event_trouble *t)
{
	static const struct reason traced = {
		.why = "by {4}, which called rdma_reject",
		.fix = "Find out why the listener turns the request down; the private data may say.",
	};
	const struct reason *reason = reason_for(t->event);
	const struct event *reject = reason ? find_reject(t->q, t->event) : NULL;
	const struct listener *listener;
	struct finding *finding;

	if (!reason)
		return NULL;
	if (reject)
		reason = &traced;
	finding = found(t->event, "the connection to {0} was rejected {1} (reason {2}[, {3}])",
			reason->fix, STR(TEXT(t->event, dst_addr)), PHRASE(reason->why),
			INT(NUMBER(t->event, status)), ENUM(t->event, reject_reason),
			PROCESS(reject ? event_process(t->q->model, reject) : NULL));
	/* A server that has failed listens no more. */
	listener = reject ? NULL : former_listener(t->q->model, t->event);
	if (listener)
		finding->follows = listener->process;
	return cite(finding, reject);
}

struct finding *listener_rejected(struct event_trouble *t)
{
	return found(
		t->event, "the listener at {0} called rdma_reject on the request from {1}",
		"Find out why the program turns the request down: the trace shows only that it did.",
		STR(TEXT(t->event, src_addr)), STR(TEXT(t->event, dst_addr)));
}

/* The text of a status that is a negative errno, or NULL. */
static const char *status_text(const struct event *error)
{
	int64_t status = NUMBER(error, status);

	return event_is(error, EV_CM(cm_error)) && status < 0 && status > -4096 ?
		       g_strerror(-status) :
		       NULL;
}

struct finding *no_route_to_address(struct event_trouble *t)
{
	bool unanswered = NUMBER(t->event, event) == RDMA_CM_EVENT_UNREACHABLE;
	int error = NUMBER(t->event, error);

	if (!unanswered && !is_resolving(t->event) &&
	    !(event_is(t->event, EV_CM(resolve_addr_failed)) && was_fatal(t->q, t->event) &&
	      (error == ENODEV || error == ENETUNREACH || error == EHOSTUNREACH)))
		return NULL;
	return found_variant(
		unanswered, t->event,
		unanswered ? "the connection request to {0} got no answer[ ({1})]" :
			     "no RDMA device has a route to {0}[ ({1})]",
		"Check the address, and that `ping` reaches it through an interface that has an "
		"RDMA device (`rdma link`).",
		STR(TEXT(t->event, dst_addr)), STR(status_text(t->event)));
}

/*
 * The kernel says EADDRNOTAVAIL for a clash with a wildcard address. It says so too for an address
 * that the host lacks, and for port 0 once no port is free.
 */
struct finding *port_is_taken(struct event_trouble *t)
{
	const char *address = TEXT(t->event, src_addr);
	int error = NUMBER(t->event, error);

	if (!*address || g_str_equal(cm_port_in(address), ":0") ||
	    (error != EADDRINUSE && (error != EADDRNOTAVAIL || !cm_is_wildcard(address))))
		return NULL;
	return found(t->event, "the port of {0} is taken",
		     "Use another port, or port 0 for a source address. `rdma resource show cm_id` "
		     "shows who holds it; on iWARP a TCP socket may.",
		     STR(address));
}

struct finding *unexplained_cm_error(struct event_trouble *t)
{
	return found(t->event, "the connection manager reported an error: {0}[ ({1})]", CALL_FIX,
		     FAILURE(t->event), STR(status_text(t->event)));
}
