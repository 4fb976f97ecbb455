// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Why memory could not be registered: memlock-limit, access-flags. */
#include "families.h"

/* Whole pages are pinned, at both ends, and no page is larger than this. */
#define ROUNDING (2 * 65536)

static bool registered_later(struct inquiry *q, const struct event *failed)
{
	const struct process *process = event_process(q->model, failed);

	for (guint i = 0; i < q->objects->len; i++) {
		const struct object *object = q->objects->pdata[i];

		if (object->kind == OBJECT_MR && object->process == process &&
		    created_in_trace(object) && known_before(failed, object->made) &&
		    VERBS(object->made, reg_mr)->addr == VERBS(failed, reg_mr)->addr &&
		    VERBS(object->made, reg_mr)->length == VERBS(failed, reg_mr)->length)
			return true;
	}
	return false;
}

static struct finding *check_memlock(struct inquiry *q, const struct event *failed)
{
	const struct rdma_core_verbs_reg_mr *e = VERBS(failed, reg_mr);
	const char *pinned = "", *summary;

	if ((e->error != ENOMEM && e->error != EPERM) || e->memlock_limit < 0 ||
	    e->memlock_exempt == 1 || e->length < 0 ||
	    (e->pinned >= 0 &&
	     (double)e->pinned + (double)e->length + ROUNDING <= (double)e->memlock_limit))
		return NULL;
	if (e->pinned > 0)
		pinned = say(q, ", with %s pinned already,", counted(q, e->pinned, "byte"));
	summary = say(q, "registering %s%s exceeds the locked-memory limit of %s",
		      counted(q, e->length, "byte"), pinned, counted(q, e->memlock_limit, "byte"));
	/* A registration cache makes room and tries again. */
	if (!was_fatal(q, failed) && registered_later(q, failed)) {
		add_note(q, say(q, "%s; a later try succeeded", summary));
		return NULL;
	}
	return add_finding(
		q, MEMLOCK_LIMIT, failed, summary,
		"Raise the limit where the job is started: `ulimit -l unlimited`, memlock in "
		"/etc/security/limits.conf, LimitMEMLOCK=infinity for a systemd unit, or "
		"--ulimit memlock=-1 for a container. Or deregister what is no longer used.");
}

static struct finding *check_write_flags(struct inquiry *q, const struct event *failed)
{
	const struct rdma_core_verbs_reg_mr *e = VERBS(failed, reg_mr);

	if (e->error != EINVAL || e->access == RDMA_ABSENT || e->access & IBV_ACCESS_LOCAL_WRITE ||
	    !(e->access & (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)))
		return NULL;
	return add_finding(q, ACCESS_FLAGS, failed,
			   say(q,
			       "a region of %s cannot be registered for remote writes or atomics "
			       "without IBV_ACCESS_LOCAL_WRITE",
			       counted(q, e->length, "byte")),
			   "Add IBV_ACCESS_LOCAL_WRITE to the access flags.");
}

struct finding *check_registration(struct inquiry *q, const struct event *failed)
{
	return check_memlock(q, failed) ?: check_write_flags(q, failed);
}
