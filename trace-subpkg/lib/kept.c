// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <pthread.h>
#include <string.h>

#include "kept.h"
#include "objects.h"

/* Its pages hold no memory until something fails. */
static struct kept_event kept[KEPT_LISTS][KEPT_EVENTS];

void kept_prepare(void)
{
	live.kept = &kept;
}

void kept_forget(void)
{
	for (int list = 0; list < KEPT_LISTS; list++) {
		for (uint32_t i = 0; i < live.kept_count[list] && i < KEPT_EVENTS; i++)
			kept[list][i].sequence = 0;
		live.kept_count[list] = 0;
	}
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

int kept_list_of(const char *name)
{
	const char *event = strchr(name, ':') + 1;

	if (!starts_with(name, "rdma_core_verbs:") && !starts_with(name, "rdma_core_cm:"))
		return -1;
	if (!strcmp(event, "get_async_event") || !strcmp(event, "async_error") ||
	    !strcmp(event, "cm_error"))
		return KEPT_ASYNC_EVENTS;
	/* The data path is not watched while nobody records, and signals fail the waits. */
	if (is_data_path_event(name) || starts_with(event, "get_"))
		return -1;
	return strstr(event, "_failed") ? KEPT_FAILED_CALLS : -1;
}

/* A seccomp filter may forbid gettid(). The id of a thread's CPU clock holds its own, inverted. */
static int32_t thread_id(void)
{
	clockid_t clock = -1;

	pthread_getcpuclockid(pthread_self(), &clock);
	return ~clock >> 3;
}

void keep_event(int list, const struct ring_event_writer *type, const void *record)
{
	uint32_t place = __atomic_fetch_add(&live.kept_count[list], 1, __ATOMIC_RELAXED);
	struct kept_event *event = &kept[list][place % KEPT_EVENTS];
	uint32_t sequence = __atomic_fetch_or(&event->sequence, 1, __ATOMIC_ACQ_REL);
	struct timespec now;

	/* A slower thread is still writing there. */
	if (sequence & 1)
		return;
	clock_gettime(CLOCK_REALTIME, &now);
	event->time = now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
	event->tid = thread_id();
	event->changes = __atomic_load_n(&live.changes, __ATOMIC_RELAXED);
	event->shape = ring_shape(type->fields);
	strncpy(event->name, type->backend.name, sizeof(event->name) - 1);
	event->size = type->put(event->fields, record) - event->fields;
	__atomic_store_n(&event->sequence, sequence + 2, __ATOMIC_RELEASE);
}
