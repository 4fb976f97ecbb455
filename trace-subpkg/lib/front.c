// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Decides where events go. Every site is bound through the ring's events, which
 * pass it to the ring, to LTTng, to both or to neither, and keep the failures.
 */
#include "attach.h"
#include "kept.h"
#include "library.h"
#include "objects.h"
#include "ring/events.h"

static const struct backend front = { .events = ring_events };
/* All guarded by the objects' lock. */
static struct ring_header *header;
static const struct backend *lttng;
static unsigned int mode;
static bool bound;

static unsigned int bind_all(void)
{
	unsigned int misfits = ring_bind_events(header, lttng);

	verbs_bind(mode, &front);
	bind_shims(&front, true);
	bound = true;
	return misfits;
}

void front_prepare(void)
{
	ring_front = (struct ring_front){ .list_of = kept_list_of, .keep = keep_event };
	if (!recorder_has_ring()) {
		ring_front.awake = &live.attachment.awake;
		ring_front.wake = attachment_poll;
	}
	kept_prepare();
}

void front_start(unsigned int wanted, const struct backend *loaded)
{
	objects_lock();
	if (bound && wanted == mode && (lttng || !loaded)) {
		/* The host may have loaded another library since. */
		bind_shims(&front, false);
	} else {
		mode = wanted;
		lttng = lttng ?: loaded;
		ring_front.wakes_always = ring_front.awake && mode == RDMA_TRACE_AUTO;
		bind_all();
	}
	objects_unlock();
}

unsigned int front_set_ring(struct ring_header *ring)
{
	unsigned int misfits;

	objects_lock();
	header = ring;
	misfits = bind_all();
	objects_unlock();
	return misfits;
}
