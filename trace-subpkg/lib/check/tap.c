// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The way into the checks. */
#include <stdlib.h>

#include <trace-subpkg/abi/check.h>

#include "losses.h"
#include "places.h"
#include "requests.h"

struct tap {
	const char *name;
	void (*write)(const void *record);
	/* What the event was routed to. */
	void (*next)(const void *record);
};

/* clang-format off */
#define TAPS(X) \
	X(post_send, send_posted) X(post_recv, receive_posted) \
	X(post_srq_recv, shared_receive_posted) X(completion, request_completed) \
	X(completion_failed, request_failed) X(reg_mr, registered) \
	X(rereg_mr, region_reregistered) X(dereg_mr, region_deregistered) \
	X(create_cq, cq_created) X(destroy_cq, cq_destroyed) X(create_srq, srq_created) \
	X(destroy_srq, srq_destroyed) X(create_qp, qp_created) X(modify_qp, qp_changed) \
	X(destroy_qp, qp_destroyed)

/* A verb in a signal handler that interrupted the checks cannot be followed, so they stop. */
#define DEFINE_TAP(event, function) \
	static struct tap event##_tap; \
	static void tap_##event(const void *record) \
	{ \
		KEEP_ERRNO; \
		\
		__atomic_load_n(&event##_tap.next, __ATOMIC_RELAXED)(record); \
		if (unlikely(in_check)) { \
			give_up(); \
		} else if (is_checking()) { \
			in_check = true; \
			function(record); \
			in_check = false; \
		} \
	} \
	static struct tap event##_tap = { "rdma_core_verbs:" #event, tap_##event, NULL };
#define LIST_TAP(event, function) &event##_tap,

static void give_up(void)
{
	if (is_checking())
		FIRE(check_limited, "a signal handler called a verb");
	check_stop();
}

static void registered(const struct rdma_core_verbs_reg_mr *e)
{
	losses_need_hooks();
	region_registered(e);
}

TAPS(DEFINE_TAP)
static struct tap *const taps[] = { TAPS(LIST_TAP) NULL };
/* clang-format on */

void check_tap(struct backend_event *event)
{
	for (size_t i = 0; is_checking() && taps[i]; i++) {
		if (strcmp(taps[i]->name, event->name) != 0)
			continue;
		__atomic_store_n(&taps[i]->next, event->write, __ATOMIC_RELAXED);
		event->write = taps[i]->write;
	}
}

void check_empty_poll(int64_t id, struct moment before)
{
	struct checked_cq *cq = checked_cq(id);

	if (!cq)
		return;
	if (__atomic_load_n(&cq->losses_when_empty, __ATOMIC_RELAXED) != before.losses)
		__atomic_store_n(&cq->losses_when_empty, before.losses, __ATOMIC_RELAXED);
	if (before.time >= __atomic_load_n(&cq->next_sweep, __ATOMIC_RELAXED) && !in_check &&
	    is_checking() && WANTED(completion)) {
		KEEP_ERRNO;

		in_check = true;
		sweep(cq, before.time);
		in_check = false;
	}
}

void check_prepare(void)
{
	if (!digest_set_key(getenv(CHECK_VARIABLE)))
		return;
	state_begin();
	check_state.is_on = true;
	losses_prepare();
}

void check_after_fork(void)
{
	if (!is_checking())
		return;
	state_begin();
	regions_forget();
	queues_forget();
	places_forget();
}
