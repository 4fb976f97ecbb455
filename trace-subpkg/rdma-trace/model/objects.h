/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The verbs objects, and what happened to each. */
#ifndef RDMA_TRACE_MODEL_OBJECTS_H
#define RDMA_TRACE_MODEL_OBJECTS_H

#include <infiniband/verbs.h>

#include "providers/provider.h"
#include "queue.h"
#include "samples.h"

enum object_kind {
	OBJECT_DEVICE,
	OBJECT_PD,
	OBJECT_MR,
	OBJECT_MW,
	OBJECT_CHANNEL,
	OBJECT_CQ,
	OBJECT_XRCD,
	OBJECT_SRQ,
	OBJECT_WQ,
	OBJECT_QP,
	OBJECT_AH,
	OBJECT_FLOW,
	OBJECT_KINDS
};

struct object_class {
	/* The field that holds its id, and its name in JSON and in a sentence. */
	const struct field_name *field;
	const char *key, *noun;
	size_t size;
};

extern const struct object_class object_classes[OBJECT_KINDS];

struct object {
	/* Negative for a QP that is known only by its number. */
	int64_t id;
	enum object_kind kind;
	struct source *source;
	struct process *process;
	/* The id of what it was made from; 0 if that is not known. */
	int64_t parent;
	/* Its creation or its entry in a state dump; NULL if only its use was seen. */
	const struct event *made;
	/* A call to destroy it that has not returned, or was slow; and one that succeeded. */
	const struct event *destroying, *freed;
	/* The first asynchronous error about it. */
	const struct event *error;
	/* What a dump found in its queues. */
	const struct event *queues;
	/* The program has its ring; and the last sample of that in a recording. */
	bool is_direct;
	const struct event *sample;
};

struct device {
	struct object object;
	/* Its port and gid events. */
	GPtrArray *ports;
	/* The first IBV_EVENT_PORT_ERR of each port. */
	GPtrArray *port_errors;
	/* The last IBV_EVENT_PORT_ERR or IBV_EVENT_PORT_ACTIVE of each port. */
	GPtrArray *port_changes;
	/* The last asynchronous event that the program read. */
	const struct event *last_read;
};

/* What a key allows, from one registration or binding to its end. */
struct grant {
	struct object *owner;
	/* A window has no lkey. */
	int64_t lkey, rkey;
	int64_t pd, access, length;
	uint64_t start;
	const struct event *begun, *ended;
};

/* An MR or MW. */
struct memory {
	struct object object;
	/* Of struct grant, the latest first. */
	GQueue grants;
	/* When a send last named it, or 0. */
	int64_t last_sent;
	/* When a receive last named it, or 0. That may hold it for as long as its queue lives. */
	int64_t last_received;
};

struct channel {
	struct object object;
	/* A call of ibv_get_cq_event that has got no event, and its failure if it has returned. */
	const struct event *sleep, *interrupted;
};

struct cq {
	struct object object;
	int64_t capacity;
	/* The live QPs that use it, and a WQ or XRC SRQ that does. */
	GQueue qps;
	struct queue *receiver;
	struct qp *latest_qp;
	/* Completions in all, and since the last post that would give one. */
	uint64_t polled, burst;
	/* Signalled sends without a completion so far. */
	int64_t owed;
	/* The last send that took owed past the capacity, until it completes. */
	const struct event *overfull;
	const struct event *last_event;
	/* When a sample last showed that it had been polled. */
	int64_t last_polled;
	/* The req_notify_cq that no event has used up. */
	const struct event *armed;
};

/* An SRQ or WQ. */
struct shared_queue {
	struct object object;
	struct queue queue;
	/* The oldest receive that never completed; its post is NULL if there is none. */
	struct request unused;
};

/* The first completion with an error, other than a flush. */
struct failure {
	const struct event *completion;
	/* Of struct request. More than one where unsignalled requests share its wr_id. */
	GArray *suspects;
};

/* What a datagram QP sent to one place. */
struct destination {
	const struct event *path, *first, *largest;
	uint64_t count;
};

/* Reads or writes that go on, at both ends, where the one before stopped. */
struct pieces {
	/* The run that the last request belongs to: where it ends, and its figures so far. */
	uint64_t local_end, remote_end;
	int64_t rkey, last_time;
	int32_t opcode;
	struct piece_figures {
		uint64_t runs, count, bytes;
		/* Those that were posted before the last had completed, and the time between. */
		uint64_t queued;
		int64_t ns;
	} run, long_runs;
	/* A request of the first long run. */
	const struct event *example;
};

