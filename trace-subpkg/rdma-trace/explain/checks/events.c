// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Asynchronous events that lie unread: unread-events, and the cq-overrun that one of them reports. */
#include "explain/checks.h"
#include "explain/endings.h"

/* How long events have lain unread while the process waited, or 0. */
static int64_t unread_in_wait(const struct object_trouble *t)
{
	const struct process *process = t->object->process;
	int64_t unread = time_unread(AS(device, t->object));
	bool waits = process->dump ? process->dump->event && !process->dump->moved &&
					     !dump_is_stopped(process) :
				     unread >= LONG_WAIT && fell_still(process);

	return unread > 0 && waits && !is_explained(t->q, process) ? unread : 0;
}

/* The failure of a port that is back, if the program has not read of its return. */
static const struct event *missed_return(const struct device *device)
{
	for (guint i = 0; i < device->port_changes->len; i++) {
		const struct event *change = device->port_changes->pdata[i];

		if (NUMBER(change, event_type) == IBV_EVENT_PORT_ERR &&
		    port_is_back(device, change))
			return change;
	}
	return NULL;
}

/* Where the descriptor could not be looked at, the port's state shows that its event is unread. */
static bool must_be_unread(const struct object_trouble *t, const struct event *error)
{
	const struct process *process = t->object->process;

	return error && !t->object->freed && fell_still(process) && was_cut_short(process) &&
	       source_has_all(error->source, EV(get_async_event)) &&
	       last_alive(process) - error->time >= LONG_WAIT &&
	       error->source->end - last_alive(process) < LONG_WAIT && !is_explained(t->q, process);
}

struct finding *leaves_events_unread(struct object_trouble *t)
{
	const struct device *device = AS(device, t->object);
	const struct event *made = t->object->made, *error = missed_return(device);
	int64_t unread = unread_in_wait(t);

	if (!unread && !must_be_unread(t, error))
		return NULL;
	/* Most programs never ask for these events, and so do not wait for one. */
	if (!device->last_read &&
	    !event_file_of(t->object->process, NUMBER(made, async_fd))->awaited_ns)
		return NULL;
	return cite(
		found(device->last_read ?: made,
		      "asynchronous events of {0} lay unread[ for {1} or more] while the process waited[: port {2} came back, and that event was never read][; the last that it read was {3}]",
		      "After each wake-up, call ibv_get_async_event until it fails with EAGAIN: "
		      "an edge-triggered epoll wakes only once for several events.",
		      STR(TEXT(made, dev)), DURATION(unread ?: RDMA_ABSENT),
		      INT(NUMBER(error, port_num)), ENUM(device->last_read, event_type)),
		made, error);
}

struct finding *has_unread_events(struct object_trouble *t)
{
	int64_t unread = unread_in_wait(t);

	if (!unread)
		return NULL;
	return found(
		t->object->made,
		"asynchronous events of {0} lay unread for {1} or more; ibv_get_async_event would tell whether one reports an error",
		NULL, STR(TEXT(t->object->made, dev)), DURATION(unread));
}

/* A CQ may be exactly full and whole. One that overruns also sends an event. */
struct finding *cq_full_in_dump(struct object_trouble *t)
{
	const struct cq *cq = AS(cq, t->object);
	const struct device *device = object_device(t->q->model, t->object);

	if (cq->capacity <= 0 || NUMBER(t->object->queues, waiting) < cq->capacity || !device ||
	    time_unread(device) <= 0)
		return NULL;
	return cite(
		found(t->object->queues,
		      "a completion queue with room for {0} must have overflowed: it is full, and an asynchronous event of {1} lies unread",
		      OVERRUN_FIX, INT(cq->capacity), STR(TEXT(device->object.made, dev))),
		t->object->made);
}
