// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Decides where events go: to the ring, to LTTng, to both or to neither. A site with one
 * destination is bound straight to it. The others, and rare events, go through fan_out().
 */
#include <libibverbs/trace_catalogue.h>

#include "attach.h"
#include "check/check.h"
#include "kept.h"
#include "library.h"
#include "objects.h"
#include "ring/events.h"

struct route {
	/* What its sites are bound to. */
	struct backend_event site;
	/* Calls fan_out(). A site passes no more than the record, so each event has its own. */
	void (*write_to_all)(const void *record);
	/* Whether it is of an object or a failure, and not of a request. */
	bool is_rare;

	/* These are set once, since other threads read them without a lock. */
	const struct ring_event_writer *ring;
	const struct backend_event *lttng;
	/* An enum kept_list, or -1. */
	int kept;
};

/* All guarded by the objects' lock. */
static struct ring_header *header;
static const struct backend *lttng;
static unsigned int mode;
static bool bound;

static __attribute__((noinline)) void fan_out(const struct route *route, const void *record)
{
	const struct backend_event *other = __atomic_load_n(&route->lttng, __ATOMIC_ACQUIRE);

	/* A program that makes only control calls must also notice a tool. */
	if (route->is_rare)
		attachment_poll();
	if (route->kept >= 0)
		keep_event(route->kept, route->ring, record);
	if (other && !ring_is_describing(route->ring))
		other->write(record);
	route->ring->backend.write(record);
}

/* clang-format off */
#define RDMA_ENUM(...)
#define RDMA_RECORD(...)
#define RDMA_SITE(provider, name, record, level, ...) \
	static struct route provider##_##name##_route; \
	static void provider##_##name##_to_all(const void *from) \
	{ \
		fan_out(&provider##_##name##_route, from); \
	} \
	static struct route provider##_##name##_route = { \
		.write_to_all = provider##_##name##_to_all, \
		.is_rare = (level) <= RDMA_LEVEL_INFO, \
	};
#include "trace-subpkg/events/all.h"
#undef RDMA_SITE

/* In the same order as ring_events. */
#define RDMA_SITE(provider, name, ...) &provider##_##name##_route.site,
static const struct backend_event *const sites[] = {
#include "trace-subpkg/events/all.h"
	NULL
};
/* clang-format on */

static const struct backend routes = { .events = sites };

void routing_prepare(void)
{
	for (size_t i = 0; sites[i]; i++) {
		struct route *route = (struct route *)sites[i];

		route->site = *ring_events[i];
		route->ring = ring_writer_of(ring_events[i]);
		route->kept = kept_list_of(route->site.name);
	}
	kept_prepare();
}

/* Decides what the sites of an event test, and what they call. */
static void choose_route(struct route *route)
{
	static int always = 1;
	const struct backend_event *ring = &route->ring->backend, *other = route->lttng;
	bool wakes = route->is_rare && !recorder_has_ring();
	/*
	 * A site tests one word, so beside LTTng it must always fire. That would slow the data path,
	 * which notices a tool by itself, and UD programs, which make an address handle for each message.
	 */
	bool wakes_beside_lttng = wakes && mode == RDMA_TRACE_AUTO &&
				  !is_data_path_event(ring->name) && !strstr(ring->name, "_ah");

	if (route->kept >= 0 || (other && (ring->recording || wakes_beside_lttng))) {
		route->site.write = route->write_to_all;
		route->site.recording = &always;
	} else if (wakes && !other) {
		route->site.write = route->write_to_all;
		route->site.recording = &live.attachment.awake;
	} else {
		route->site.write = (other ?: ring)->write;
		route->site.recording = (other ?: ring)->recording;
	}
}

static unsigned int bind_all(void)
{
	unsigned int misfits = ring_bind_events(header);

	for (size_t i = 0; sites[i]; i++) {
		struct route *route = (struct route *)sites[i];
		const struct backend_event *other =
			lttng && !route->lttng ? backend_find(lttng, route->site.name) : NULL;

		if (other && other->record_size <= route->site.record_size)
			__atomic_store_n(&route->lttng, other, __ATOMIC_RELEASE);
		choose_route(route);
		check_tap(&route->site);
	}
	verbs_bind(mode, &routes);
	bind_shims(&routes, true);
	bound = true;
	return misfits;
}

void routing_start(unsigned int wanted, const struct backend *loaded)
{
	objects_lock();
	if (bound && wanted == mode && (lttng || !loaded)) {
		/* The host may have loaded another library since. */
		bind_shims(&routes, false);
	} else {
		mode = wanted;
		lttng = lttng ?: loaded;
		bind_all();
	}
	objects_unlock();
}

unsigned int routing_set_ring(struct ring_header *ring)
{
	unsigned int misfits;

	objects_lock();
	header = ring;
	misfits = bind_all();
	objects_unlock();
	return misfits;
}
