/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a check is given: one thing that went wrong, or may have. */
#ifndef RDMA_TRACE_TROUBLE_H
#define RDMA_TRACE_TROUBLE_H

#include <json.h>

#include "catalogue/probes.h"
#include "inquiry.h"
#include "model/direct.h"
#include "model/fabric.h"
#include "model/progress.h"
#include "model/settings.h"

/* A longer send may still be under way at the second look of a dump. */
#define SURELY_QUICK (1 << 20)
/* Fewer time-outs on a port may be those of a healthy fabric. */
#define LEAST_RETRIES 4

/* The triggers of each struct KIND_trouble are listed in KIND_triggers. */
enum trigger {
	/* A call failed. */
	ON_OPEN = 1 << 0,
	ON_CREATE = 1 << 1,
	ON_CREATE_AH = 1 << 2,
	ON_REGISTER = 1 << 3,
	ON_MODIFY_QP = 1 << 4,
	ON_DESTROY = 1 << 5,
	ON_CM_CALL = 1 << 6,
	/* No check explained the failure after which a process did no more work. */
	ON_LAST_FAILURE = 1 << 7,
	/* A CM event has an error; a listener rejected a client that was not traced. */
	ON_CM_ERROR = 1 << 8,
	ON_REJECT = 1 << 9,
	ON_PORT_ERROR = 1 << 10,
	/* A dumped process had kept this event from its past. */
	ON_PAST = 1 << 11,
	/* A post was refused for good, or only at first. */
	ON_REFUSED_POST = 1 << 12,
	ON_RETRIED_POST = 1 << 13,
	/* A send failed. Devices differ in their statuses, so the status picks only the side. */
	ON_RNR = 1 << 14,
	ON_TIMEOUT = 1 << 15,
	ON_LOCAL_ERROR = 1 << 16,
	ON_REMOTE_ERROR = 1 << 17,
	ON_RECEIVE_ERROR = 1 << 18,
	/* The sender polled no error, and some of its sends never completed. */
	ON_STALL = 1 << 19,
	/* The sender polled no error and is UC, whose sends succeed even if they are lost. */
	ON_UNRELIABLE = 1 << 20,
	/* The sender polled no error, and has no send that is known to be unfinished. */
	ON_QUIET = 1 << 21,
	/* The sender polled no error, and is UD or SRD. */
	ON_DATAGRAMS = 1 << 22,
	/* Its requests were flushed, with no error or orderly end before. */
	ON_FLUSH = 1 << 23,
	/* In a dump, none of its sends finished between the looks. */
	ON_STUCK = 1 << 24,
	ON_CQ = 1 << 25,
	ON_SLOW_DESTROY = 1 << 26,
	ON_ASYNC_ERROR = 1 << 27,
	/* Each CM id that is being destroyed. */
	ON_CM_ID = 1 << 28,
	/* Each process, and each dumped one. */
	ON_PROCESS = 1 << 29,
	ON_DUMP = 1 << 30,
	/* Each run of `rdma-trace record`, and each port that a QP used. */
	ON_RECORDING = 1ULL << 31,
	ON_PORT_COUNTERS = 1ULL << 32,
	/* Each recorded process that is no victim of an earlier one. */
	ON_WAITS = 1ULL << 33,
	/* Each such dumped process; and again, once all faults have been found. */
	ON_HANG = 1ULL << 34,
	ON_NO_FAULT = 1ULL << 35,
	/* Each dumped job that has not moved, and in which no fault has been found. */
	ON_STANDSTILL = 1ULL << 36,
	/* Each group of ranks whose settings are not those of the rest. */
	ON_ODD_SETTINGS = 1ULL << 37,
	/* In a dump, a QP that nothing moves on: the device has failed it, or its port is down. */
	ON_DEAD_QP = 1ULL << 38,
	/* Each thing that `record --check` saw: see model/buffers.h. */
	ON_MISUSE = 1ULL << 55,
	/* A connection request that never reached its listener: see model/listeners.h. */
	ON_DROPPED_REQUEST = 1ULL << 56,
	/* Each CM id that disconnected first and got no event for it, once all other faults are known. */
	ON_HALF_CLOSED = 1ULL << 57,

	/* Each device and CQ, and each CM id that its peer closed, once all other faults are known. */
	ON_DEVICE_AT_END = 1ULL << 44,
	ON_CQ_AT_END = 1ULL << 45,
	ON_HUNG_UP = 1ULL << 46,
	/* Each process again, so that this advice hides no other. */
	ON_REQUEST_SIZES = 1ULL << 47,

	ON_MAKE = ON_OPEN | ON_CREATE | ON_CREATE_AH | ON_REGISTER,
	ON_PATH = ON_MODIFY_QP | ON_CREATE_AH,
	ON_SILENCE = ON_TIMEOUT | ON_STALL,
	ON_ERROR = ON_LOCAL_ERROR | ON_REMOTE_ERROR | ON_RECEIVE_ERROR,
	ON_ADDRESS = ON_SILENCE | ON_UNRELIABLE | ON_STUCK,
	ON_MTU = ON_SILENCE | ON_ERROR | ON_QUIET | ON_STUCK | ON_DEAD_QP,
	/* For the others, `accesses` and `deliveries` are empty. */
	ON_ACCESS = ON_ERROR | ON_STALL | ON_UNRELIABLE,

