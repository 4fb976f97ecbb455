// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <pthread.h>

#include "attach.h"
#include "counters/slots.h"
#include "library.h"
#include "ring/writer.h"
#include "verbs/cq.h"
#include "verbs/qp.h"

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

enum wrapper_kind wrapper_kind;

static struct attachment *const block = &live.attachment;
/* LTTng came after dormant wrappers were put on, so they must never sleep again. */
static bool stays_awake;
/* Held by the one thread that acts. It guards the rest, and the others do not wait for it. */
static bool serving;
/* In milliseconds, which wrap. */
static uint32_t deadlines[LEASE_KINDS];
/* A ring was left while a thread was writing to it. Later verbs try to unmap it, until then. */
static bool unmaps;
static uint32_t unmap_deadline;
/* Of the last recorder that was asked for its ring. */
static uint8_t asked_key[ATTACH_KEY_SIZE];

static uint32_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return (uint32_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool is_held(enum lease_kind kind)
{
	return LOAD(block->leases[kind].state) == LEASE_HELD;
}

static bool has_passed(uint32_t deadline, uint32_t now)
{
	return deadline - now > 2 * LEASE_MS;
}

static bool has_run_out(enum lease_kind kind, uint32_t now)
{
	return is_held(kind) && has_passed(LOAD(deadlines[kind]), now);
}

static bool is_requested(void)
{
	return __atomic_load_n(&block->leases[LEASE_RING].request, __ATOMIC_SEQ_CST) ||
	       __atomic_load_n(&block->leases[LEASE_COUNTERS].request, __ATOMIC_SEQ_CST);
}

static void set_counting(bool on)
{
	objects_lock();
	slots_set_mode(on ? SLOTS_PRIVATE : SLOTS_OFF);
	if (on) {
		objects_for_each(OBJECT_CQ, cq_start_counting);
		objects_for_each(OBJECT_QP, qp_start_counting);
	}
	objects_unlock();
}

static enum lease_state begin(enum lease_kind kind)
{
	char recorder[sizeof(block->recorder)] = "";

	if (kind == LEASE_COUNTERS) {
		set_counting(true);
		return LEASE_HELD;
	}
	memcpy(asked_key, block->key, sizeof(asked_key));
	STORE(unmaps, false);
	memcpy(recorder, block->recorder, sizeof(recorder) - 1);
	return ring_attach(recorder, asked_key) ? LEASE_HELD : LEASE_FAILED;
}

static void end(enum lease_kind kind, bool may_make_calls)
{
	if (is_held(kind) && kind == LEASE_RING) {
		ring_detach();
		unmap_deadline = now_ms() + LEASE_MS;
		STORE(unmaps, may_make_calls && !ring_unmap());
	} else if (is_held(kind)) {
		set_counting(false);
	}
	STORE(block->leases[kind].state, LEASE_FREE);
}

/* A tool that was killed leaves its last request behind, for a verb that may come hours later. */
static bool is_fresh(const struct lease *lease)
{
	return lease_clock() - LOAD(lease->asked_at) <= LEASE_MS / 1000;
}

static void serve_lease(enum lease_kind kind)
{
	struct lease *lease = &block->leases[kind];
	uint8_t request = __atomic_exchange_n(&lease->request, LEASE_NOTHING, __ATOMIC_ACQ_REL);

	if (request == LEASE_RENEW && LOAD(lease->offered) && (is_held(kind) || is_fresh(lease))) {
		/* A recorder that failed is not asked again, since each try holds the program up. */
		if (kind == LEASE_RING ? memcmp(asked_key, block->key, sizeof(asked_key)) != 0 :
					 !is_held(kind))
			end(kind, true);
		if (lease->state == LEASE_FREE)
			STORE(lease->state, begin(kind));
		STORE(deadlines[kind], now_ms() + LEASE_MS);
	} else if (request) {
		end(kind, request != LEASE_ABANDON);
	} else if (has_run_out(kind, now_ms())) {
		STORE(lease->lapses, lease->lapses + 1);
		end(kind, true);
	}
}

static bool has_reason_to_be_awake(void)
{
	return __atomic_load_n(&stays_awake, __ATOMIC_SEQ_CST) || is_held(LEASE_RING) ||
	       is_held(LEASE_COUNTERS) || unmaps || is_requested();
}

static void sleep_if_done(void)
{
	if (has_reason_to_be_awake())
		return;
	__atomic_store_n(&block->awake, 0, __ATOMIC_SEQ_CST);
	/* The tool writes its request first, so one that came meanwhile is seen now. */
	if (has_reason_to_be_awake())
		STORE(block->awake, 1);
}

static __attribute__((noinline)) void act(void)
{
	int cancel_state;
	KEEP_ERRNO;

	/* A state dump, or a signal handler that interrupted a change. */
	if (objects_locked_here() || __atomic_exchange_n(&serving, true, __ATOMIC_ACQUIRE))
		return;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	if (unmaps && (ring_unmap() || has_passed(unmap_deadline, now_ms())))
		STORE(unmaps, false);
	for (enum lease_kind kind = 0; kind < LEASE_KINDS; kind++)
		serve_lease(kind);
	sleep_if_done();
	STORE(serving, false);
	pthread_setcancelstate(cancel_state, NULL);
}

void attachment_serve(void)
{
	bool held = is_held(LEASE_RING) || is_held(LEASE_COUNTERS);
	uint32_t now = held ? now_ms() : 0;

	if (is_requested() || has_run_out(LEASE_RING, now) || has_run_out(LEASE_COUNTERS, now) ||
	    LOAD(unmaps) || (!held && !LOAD(stays_awake)))
		act();
}

void attachment_offer(unsigned int mode, bool has_lttng)
{
	bool is_recorded = recorder_has_ring();

	objects_lock();
	if (has_lttng && wrapper_kind == WRAPPERS_DORMANT) {
		__atomic_store_n(&stays_awake, true, __ATOMIC_SEQ_CST);
		__atomic_store_n(&block->awake, 1, __ATOMIC_SEQ_CST);
	}
	/* A process that did not ask for LTTng stays open to the ring. */
	if (mode == RDMA_TRACE_AUTO && !is_recorded && wrapper_kind != WRAPPERS_OPEN)
		STORE(wrapper_kind, has_lttng ? WRAPPERS_OPEN : WRAPPERS_DORMANT);
	STORE(block->leases[LEASE_RING].offered,
	      !is_recorded && !(has_lttng && (mode & RDMA_TRACE_LTTNG)));
	STORE(block->leases[LEASE_COUNTERS].offered, !(mode & RDMA_TRACE_COUNTERS));
	objects_unlock();
}

bool attachment_has_ring(void)
{
	return is_held(LEASE_RING);
}

bool is_unwatched(void)
{
	return LOAD(wrapper_kind) == WRAPPERS_DORMANT && !is_held(LEASE_RING);
}

/* The tool chose the parent. The gates stay as they are: binding would take the linker's lock. */
void attachment_after_fork(void)
{
	if (!recorder_has_ring())
		ring_drop();
	slots_set_mode(SLOTS_OFF);
	for (enum lease_kind kind = 0; kind < LEASE_KINDS; kind++)
		block->leases[kind] = (struct lease){ .offered = block->leases[kind].offered };
	block->awake = stays_awake;
	serving = unmaps = false;
}
