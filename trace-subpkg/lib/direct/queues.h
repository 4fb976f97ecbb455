/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Queues whose rings the program has, and the numbers by which DEVX commands name objects. */
#ifndef RDMA_TRACE_DIRECT_QUEUES_H
#define RDMA_TRACE_DIRECT_QUEUES_H

#include <trace-subpkg/abi/direct.h>

#include "verbs/wrap.h"

struct direct {
	struct object object;
	struct rdma_core_verbs_direct_queue e;
	struct direct_ring ring;
	/* Of the object whose ring it is. */
	enum object_kind kind;
	/* A CQ's position when it was last searched for errors. */
	uint32_t searched;
};

static inline struct direct *direct_of(int64_t id)
{
	return id > 0 ? object_find(direct_key(id), OBJECT_DIRECT) : NULL;
}

/* unreadable may be NULL. An object that has its ring already stays as it is. */
void direct_add(const struct object *owner, const struct direct_ring *ring, const char *unreadable);

/* key is the object's, or NULL to forget the number. */
void number_set(struct device *device, enum object_kind kind, uint32_t number, const void *key);
/* NULL if no object of that kind is known to have the number. */
void *object_numbered(const struct device *device, enum object_kind kind, uint32_t number);
/* Its id, or RDMA_ABSENT. */
int64_t id_numbered(const struct device *device, enum object_kind kind, uint32_t number);

#endif