	event_triggers = ON_MAKE | ON_MODIFY_QP | ON_DESTROY | ON_CM_CALL | ON_LAST_FAILURE |
			 ON_CM_ERROR | ON_REJECT | ON_PORT_ERROR | ON_MISUSE | ON_PAST |
			 ON_DROPPED_REQUEST,
	post_triggers = ON_REFUSED_POST | ON_RETRIED_POST,
	send_triggers = ON_RNR | ON_TIMEOUT | ON_ACCESS | ON_QUIET | ON_DATAGRAMS | ON_FLUSH |
			ON_STUCK | ON_DEAD_QP,
	object_triggers =
		ON_CQ | ON_SLOW_DESTROY | ON_ASYNC_ERROR | ON_DEVICE_AT_END | ON_CQ_AT_END,
	cm_id_triggers = ON_CM_ID | ON_HUNG_UP | ON_HALF_CLOSED,
	process_triggers = ON_PROCESS | ON_REQUEST_SIZES | ON_DUMP,
	notes_triggers = ON_RECORDING,
	port_triggers = ON_PORT_COUNTERS,
	wait_triggers = ON_WAITS,
	hang_triggers = ON_HANG | ON_NO_FAULT,
	job_triggers = ON_STANDSTILL,
	settings_triggers = ON_ODD_SETTINGS,
};

/* The causes that checks have looked for and ruled out. */
enum ruled_out {
	OUT_ADDRESS_WORKED = 1 << 0,
	OUT_ADDRESS = 1 << 1,
	OUT_PSN = 1 << 2,
	OUT_PEER_GONE = 1 << 3,
	OUT_RECEIVE_SIZE = 1 << 4,
	OUT_PD = 1 << 5,
	OUT_FLAGS = 1 << 6,
	OUT_RANGE = 1 << 7,
	OUT_STALE_KEY = 1 << 8,
	OUT_MTU = 1 << 9,
	OUT_MOVE_TO_ERR = 1 << 10,
};

struct event_trouble {
	struct inquiry *q;
	const struct event *event;
	struct process *process;
	enum trigger trigger;
};

struct post_trouble {
	struct inquiry *q;
	/* The post that was refused for good. It may be NULL for ON_RETRIED_POST. */
	const struct event *event;
	const struct queue *queue;
};

struct send_trouble {
	struct inquiry *q;
	enum trigger trigger;
	/* NULL if a receive failed, and its sender was not traced. */
	struct connection *sender;
	/* The sender's peer; for SRD, the QP that the failed request went to. NULL if not traced. */
	const struct connection *peer;
	/* The end whose receive failed, if one did. */
	const struct connection *receiver;
	/* The failed completion. If it is NULL, a check must prove that something went wrong. */
	const struct event *completion;
	/* The sends that may be the one at fault. */
	const struct request *suspects;
	unsigned int count;
	/* See accesses.h. */
	GArray *accesses, *deliveries;
	unsigned int ruled_out;
};

struct object_trouble {
	struct inquiry *q;
	const struct object *object;
};

struct cm_id_trouble {
	struct inquiry *q;
	const struct cm_id *cm_id;
};

struct process_trouble {
	struct inquiry *q;
	struct process *process;
};

struct notes_trouble {
	struct inquiry *q;
	const struct notes *notes;
};

struct port_trouble {
	struct inquiry *q;
	const struct fabric_port *port;
};

struct wait_trouble {
	struct inquiry *q;
	struct process *process;
	struct wait_node *graph;
	/* By a process's index: see waits.h. */
	struct outcome *outcomes;
};

struct hang_trouble {
	struct inquiry *q;
	struct process *process;
	struct wait_node *graph;
	/* The circle of waits that the process is in, or NULL. */
	const GPtrArray *circle;
};

struct job_trouble {
	struct inquiry *q;
	const struct dumped_job *job;
	struct wait_node *graph;
};

struct settings_trouble {
	struct inquiry *q;
	const GPtrArray *ranks;
	/* Pairs of a struct setting and the ranks' struct setting_value. */
	const GPtrArray *differences;
};

#define node_of(t, process) (&(t)->graph[(process)->index])

/* Lists the victims that have no root yet as affected, and returns the finding. */
struct finding *blame(struct wait_node *graph, const struct process *root, struct finding *finding,
		      GPtrArray *victims);

/*
 * A job cannot go on while its network fails. So each of its ranks that passes the test is affected
 * by that finding, and no cause of its own. With no test, each that was dumped and stands still is.
 */
void blame_network(struct inquiry *q, struct wait_node *graph, victim_test *test,
		   const void *context);

