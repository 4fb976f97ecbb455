/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What the traces say happened. Feed it events in each host's order, finish it,
 * then read it. It keeps set-up events, and of the data path only figures, the
 * pending requests and the first failures.
 */
#ifndef RDMA_TRACE_MODEL_H
#define RDMA_TRACE_MODEL_H

#include "objects.h"

struct call_times {
	const struct event_type *type;
	uint64_t count, total_ns;
	/* The longest, and when the last one returned. */
	int64_t max_ns, last;
};

struct failed_calls {
	const struct event_type *type;
	uint64_t count;
	/* The first few, and the last. */
	GPtrArray *events;
};

struct mad_figures {
	int32_t mgmt_class, attribute;
	const struct source *source;
	uint64_t sent, received, unanswered, bad_status;
	struct latency round_trip;
};

struct registrations {
	uint64_t made, freed, ns;
};

/* What its recorder saw of a process from outside. A time is 0 if there was none. */
struct lifetime {
	/* It comes up to 0.2 s late, as do the times of its last stop. */
	int64_t ended, stopped, resumed;
	/* Absent unless it ended so. Only the recorded command's are known. */
	int32_t signal, exit_status;
	/* The whole command had been told to end, as by Ctrl-C or a launcher. */
	bool interrupted;
	/* Its own status is not known, and it ended as its script or launcher was killed or timed out. */
	bool ended_with_command;
	/* When it was last looked at: "running", "sleeping", "stopped" or "". */
	const char *state;
};

/* A process's receives that have no buffer: see on_demand.h. */
struct demand {
	/* Its RDMA writes without immediate data, and those receives that are posted now. */
	uint64_t writes, posted;
	/* Since when it has waited for the next of them, and how long it has waited in all. */
	int64_t since, waited;
	/* The lengths of those waits, in place of times; and their number. */
	struct samples waits;
	uint64_t count;
};

#define PAUSES_KEPT 3

/* The ranks that one launcher started, in one attempt. */
struct job {
	/* "" and 0 where the launcher does not say. */
	const char *name;
	int32_t size;
	/* From 1. */
	int32_t attempt;
	/* By rank. A rank may have several. */
	GPtrArray *processes;
	/* Of int32_t, in order: their ranks, and those that live on from an earlier attempt. */
	GArray *ranks;
};

struct process {
	struct host *host;
	/* Of its first event. */
	const struct source *source;
	/* Set when the model is finished: its entry in the notes, its job and its rank. NULL or absent if none. */
	const struct noted_process *noted;
	struct job *job;
	int32_t rank;
	struct lifetime lifetime;
	/* Set then too, from 1 or absent: its attempt, and which of its host's processes with its pid. */
	int32_t attempt, instance;
	/* What its recorder had for -o, interned; or "". */
	const char *output;
	/* Absent and "" where the trace does not say. */
	int32_t pid;
	const char *name;
	unsigned int index;
	/* Of its first event. */
	uint32_t writer;
	int64_t first_seen;
	/* The time of its last event, and of the last that shows it carrying on its work. */
	int64_t last_seen, last_progress;
	/* The time of its last post or completion; and the longest times between two, longest first. */
	int64_t last_traffic, pauses[PAUSES_KEPT];
	/* Its last post, or its first open_device. */
	const struct event *last_work;
	/* The times of its first and last send, and of its last completion; or 0. */
	int64_t first_send, last_send, last_poll;
	/* Those between its first send and its last, those since, and the first of all these. */
	struct registrations among_sends, since_send;
	const struct event *late_registration;
	/* Of struct call_times, struct failed_calls and struct mad_figures. */
	GArray *calls, *failures, *mads;
	/* When its CM connections were closed, by either end: the earliest. */
	const struct event *disconnected;
	/* A call of rdma_get_cm_event that has got no event. */
	const struct event *cm_sleep;
	/* It has listened on a CM id; it has armed a CQ. */
	bool listens, has_armed;
	struct demand demand;
	/* It has queues to work on without verbs; their CQs were searched as it ended; their last sample. */
	struct {
		bool is_used, was_searched;
		int64_t last_sample;
	} direct;
	/* NULL unless it was dumped. */
	struct dump *dump;
};

