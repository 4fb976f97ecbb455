/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The objects of the software mlx5. All its processes, and the adapter, map one file of them. */
#ifndef SOFT_TABLE_H
#define SOFT_TABLE_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <infiniband/verbs.h>

/* An object's number is its place in the table, whatever its kind. */
#define SOFT_FIRST_NUMBER 0x100
#define SOFT_OBJECTS (1 << 16)
#define SOFT_LIDS 64
#define SOFT_KEY_SHIFT 8
#define SOFT_MOST_MESSAGE_LOG 30
/* No doorbell record arms a CQ with this. */
#define SOFT_NOT_ARMED UINT32_MAX

enum soft_kind {
	SOFT_FREE,
	SOFT_UMEM,
	SOFT_KEY,
	SOFT_CQ,
	SOFT_SRQ,
	SOFT_QP
};
enum soft_service {
	SOFT_RC,
	SOFT_UD,
	SOFT_DCI,
	SOFT_DCT
};

/* The addresses are those of the owner. */
struct soft_ring {
	uint64_t entries, doorbell;
	uint32_t depth, stride;
	/* How many entries the adapter has taken or written. */
	uint32_t done;
};

struct soft_region {
	uint64_t address, iova, length;
	uint32_t access;
};

struct soft_cq {
	struct soft_ring ring;
	/* The owner's descriptor of a pipe that gets the cookie for each event, or 0. */
	int channel;
	uint64_t cookie;
	/* The arming that was last answered; and ring.done after the last solicited entry. */
	uint32_t answered, solicited;
};

struct soft_srq {
	struct soft_ring ring;
	bool is_list;
	uint32_t next;
};

struct soft_qp {
	enum soft_service service;
	enum ibv_qp_state state;
	struct soft_ring sq, rq;
	uint32_t send_cq, recv_cq, srq, user_index;
	uint32_t peer;
	uint16_t peer_lid, pkey_index;
	uint8_t timeout, retry_count, rnr_retry, min_rnr_timer;
	/* What the oldest request will fail with if it goes on waiting, and since when it does. */
	uint8_t waits_for;
	int64_t waits_since;
};

struct soft_object {
	enum soft_kind kind;
	pid_t pid;
	uint16_t lid;
	uint32_t pd;
	union {
		struct soft_region region;
		struct soft_cq cq;
		struct soft_srq srq;
		struct soft_qp qp;
	};
};

struct soft_table {
	pthread_mutex_t lock;
	uint32_t added;
	/* By the LIDs of the sender and the receiver. */
	bool drops[SOFT_LIDS][SOFT_LIDS];
	struct soft_object objects[SOFT_OBJECTS];
};

extern struct soft_table *soft_table;

/* These two end the program if they fail. The file is $SOFT_MLX5. */
void soft_create_table(void);
void soft_lock(void);
void soft_unlock(void);

/* The caller's LID: $SOFT_MLX5_LID, or 1. Processes with one LID are as on one host. */
uint16_t soft_lid(void);
/* The rest need the lock. This one makes the caller the owner, and returns the number. */
uint32_t soft_add(struct soft_object object);
/* NULL if there is none of that kind. */
struct soft_object *soft_find(uint32_t number, enum soft_kind kind);
void soft_set_state(struct soft_qp *qp, enum ibv_qp_state state);

static inline uint32_t soft_number(const struct soft_object *object)
{
	return (uint32_t)(object - soft_table->objects);
}

#endif