/* Whether the process did no more work after the event. Programs probe, and then carry on. */
bool was_fatal(const struct inquiry *q, const struct event *event);
/* The device that an event is about, or NULL; and its open_device event, which has its limits. */
const struct device *device_of(const struct inquiry *q, const struct event *event);
const struct event *limits_of(const struct inquiry *q, const struct event *event);
/* opening is an open_device event. iWARP has no GRH, PSN or RNR retry, and states of its own. */
bool is_iwarp(const struct event *opening);
bool uses_iwarp(const struct inquiry *q, const struct connection *connection);
/* The provider's row for the status of a failed send, or NULL. */
const struct peer_status *peer_status_of(const struct connection *sender,
					 const struct event *completion);
/* The port event of the port that a connection uses, or NULL. */
const struct event *port_of(const struct inquiry *q, const struct connection *connection);
/* The call that ended a connection, or NULL. */
const struct event *end_of(const struct inquiry *q, const struct connection *connection);
/* How long the program waited for a request that never completed. */
int64_t time_waited(const struct inquiry *q, const struct connection *connection,
		    const struct event *post);
/* A send that no completion, and no receive at the peer, shows to have arrived. */
struct silence {
	/* Its post, or in a dump the QP's queues; NULL if there is no such send. */
	const struct event *event;
	int64_t waited;
	/* Otherwise it is unsignalled, and the peer may only not have looked. */
	bool is_sure;
} silence_of(const struct send_trouble *t);
/* When the request of the failed completion was posted, at the latest; or RDMA_ABSENT. */
int64_t posted_at(const struct send_trouble *t);
/* The most bytes of the sends that did not arrive, or RDMA_ABSENT. */
int64_t largest_suspect(const struct send_trouble *t);
/* Whether the peer's process is known to have outlived half of the wait for the first suspect. */
bool peer_lived_on(const struct send_trouble *t);
/* The failed or unfinished request that is a connection's Nth message or receive. */
const struct request *nth_request(const struct connection *connection, enum direction direction,
				  uint64_t ordinal);
bool lived_through(const struct event *begun, const struct event *ended, const struct event *when);
/* Whether two protection domains are known to be different ones. */
bool pds_differ(const struct inquiry *q, int64_t a, int64_t b);

/* An event that stands for a time, for the functions that compare events. */
const struct event *event_at(union event_buffer *room, struct source *source, int64_t time);

/* In a dump. */
bool has_unfinished_sends(const struct inquiry *q, const struct process *process);

/* For a failed call of which no more is known. */
#define CALL_FIX                                                                     \
	"Compare the call's arguments, in the evidence, with its man page and with " \
	"`ibv_devinfo -v`; `dmesg` may have the driver's reason."

#define OVERRUN_FIX                                                                    \
	"Make the CQ as large as all the queues that feed it, or poll it before more " \
	"requests are in flight than it holds."

static inline enum probe probe_of(const struct event *failed)
{
	return probe_kind(failed->type->id, NUMBER(failed, error), NUMBER(failed, fd),
			  NUMBER(failed, max_inline_data), NUMBER(failed, command));
}

/* NULL if the object is no QP. */
static inline struct connection *connection_of(const struct object *object)
{
	return object->kind == OBJECT_QP ? AS(qp, object)->connection : NULL;
}

/* The request of the first failed completion, or NULL. */
static inline const struct request *failed_request(const struct connection *connection,
						   enum direction direction)
{
	const GArray *suspects = connection->failed[direction].suspects;

	return suspects ? &g_array_index(suspects, struct request, 0) : NULL;
}

/* False for datagram QPs, and for the drivers' own kinds: EFA's SRD, and mlx5's DCI and DCT. */
static inline bool has_one_peer(const struct connection *connection)
{
	int32_t type = connection->qp->type;

	return type != IBV_QPT_UD && type != IBV_QPT_DRIVER && type != IBV_QPT_RAW_PACKET;
}

/* RC, or a DCI whose target is known. */
static inline bool is_reliable(const struct connection *connection)
{
	return connection->qp->type == IBV_QPT_RC || is_aimed_dci(connection);
}

/* Its own sends went unanswered, so whatever it did next may be an effect of the same fault. */
static inline bool has_timed_out(const struct connection *connection)
{
	return connection->failed[SEND].completion &&
	       status_of(connection->failed[SEND].completion) == IBV_WC_RETRY_EXC_ERR;
}

/* How long a QP waits for an answer before it sends again; 0 if for ever, or not known. */
static inline int64_t ack_timeout(const struct connection *connection)
{
	int32_t power = attributes(connection)->timeout;

	return power > 0 && power < 32 ? INT64_C(4096) << power : 0;
}

static inline bool has_error(const struct connection *connection)
{
	return connection &&
	       (connection->failed[SEND].completion || connection->failed[RECV].completion);
}

/* An XRC target belongs to no one process, and takes its receives from any SRQ of its domain. */
static inline bool is_xrc_target(const struct connection *connection)
{
	return connection->qp->type == IBV_QPT_XRC_RECV;
}

/* An event of the peer on our clock, or RDMA_ABSENT if the trace does not tell: see clocks.c. */
int64_t earliest_time(const struct inquiry *q, const struct connection *ours,
		      const struct connection *peer, const struct event *event);
int64_t likely_time(const struct connection *ours, const struct connection *peer,
		    const struct event *event);

#endif
