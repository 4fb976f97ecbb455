/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads what the trace library keeps in a target (abi/live.h). The target must have a root. */
#ifndef RDMA_TRACE_TARGET_OBJECTS_H
#define RDMA_TRACE_TARGET_OBJECTS_H

#include "capture.h"

#define MOST_LIVE_OBJECTS (1 << 22)

struct live_device {
	char name[64], provider[32];
	/* rdma-core's, such as "56.1" and 56; or "" and 0. */
	char version[16];
	int release;
	/* Of its struct ibv_context. */
	uintptr_t address;
	/* The size of each mapping of a verbs device, by its address. All devices share it. */
	GHashTable *rings;
};

enum live_queue_kind {
	LIVE_CQ,
	LIVE_SRQ,
	LIVE_QP
};

/* What the program last set in a QP. A number of its peer may be RDMA_ABSENT. */
struct qp_setup {
	uint32_t type, state;
	int32_t peer_qp_num, peer_lid;
	uint8_t peer_gid[16];
};

/* An object that has queues. */
struct live_queue {
	enum live_queue_kind kind;
	/* Of the program's struct ibv_cq, ibv_srq or ibv_qp. */
	uintptr_t address;
	int64_t id;
	const struct live_device *device;
	/* It came with a fork, and the parent still runs. */
	bool is_parents;
	/* The program has its ring. unreadable may be NULL. */
	bool is_direct;
	struct direct_ring ring;
	const char *unreadable;
	/* A QP's. */
	uint32_t qp_num;
	int64_t send_cq, recv_cq, srq;
	struct qp_setup setup;
};

struct live_objects {
	/* struct live_device by address, and struct live_queue in the order of their kinds. */
	GHashTable *devices, *rings;
	GArray *queues;
	/* How many the process made itself, and did not inherit. */
	unsigned int own;
	/* How many could not be read, as they kept changing or were damaged. */
	unsigned int unread;
	uint32_t changes;
	bool is_forked;
};

void live_objects_init(struct live_objects *objects, const struct target *target);
/* Adds them to the capture, if there is one, as live_* events. False if the table is damaged. */
bool live_objects_read(const struct target *target, FILE *capture, struct live_objects *objects);
/* Whether nothing was made, changed or destroyed since they were read. */
bool live_objects_hold(const struct target *target, const struct live_objects *objects);
/* For a subprocess that serves one target: reads them again if they have changed. NULL if it cannot. */
const struct live_objects *live_objects_now(const struct target *target);
void live_objects_clear(struct live_objects *objects);
/* The last failed calls and async events. */
void live_past_read(const struct target *target, FILE *capture);
/* False if the counters (abi/counters.h) are off, and hold only what an earlier tool left. */
bool live_slots_are_counting(const struct target *target);
/* Writes the part of each segment of counters that is in use, one after the other. */
void live_slots_copy(const struct target *target, FILE *to);

#endif
