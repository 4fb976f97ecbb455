// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The kernel drops a request that finds the backlog full, and tells neither end. */
#include <rdma/rdma_cma.h>

#include "cm.h"
#include "join.h"
#include "lifetime.h"
#include "listeners.h"
#include "tables.h"
#include "wait_graph.h"

/* These bound the memory and the time. */
#define MOST_KEPT 65536
#define MOST_SEARCHES 256

struct attempt {
	struct process *process;
	const struct event *connect;
	/* When it got an event or was destroyed, or 0. */
	int64_t ended;
	bool is_answered;
	/* Set when the model is finished; NULL if no listener got it. */
	const struct arrival *arrival;
};

struct arrival {
	const struct listener *listener;
	int64_t time;
};

struct listeners {
	GPtrArray *all, *attempts, *examples;
	/* By process and id: listeners, and attempts that have not ended. */
	GHashTable *listening, *pending;
	/* By the two addresses, and by the listener's. */
	GHashTable *arrivals, *overflows;
};

static void free_listener(void *listener)
{
	event_drop(AS(listener, listener)->listen);
	g_free(listener);
}

static void free_attempt(void *attempt)
{
	event_drop(AS(attempt, attempt)->connect);
	g_free(attempt);
}

static struct listeners *listeners_of(struct model *model)
{
	if (!model->listeners) {
		model->listeners = g_new(struct listeners, 1);
		*model->listeners = (struct listeners){
			.all = g_ptr_array_new_with_free_func(free_listener),
			.attempts = g_ptr_array_new_with_free_func(free_attempt),
			.examples = g_ptr_array_new(),
			.listening = pair_table_new(NULL),
			.pending = pair_table_new(NULL),
			.arrivals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
			.overflows = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
		};
	}
	return model->listeners;
}

void listeners_free(struct listeners *listeners)
{
	if (!listeners)
		return;
	g_hash_table_unref(listeners->listening);
	g_hash_table_unref(listeners->pending);
	g_hash_table_unref(listeners->arrivals);
	g_hash_table_unref(listeners->overflows);
	g_ptr_array_unref(listeners->examples);
	g_ptr_array_unref(listeners->attempts);
	g_ptr_array_unref(listeners->all);
	g_free(listeners);
}

static void add_listener(struct listeners *listeners, struct process *process,
			 const struct event *event)
{
	struct listener *listener;

	if (listeners->all->len == MOST_KEPT)
		return;
	listener = g_new(struct listener, 1);
	*listener = (struct listener){ process, event_keep(event) };
	g_ptr_array_add(listeners->all, listener);
	pair_insert(listeners->listening, process->index, NUMBER(event, id), listener);
}

static void add_attempt(struct listeners *listeners, struct process *process,
			const struct event *event)
{
	struct attempt *attempt;

	if (listeners->attempts->len == MOST_KEPT)
		return;
	attempt = g_new(struct attempt, 1);
	*attempt = (struct attempt){ process, event_keep(event) };
	g_ptr_array_add(listeners->attempts, attempt);
	pair_insert(listeners->pending, process->index, NUMBER(event, id), attempt);
}

static char *way_key(const char *client, const char *server)
{
	return g_strconcat(client, " ", server, NULL);
}

static void add_arrival(struct listeners *listeners, const struct process *process,
			const struct event *event)
{
	struct arrival *arrival = g_new(struct arrival, 1);

	*arrival = (struct arrival){ pair_lookup(listeners->listening, process->index,
						 NUMBER(event, listen_id)),
				     event->time };
	g_hash_table_insert(listeners->arrivals,
			    way_key(TEXT(event, dst_addr), TEXT(event, src_addr)), arrival);
}

static void end_attempt(struct listeners *listeners, const struct process *process,
			const struct event *event, bool is_answered)
{
	struct attempt *attempt =
		pair_lookup(listeners->pending, process->index, NUMBER(event, id));

	if (!attempt)
		return;
	attempt->ended = event->time;
	attempt->is_answered = is_answered;
	pair_remove(listeners->pending, process->index, NUMBER(event, id));
}

static void end_id(struct listeners *listeners, const struct process *process,
		   const struct event *event)
{
	struct listener *listener =
		pair_lookup(listeners->listening, process->index, NUMBER(event, id));

	if (listener)
		listener->closed = event->time;
	pair_remove(listeners->listening, process->index, NUMBER(event, id));
	end_attempt(listeners, process, event, false);
}

void listeners_feed(struct model *model, struct process *process, const struct event *event)
{
	switch (event->type->id) {
	case EV_CM(listen):
		add_listener(listeners_of(model), process, event);
		break;
	case EV_CM(connect):
		add_attempt(listeners_of(model), process, event);
		break;
	case EV_CM(get_cm_event):
	case EV_CM(cm_error):
		if (NUMBER(event, event) == RDMA_CM_EVENT_CONNECT_REQUEST)
			add_arrival(listeners_of(model), process, event);
		else
			end_attempt(listeners_of(model), process, event,
				    NUMBER(event, event) != RDMA_CM_EVENT_UNREACHABLE);
		break;
	case EV_CM(destroy_id):
		end_id(listeners_of(model), process, event);
		break;
	default:
		break;
	}
}

