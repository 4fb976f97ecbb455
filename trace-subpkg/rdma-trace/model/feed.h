/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How the parts of the model call each other. */
#ifndef RDMA_TRACE_MODEL_FEED_H
#define RDMA_TRACE_MODEL_FEED_H

#include "model.h"

/* For tables keyed by two numbers. */
struct pair {
	uint64_t a, b;
};

GHashTable *pair_table_new(GDestroyNotify free_value);
void *pair_lookup(GHashTable *table, uint64_t a, uint64_t b);
void pair_insert(GHashTable *table, uint64_t a, uint64_t b, void *value);
void pair_remove(GHashTable *table, uint64_t a, uint64_t b);
/* Holds a reference to each event in it. */
GPtrArray *event_array_new(void);
void drop_event(void *event);

/* processes.c */
struct process *process_with_pid(struct model *model, struct host *host, int32_t pid);
void process_note_call(struct process *process, const struct event *event);
void process_note_failure(struct process *process, const struct event *event);
void process_free(void *process);

/* objects.c */
/* Makes the object if it is new. NULL if id names none, or one of another kind. */
void *object_named(struct model *model, const struct event *event, int64_t id,
		   enum object_kind kind);
struct object *object_add(struct model *model, const struct event *event, int64_t id,
			  enum object_kind kind);
void objects_feed(struct model *model, const struct event *event);
void objects_finish(struct model *model);
void object_free(void *object);

/* memory.c */
void memory_feed(struct model *model, const struct event *event);
void memory_invalidate(struct model *model, const struct event *event, int64_t rkey);
/* Keeps the regions that a failed request names from being forgotten. */
void memory_suspect(struct model *model, const struct event *post);
bool memory_is_suspect(const struct model *model, const struct memory *memory);
void memory_release(struct model *model, struct memory *memory, const struct event *event);
void memory_clear(struct memory *memory);

/* qps.c */
struct qp *qp_named(struct model *model, const struct event *event, int64_t id, uint32_t number);
/* For an event without the QP's id. Give its CQ or its device's name. */
struct qp *qp_numbered(struct model *model, const struct event *event, uint32_t number,
		       const struct cq *cq, const char *device);
void qp_describe(struct model *model, struct qp *qp, const struct event *event);
void qp_modify(struct model *model, const struct event *event);
void qp_release(struct model *model, struct qp *qp);
void qp_clear(struct qp *qp);
void qp_count(uint64_t **slots, unsigned int count, int32_t value);
void connection_note_unfinished(struct model *model, struct connection *connection,
				enum direction direction, const struct request *request);
void requests_append(GArray **requests, const struct request *request);

/* Each of these returns whether the event was for it. */
bool traffic_feed(struct model *model, const struct event *event);
bool providers_feed(struct model *model, const struct event *event);
void completions_feed(struct model *model, const struct event *event);
/* Ends the request that a completion is for, if the queue has it. */
bool completion_match(struct model *model, struct qp *qp, struct queue *queue,
		      const struct event *completion);

void cm_feed(struct model *model, struct process *process, const struct event *event);
void cm_id_free(void *id);
void mads_feed(struct model *model, struct process *process, const struct event *event);

#endif
