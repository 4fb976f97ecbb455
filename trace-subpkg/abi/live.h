/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The live objects, laid out so that another process can read them from this
 * one's memory, even while it is stopped. A change here takes a new LIVE_VERSION.
 *
 * An ELF note in the library holds the distance from its data to the struct
 * live_root. That leads to a table of struct map_slot (map.h), where each slot
 * with a key has the address of a struct object as its value. Pointers and texts
 * are in the same process, and have its word size.
 *
 * A reader reads a sequence, then what that guards, then the sequence again. The
 * copy is good if both readings are the same even number.
 */
#ifndef RDMA_TRACE_ABI_LIVE_H
#define RDMA_TRACE_ABI_LIVE_H

#include <netinet/in.h>

#include <infiniband/verbs.h>

#include "attachment.h"
#include "ring.h"

#include "counters.h"
#include "map.h"
#include "records.h"

#define LIVE_NOTE_NAME "rdma-core-live"
#define LIVE_VERSION 5

/* Each keeps its last KEPT_EVENTS, so that a flood in one does not empty the other. */
enum kept_list {
	KEPT_FAILED_CALLS,
	KEPT_ASYNC_EVENTS,
	KEPT_LISTS
};

#define KEPT_EVENTS 16

/* An event that happened while nobody may have been recording. */
struct kept_event {
	/* Guards the rest. 0 if this was never used. */
	uint32_t sequence;
	uint32_t shape, size;
	int32_t tid;
	/* live_root's `changes` when the event happened. */
	uint32_t changes;
	/* CLOCK_REALTIME, which no time namespace shifts. */
	int64_t time;
	char name[64];
	/* As in the ring. */
	char fields[RING_MAX_RECORD];
};

struct live_root {
	/* Guards the table. An object is freed only after it has left the table. */
	uint32_t sequence;
	struct map objects;
	struct attachment attachment;
	/* live_layout(), for a reader from another build. */
	uint32_t layout;
	/* How often an object was made, changed or destroyed. */
	uint32_t changes;
	/* Objects that this process made have ids just above this. Any others were inherited in a fork. */
	int64_t id_base;
	/* The process that forked this one, or 0. */
	int32_t forked_by;
	uint32_t kept_count[KEPT_LISTS];
	struct kept_event (*kept)[KEPT_LISTS][KEPT_EVENTS];
	/* The counters' segments. NULL ends the list. */
	struct counters_slot *counters[COUNTERS_MAX_SEGMENTS];
	/* For a core file, which does not name its host. */
	char host[72];
};

/* In the order of a state dump, in which an object follows those that it names. */
enum object_kind {
	OBJECT_DEVICE,
	OBJECT_PD,
	OBJECT_XRCD,
	OBJECT_CHANNEL,
	OBJECT_MR,
	OBJECT_CQ,
	OBJECT_AH,
	OBJECT_SRQ,
	OBJECT_WQ,
	OBJECT_QP,
	OBJECT_MW,
	OBJECT_FLOW,
	/* The ring of another object, under the key that direct_key() gives. */
	OBJECT_DIRECT,
	/* Memory for DEVX's rings. It has no event. */
	OBJECT_UMEM,
	OBJECT_KINDS
};

/*
 * The record of the kind's live_* event follows, as trace_expand.h lays it out,
 * and then any structure below that is named for the kind. The rest is private.
 */
struct object {
	/* Guards the object, and the lists that it points to. */
	uint32_t sequence;
	uint32_t kind;
	/* Unlike the address, it is never used again, here or elsewhere. */
	int64_t id;
	struct device *device;
	/* Of a QP or a CQ. It is here so that the data path needs one line of an object. */
	struct counters_slot *slot;
	uint32_t async_events;
} __attribute__((aligned(8)));

struct source_gid {
	uint8_t raw[16];
	/* RDMA_ABSENT if the path has no GRH, or its index names no GID. */
	int8_t type;
};

struct gid_entry {
	struct rdma_core_verbs_gid e;
	union ibv_gid raw;
	char text[INET6_ADDRSTRLEN];
	struct gid_entry *next;
};

struct device_state {
	struct rdma_core_verbs_port *ports;
	unsigned int port_count;
	struct gid_entry *gids;
};

/* A multicast group that a QP is in. */
struct group {
	struct rdma_core_verbs_attach_mcast e;
	char gid[INET6_ADDRSTRLEN];
	struct group *next;
};

/* All that was set since the last reset. */
struct qp_state {
	struct ibv_qp_attr attr;
	int attr_mask;
	struct source_gid source;
	struct group *groups;
};

struct mw_state {
	/* Its dev is NULL until the window is bound. */
	struct rdma_core_verbs_bind_mw binding;
};

/* In place of the record, which takes too long to make for each datagram. */
struct ah_state {
	int64_t pd, duration_ns;
	struct ibv_ah_attr path;
	struct source_gid source;
};

/* It is odd, and so the address of no object. */
static inline const void *direct_key(int64_t id)
{
	return (const void *)(uintptr_t)(2 * (uint64_t)id + 1);
}

/* live_layout.c. A hash of the shapes of the records that objects hold. */
uint32_t live_layout(void);

#endif