static int64_t time_unanswered(const struct attempt *attempt)
{
	return (attempt->ended ?: last_alive(attempt->process)) - attempt->connect->time;
}

/* No listener got it, and the process neither succeeded without it nor tried again with success. */
static bool is_lost(const struct model *model, const struct attempt *attempt)
{
	const struct event *success = cm_success(model, attempt->process, RDMA_CM_EVENT_ESTABLISHED,
						 TEXT(attempt->connect, dst_addr));

	return !attempt->arrival && !attempt->is_answered &&
	       time_unanswered(attempt) >= LONG_WAIT && attempt->process->lifetime.exit_status &&
	       source_has_all(attempt->connect->source, EV_CM(get_cm_event)) &&
	       !(attempt->ended && success && success->time > attempt->ended);
}

/* The listener that had a backlog's worth of requests yet to take when this one was made, or NULL. */
static const struct listener *full_listener(const GPtrArray *attempts, const struct event *connect)
{
	const struct listener *listener = NULL;
	int64_t waiting = 0;
	bool has_path = false;

	for (guint i = 0; i < attempts->len; i++) {
		const struct attempt *other = attempts->pdata[i];

		if (!other->arrival || !other->arrival->listener ||
		    !g_str_equal(TEXT(other->connect, dst_addr), TEXT(connect, dst_addr)))
			continue;
		has_path |= same_clock(other->connect, connect);
		if (other->connect->time > connect->time || other->arrival->time < connect->time)
			continue;
		listener = listener ?: other->arrival->listener;
		waiting += listener == other->arrival->listener;
	}
	/* Hosts' clocks differ, so the network must be known to carry this host's requests. */
	if (!listener || !has_path || NUMBER(listener->listen, backlog) <= 0 ||
	    waiting < NUMBER(listener->listen, backlog))
		return NULL;
	return source_has_all(listener->listen->source, EV_CM(get_cm_event)) ? listener : NULL;
}

void listeners_finish(struct model *model)
{
	struct listeners *listeners = model->listeners;
	unsigned int searches = 0;

	if (!listeners)
		return;
	for (guint i = 0; i < listeners->attempts->len; i++) {
		struct attempt *attempt = listeners->attempts->pdata[i];
		g_autofree char *key =
			way_key(TEXT(attempt->connect, src_addr), TEXT(attempt->connect, dst_addr));

		attempt->arrival = g_hash_table_lookup(listeners->arrivals, key);
	}
	for (guint i = 0; i < listeners->attempts->len; i++) {
		const struct attempt *attempt = listeners->attempts->pdata[i];
		const char *address = TEXT(attempt->connect, dst_addr);
		struct overflow *overflow = g_hash_table_lookup(listeners->overflows, address);
		const struct listener *listener;

		if (!is_lost(model, attempt))
			continue;
		if (overflow) {
			overflow->dropped++;
		} else if (searches++ < MOST_SEARCHES &&
			   (listener = full_listener(listeners->attempts, attempt->connect))) {
			overflow = g_new(struct overflow, 1);
			*overflow = (struct overflow){ listener, attempt->connect,
						       time_unanswered(attempt), 1 };
			g_hash_table_insert(listeners->overflows, (void *)address, overflow);
			g_ptr_array_add(listeners->examples, (void *)attempt->connect);
		}
	}
}

const GPtrArray *dropped_requests(const struct model *model)
{
	return model->listeners ? model->listeners->examples : NULL;
}

const struct overflow *overflow_at(const struct model *model, const char *address)
{
	return model->listeners ? g_hash_table_lookup(model->listeners->overflows, address) : NULL;
}

/* On RoCE a host's GIDs are its IP addresses. */
static bool host_has_address(const struct model *model, const struct host *host,
			     const char *address)
{
	int length = (int)(strlen(address) - strlen(cm_port_in(address)));
	g_autofree char *gid = *address == '[' ?
				       g_strdup_printf("%.*s", MAX(length - 2, 0), address + 1) :
				       g_strdup_printf("::ffff:%.*s", length, address);
	const GPtrArray *devices = devices_at(model, gid);

	return devices && devices->len == 1 && AS(host_device, devices->pdata[0])->host == host;
}

static bool listens_at(const struct model *model, const struct listener *listener,
		       const char *address)
{
	const char *own = TEXT(listener->listen, src_addr);

	if (!cm_is_wildcard(own))
		return g_str_equal(own, address);
	return g_str_equal(cm_port_in(own), cm_port_in(address)) &&
	       host_has_address(model, listener->process->host, address);
}

const struct listener *former_listener(const struct model *model, const struct event *event)
{
	for (guint i = model->listeners ? model->listeners->all->len : 0; i--;) {
		const struct listener *listener = model->listeners->all->pdata[i];

		if ((listener->closed || listener->process->lifetime.ended) &&
		    !known_before(event, listener->listen) &&
		    listens_at(model, listener, TEXT(event, dst_addr)))
			return listener;
	}
	return NULL;
}