/* A QP's life from its creation or reset to the next reset, whether it has a peer or not. */
struct connection {
	struct qp *qp;
	/* The one that a reset ended, or NULL. */
	const struct connection *previous;
	/* A modify_qp with every attribute set so far. */
	struct event *attributes;
	/* The calls that moved it to INIT, RTR and RTS, and then to ERR or RESET. */
	const struct event *initialised, *ready, *sending, *ended;
	/* The move to RESET, which began the next one. */
	const struct event *reset;
	const struct event *first_send, *largest_send, *first_flush;
	/* The last send that takes a receive. */
	const struct event *last_message;
	struct failure failed[2];
	/* SRD only: the first RNR error. It is routine there, and must not hide a later failure. */
	struct failure srd_rnr;

	/* Messages are sends that take a receive at the peer: posted, and known to have succeeded. */
	uint64_t messages, delivered;
	uint64_t receives, received;
	/* Sampled times: when messages were posted, and when receives were polled. */
	struct samples samples[2];
	/* For each sampled post: the process's last poll before it, or else the QP's creation. */
	struct samples not_before;
	/* Only the kernel's view describes it, which has its peer's number and no address. */
	bool lacks_path;
	/* A receive had a buffer, or no write came between two: see on_demand.h. */
	bool posts_ahead;
	/* Its process's writes when the last receive was posted; its part of that one's waits. */
	uint64_t writes_before;
	int64_t waited;
	/* Receives that were still posted when it ended. */
	uint64_t discarded;
	/* Signalled sends that had no completion then, nor later. */
	uint64_t dropped_sends;
	/* When its first message was polled, or 0. */
	int64_t first_received;
	struct pieces pieces;
	/* Successful completions of sends, and how many sends asked for one. */
	uint64_t acknowledged, signalled;
	/* The time of the last of those; and the most bytes of one of them, and of a receive. */
	int64_t last_acknowledged, largest_acknowledged, largest_received;
	/* The first requests that were flushed or never completed; the first signalled send among them. */
	GArray *unfinished[2];
	const struct event *awaited;
	GHashTable *destinations;

	/*
	 * Set by the join. `target` is the QP that this one names, and `peer` is the same if that
	 * names this one too. `unmatched_sender` names this one, which does not name it back. A DCI
	 * has its last DCT for a peer, and a DCT has none.
	 */
	struct connection *peer, *target, *unmatched_sender;
	/* NULL if it is not known. */
	const struct fabric_port *port;
};

#define OPCODE_SLOTS 32
#define STATUS_SLOTS 32

struct qp {
	struct object object;
	uint32_t number;
	/* Absent where not known. */
	int32_t type, signals_all;
	const char *device;
	const struct provider *provider;
	struct cq *cq[2];
	GList cq_link[2];
	struct shared_queue *srq;
	struct queue queue[2];

	/* Oldest first; the last is `connection`. */
	GPtrArray *connections;
	struct connection *connection;

	uint64_t completed[2], received_bytes, flushed;
	/* By opcode and by status, from the first one on. The last slot is for all others. */
	uint64_t *operations, *errors;
	/* Its figures come from a provider's events, which say less. */
	bool from_provider;
	/* It works without verbs, so only its sends have figures, and those are estimates. */
	bool is_sampled;
	uint64_t sampled_requests, sampled_bytes;
};

#define AS(type, pointer) ((struct type *)(pointer))

static inline const struct rdma_core_verbs_modify_qp *
attributes(const struct connection *connection)
{
	return VERBS(connection->attributes, modify_qp);
}

/* When it began, or was first seen; 0 if that is not known. For items_near(). */
static inline int64_t connection_time(const void *item)
{
	const struct connection *connection = item;
	const struct event *event =
		connection->previous ? connection->previous->ended : connection->qp->object.made;

	return event ? event->time : 0;
}

/* A time at which the key was valid. For items_near(). */
static inline int64_t grant_time(const void *item)
{
	const struct grant *grant = item;

	return (grant->begun ?: grant->ended)->time;
}

/* 0 if it is no IBV_MTU_* constant. */
static inline int mtu_bytes(int64_t mtu)
{
	return mtu >= IBV_MTU_256 && mtu <= IBV_MTU_4096 ? 128 << mtu : 0;
}

static inline bool created_in_trace(const struct object *object)
{
	return object->made && !object->made->type->is_live;
}

/* From another process. The trace says little about it, and that process may have added to it. */
static inline bool is_imported(const struct object *object)
{
	return object && g_str_has_prefix(TEXT(object->made, verb), "ibv_import_");
}

/* opening is a device's open_device or live_device event, or NULL. */
static inline const struct provider *provider_of(const struct event *opening)
{
	return provider_named(TEXT(opening, provider));
}

static inline bool qp_is_srd(const struct qp *qp)
{
	return qp->type == IBV_QPT_DRIVER && qp->provider->has_srd;
}

static inline int32_t status_of(const struct event *completion)
{
	return event_is(completion, EV(completion)) ? IBV_WC_SUCCESS :
						      (int32_t)NUMBER(completion, status);
}

#endif
