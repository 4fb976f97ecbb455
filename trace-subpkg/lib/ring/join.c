// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Joins the ring of an `rdma-trace record`: the one that started this process, or a later one. */
#include <libibverbs/trace_complain.h>

#include "check/check.h"
#include "events.h"
#include "library.h"
#include "objects.h"
#include "stack.h"
#include "writer.h"

static bool joined;
/* The process that is joining or has tried. Its other threads wait for the outcome. */
static pid_t joiner;
static bool tried;
/* The recorder's switch. */
static const int *mirrored;

static void mirror(const struct object *object, bool gone)
{
	if (!__atomic_load_n(mirrored, __ATOMIC_RELAXED))
		return;
	ring_begin_object(gone ? RING_OBJECT_GONE : RING_OBJECT_CHANGED, object->id);
	if (!gone)
		object_dump(object);
	ring_end_object();
}

/* key is NULL for the recorder that started the process. */
static const char *join(const uint8_t *key)
{
	const char *why;
	uint64_t room;
	int fd = recorder_get_ring(key, &room, &why);

	if (fd < 0)
		return why;
	why = ring_map(fd, room, recorder_announce_writer);
	close(fd);
	if (why)
		return why;

	stack_prepare();
	if (routing_set_ring(ring.header))
		recorder_untraced("some of its events are left out, because its " RDMA_TRACE_SONAME
				  " is from another build than rdma-trace");
	mirrored = &ring.header->mirrors_objects;
	objects_watch(mirror);
	__atomic_store_n(&joined, true, __ATOMIC_RELEASE);
	return NULL;
}

bool ring_attach(const char *recorder, const uint8_t *key)
{
	const char *why;

	check_stop();
	recorder_set_address(recorder);
	why = join(key);
	if (why)
		recorder_untraced(why);
	return !why;
}

void ring_drop(void)
{
	ring_unmap_in_child();
	__atomic_store_n(&joined, false, __ATOMIC_RELEASE);
}

void ring_detach(void)
{
	objects_watch(NULL);
	routing_set_ring(NULL);
	ring_leave();
	__atomic_store_n(&joined, false, __ATOMIC_RELEASE);
}

void ring_join(void)
{
	pid_t self = getpid();
	const char *why;

	if (__atomic_load_n(&joined, __ATOMIC_ACQUIRE))
		return;
	if (__atomic_exchange_n(&joiner, self, __ATOMIC_ACQ_REL) == self) {
		while (!__atomic_load_n(&tried, __ATOMIC_ACQUIRE))
			usleep(100);
		return;
	}
	why = join(NULL);
	/* Where the recorder cannot be told, only the program's own output can say so. */
	if (why && !recorder_untraced(why))
		rdma_trace_complain("not recorded: %s", why);
	__atomic_store_n(&tried, true, __ATOMIC_RELEASE);
}

void ring_after_fork(void)
{
	if (joined)
		ring_after_fork_in_child();
	tried = false;
}
