/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The families of diagnoses, one to a file. A check returns its finding, or NULL. */
#ifndef RDMA_TRACE_EXPLAIN_FAMILIES_H
#define RDMA_TRACE_EXPLAIN_FAMILIES_H

#include <inttypes.h>

#include "model/cm.h"
#include "model/processes.h"
#include "words.h"

/*
 * A program may leave its last request unpolled, and a recording may end in any
 * call. So a hang must last to count: briefly if its cause is sure, else long.
 */
#define SHORT_WAIT (100 * MILLISECOND)
#define LONG_WAIT (900 * MILLISECOND)

/* Sends of one connection that failed or never completed. */
struct trouble {
	struct inquiry *q;
	struct connection *sender;
	/* The failed completion; NULL if there is none, and then only a proof will do. */
	const struct event *completion;
	/* The requests that may be the one at fault. */
	const struct request *suspects;
	unsigned int count;
	/* What was checked and found in order. */
	GPtrArray *ruled_out;
};

#define STALE_KEY_WORDS "a stale key"

void rule_out(struct trouble *t, const char *what);
bool is_ruled_out(const struct trouble *t, const char *what);

/* connections.c */
void judge_connections(struct inquiry *q);
/* How long the program waited for a request that never completed. */
int64_t time_waited(const struct inquiry *q, const struct connection *connection,
		    const struct event *post);
/* The failed or unfinished request that is a connection's Nth message or receive. */
const struct request *nth_request(const struct connection *connection, enum direction direction,
				  uint64_t ordinal);

/* clocks.c: an event of the peer on our clock, or RDMA_ABSENT if the trace does not tell. */
int64_t earliest_time(const struct connection *ours, const struct connection *peer,
		      const struct event *event);
int64_t likely_time(const struct connection *ours, const struct connection *peer,
		    const struct event *event);

/* memory.c */
void index_grants(struct inquiry *q);
/* A parent domain counts as the one that it stands for. */
bool same_pd(const struct inquiry *q, int64_t a, int64_t b);
struct finding *check_local_memory(struct trouble *t, const struct connection *connection,
				   const struct request *request);
struct finding *check_remote_memory(struct trouble *t, const struct request *request);
struct finding *check_binding(struct trouble *t, const struct request *request);

/* registration.c */
struct finding *check_registration(struct inquiry *q, const struct event *failed);

/* paths.c */
struct finding *check_addresses(struct trouble *t);
struct finding *check_own_gid(struct inquiry *q, const struct event *path, const char *who);

/* peers.c */
struct finding *check_peer_present(struct trouble *t);
struct finding *peer_not_ready(struct inquiry *q, const struct connection *sender,
			       const struct connection *target);

/* agreement.c */
struct finding *check_psn(struct trouble *t);
struct finding *check_mtu(struct trouble *t);

/* receives.c */
struct finding *receiver_not_ready(struct trouble *t);
struct finding *check_receives_suffice(struct trouble *t);
struct finding *check_receive_of(struct trouble *t, const struct request *message);
struct finding *check_failed_receive(struct trouble *t, const struct connection *receiver);

/* datagrams.c */
struct finding *check_datagrams(struct inquiry *q, const struct connection *sender);
const struct event *largest_datagram_to(struct inquiry *q, const struct connection *receiver);

/* transitions.c */
struct finding *check_modify_qp(struct inquiry *q, const struct event *failed);
struct finding *check_path_refused(struct inquiry *q, const struct event *failed);
struct finding *check_state_for_post(struct inquiry *q, const struct qp *qp,
				     const struct event *failed);

/* queues.c */
struct finding *check_peer_cq(struct trouble *t);
void judge_queues(struct inquiry *q);

/* teardown.c */
struct finding *check_busy(struct inquiry *q, const struct event *failed);
void judge_hangs(struct inquiry *q);

/* cm.c */
void judge_cm_error(struct inquiry *q, const struct event *error);
struct finding *check_cm_call(struct inquiry *q, const struct event *failed);
void judge_rejects(struct inquiry *q);

/* calls.c */
void judge_failed_calls(struct inquiry *q);
/* Whether the process did no more work after the event. Programs probe, and then carry on. */
bool was_fatal(struct inquiry *q, const struct event *event);

/* unexplained.c */
struct finding *unexplained_completion(struct trouble *t, const struct connection *connection,
				       const struct event *completion);
struct finding *unexplained_call(struct inquiry *q, const struct event *failed, const char *detail);
void judge_flush(struct inquiry *q, const struct connection *connection);
void judge_async_errors(struct inquiry *q);

#endif
