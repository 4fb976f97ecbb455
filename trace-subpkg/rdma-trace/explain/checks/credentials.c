// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * credentials-changed. The kernel takes a command by write() only under the very credentials that
 * opened the descriptor. A child has a copy of them, which does not count.
 */
#include "explain/checks.h"
#include "model/cm.h"

#define PRIVILEGED_PORTS 1024

#define REOPEN_FIX                                                                               \
	"Fork, become a daemon and drop privileges first. Only then open the device and the CM " \
	"channel, and make their objects."

static struct finding *refused(const struct inquiry *q, const struct event *failed,
			       const char *opened)
{
	/* An object's events are put down to the process that opened its device. */
	int32_t owner = event_process(q->model, failed)->pid;

	if (failed->pid != RDMA_ABSENT && owner != RDMA_ABSENT && failed->pid != owner)
		return found_variant(
			1, failed,
			"{1} was opened before a fork, and the child, process {2}, used it: {0}",
			REOPEN_FIX, FAILURE(failed), STR(opened), INT(failed->pid));
	return found(
		failed,
		"{0}: the process has forked, or changed its user, groups or capabilities, since {1} was opened",
		REOPEN_FIX, FAILURE(failed), STR(opened));
}

static bool binds_privileged_port(const struct event *failed)
{
	const char *port = cm_port_in(TEXT(failed, src_addr));
	int64_t number = *port ? g_ascii_strtoll(port + 1, NULL, 10) : 0;

	return number > 0 && number < PRIVILEGED_PORTS;
}

/* False for a call that has other reasons to give EACCES. */
static bool only_writes_to_channel(const struct event *failed)
{
	switch (failed->type->id) {
	case EV_CM(create_id_failed):
		return NUMBER(failed, channel) >= 0;
	case EV_CM(bind_addr_failed):
	case EV_CM(resolve_addr_failed):
		return !binds_privileged_port(failed);
	case EV_CM(resolve_route_failed):
	case EV_CM(listen_failed):
	case EV_CM(connect_failed):
	case EV_CM(accept_failed):
	case EV_CM(reject_failed):
	case EV_CM(get_cm_event_failed):
		return true;
	default:
		return false;
	}
}

struct finding *call_with_new_credentials(struct event_trouble *t)
{
	if (NUMBER(t->event, error) != EACCES)
		return NULL;
	if (event_is(t->event, EV(req_notify_cq_failed)))
		return refused(t->q, t->event, "the device");
	return only_writes_to_channel(t->event) ? refused(t->q, t->event, "the CM channel") : NULL;
}

/* Providers of software devices ring their doorbell by write(). */
struct finding *post_with_new_credentials(struct post_trouble *t)
{
	if (NUMBER(t->event, error) != EACCES)
		return NULL;
	return cite(refused(t->q, t->event, "the device"),
		    device_opening(t->q->model, t->queue->owner));
}
