// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <netinet/in.h>
#include <sys/param.h>
#include <unistd.h>

#include "attach.h"
#include "errors.h"
#include "own_memory.h"
#include "queues.h"
#include "verbs/hooks.h"
#include "verbs/qp.h"

#define MOST_SEARCHED 4096
/* The position wraps, so the last entries are searched even if it has hardly moved. */
#define LEAST_SEARCHED 64

/* Through the kernel, since a ring may be on a GPU, or freed. */
static bool read_own(const void *unused, uint64_t address, void *to, size_t size)
{
	return !copy_safely(to, address, size);
}

static const struct direct_memory own = { read_own, NULL };

static void fire_if_error(const struct direct_completion *completion, void *data)
{
	const struct direct *cq = data, *qp;
	struct rdma_core_verbs_direct_error e = { .dev = cq->e.dev, .cq = cq->e.object };
	char gid[INET6_ADDRSTRLEN];

	if (!completion->is_error)
		return;
	qp = object_numbered(cq->object.device, OBJECT_QP, completion->qp_num);
	e.qp = qp ? qp->e.object : RDMA_ABSENT;
	direct_describe_error(&own, qp ? &qp->ring : NULL, completion, &e, gid);
	rdma_core_verbs_direct_error_fire(&e);
}

/* With the objects locked. */
static void search(struct direct *cq, bool all)
{
	struct direct_position position;
	uint32_t count;

	if (!cq || cq->kind != OBJECT_CQ || !direct_find_position(&own, &cq->ring, &position))
		return;
	count = all ? position.kept : (position.written - cq->searched) & (2 * cq->ring.count - 1);
	cq->searched = position.written;
	if (count)
		direct_completions(
			&own, &cq->ring, position.written,
			MIN(MAX(count, LEAST_SEARCHED), MIN(position.kept, MOST_SEARCHED)),
			fire_if_error, cq);
}

static bool is_wanted(void)
{
	return WANTED(direct_error) && !is_unwatched();
}

void direct_check_qp(const struct qp *qp)
{
	KEEP_ERRNO;

	if (!qp || !is_wanted())
		return;
	objects_lock();
	search(direct_of(qp->e.send_cq), false);
	search(direct_of(qp->e.recv_cq), false);
	objects_unlock();
}

void direct_note_change(const struct qp *qp, const struct ibv_qp_attr *attr, int mask)
{
	struct direct *direct;

	if (!qp || !(mask & IBV_QP_STATE) ||
	    (attr->qp_state != IBV_QPS_RESET && attr->qp_state != IBV_QPS_ERR))
		return;
	direct_check_qp(qp);
	direct = attr->qp_state == IBV_QPS_RESET ? direct_of(qp->object.id) : NULL;
	if (!direct)
		return;
	object_begin_change(&direct->object);
	direct->ring.was_reset = true;
	object_end_change(&direct->object);
}

static bool has_searched;

static void search_all(struct object *object)
{
	/* A child shares no ring with the device. */
	if (live.forked_by && (uint64_t)(object->id - live.id_base) > UINT32_MAX)
		return;
	search((struct direct *)object, true);
	has_searched = true;
}

void hook_ending(void)
{
	KEEP_ERRNO;

	if (!is_wanted() || !objects_lock_briefly())
		return;
	objects_for_each(OBJECT_DIRECT, search_all);
	objects_unlock();
	if (has_searched)
		FIRE(direct_end, getpid());
}