struct cm_id {
	struct process *process;
	/* Events got and not acknowledged. */
	GQueue unacked;
	const struct event *destroying;
	/* Its connect or accept; and the RDMA_CM_EVENT_DISCONNECTED, if the peer closed it first. */
	const struct event *connected, *hung_up;
	/* Its rdma_disconnect, until it gets RDMA_CM_EVENT_DISCONNECTED. */
	const struct event *closing;
	bool is_closed;
	/* An enum rdma_port_space, or 0. */
	int32_t port_space;
	/* It came with a connection request. */
	bool passive;
};

/* For those who need each request, which the model does not keep. Any function may be NULL. */
struct watcher {
	void (*posted)(void *context, const struct queue *queue, const struct request *request);
	/* completion is NULL if none was seen. */
	void (*ended)(void *context, const struct queue *queue, const struct request *request,
		      const struct event *completion);
	/* A message was polled, and is not yet counted in the connection. */
	void (*received)(void *context, const struct connection *connection,
			 const struct event *completion);
	void *context;
};

struct model {
	GPtrArray *processes, *qps, *jobs;
	/* Of struct dumped_job, and of struct fabric_port: see progress.h and fabric.h. */
	GPtrArray *dumped_jobs, *ports;
	/* By id. Freed MRs, MWs, AHs and flows stay only for a while. */
	GHashTable *objects;
	/* Of struct cm_id, while it lives. */
	GHashTable *cm_ids;
	/* Calls of rdma_reject(), and the last success for each kind of CM step and address. */
	GPtrArray *rejects;
	GHashTable *cm_successes;
	/* Requests, and freed objects, that were let go to bound the memory. */
	uint64_t forgotten, forgotten_objects;
	/* An address to the devices that have it: see join.h. */
	GHashTable *host_devices, *addresses;
	/* Of struct offset_bound: see offsets.h. */
	GPtrArray *offsets;

	/* Some process is of a second or later attempt. */
	bool has_restarts;
	/* Two processes of one host have had the same pid. */
	bool has_namesakes;

	struct watcher watcher;
	/* The notes of all recordings, with events or not. Set it before finishing, or leave it. */
	const GPtrArray *recordings;

	/* The rest is for model/ alone. */
	struct pids *pids;
	struct buffers *buffers;
	struct listeners *listeners;
	GHashTable *pids_seen, *qps_by_number, *windows, *suspect_keys, *open_mads;
	GHashTable *regions, *port_spaces, *offsets_by_hosts;
	GHashTable *frames, *numbered_frames;
	const struct event *call_stack;
	GQueue freed;
	uint64_t pending, unfinished;
	int64_t made_up_ids;
};

struct model *model_new(void);
/* Has the type of a trace_consumer's callback. */
void model_feed(void *model, const struct event *event);
void model_finish(struct model *model);
void model_free(struct model *model);

/* These two make the object if it is new. The first gives NULL for id 0, or another kind. */
void *object_named(struct model *model, const struct event *event, int64_t id,
		   enum object_kind kind);
struct object *object_add(struct model *model, const struct event *event, int64_t id,
			  enum object_kind kind);
struct object *object_with_id(const struct model *model, int64_t id);
/* NULL if there is no such object of that kind. */
void *model_object(const struct model *model, int64_t id, enum object_kind kind);
/* Every object, by id. Unreference the array. */
GPtrArray *model_objects(const struct model *model);
struct device *object_device(const struct model *model, const struct object *object);
/* The open_device or live_device event of its device, or NULL. */
const struct event *device_opening(const struct model *model, const struct object *object);
/* Its own destruction, or the closing of its device. */
const struct event *object_end(const struct model *model, const struct object *object);
/* The first object that the event names, or NULL. */
struct object *event_subject(const struct model *model, const struct event *event);
/* Never NULL: what cannot be placed goes to a process without a pid. */
struct process *event_process(struct model *model, const struct event *event);
/* The port or gid event with these numbers; a negative index asks for the port. */
const struct event *device_port(const struct device *device, int64_t port, int64_t gid_index);
const struct event *device_port_error(const struct device *device, int64_t port);
/* The last event that the program read of the port's going down or coming up, or NULL. */
const struct event *device_port_change(const struct device *device, int64_t port);

#endif
