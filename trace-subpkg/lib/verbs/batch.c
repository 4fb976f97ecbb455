// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The memory is mapped, because a thread's first malloc() reserves 64 MiB of address space for
 * good, and takes locks that a signal handler's fork() would wait for.
 */
#include <pthread.h>

#include "batch.h"
#include "mw.h"
#include "pages.h"

#define FIRST_ROOM 16
/* A rare long chain does not leave its memory with the thread. */
#define KEPT_ROOM 1024
#define KEPT_BATCHES 64
#define SGE_SIZE (sizeof(uint64_t) + 2 * sizeof(uint32_t))

__thread struct batch *spare_batch __attribute__((tls_model("initial-exec")));
__thread bool thread_is_watched __attribute__((tls_model("initial-exec")));

static pthread_once_t key_made = PTHREAD_ONCE_INIT;
static pthread_key_t thread_exit_key;
static bool has_key;

static void at_thread_exit(void *unused)
{
	while (spare_batch)
		batch_free(batch_take());
	thread_is_watched = false;
}

static void make_key(void)
{
	has_key = !pthread_key_create(&thread_exit_key, at_thread_exit);
}

static bool watch_thread(void)
{
	HOLD_SIGNALS_IF(true);
	KEEP_ERRNO;

	pthread_once(&key_made, make_key);
	thread_is_watched = has_key && !pthread_setspecific(thread_exit_key, &has_key);
	return thread_is_watched;
}

struct batch *batch_new(void)
{
	KEEP_ERRNO;
	struct batch *batch = map_private(sizeof(*batch));

	if (!batch)
		fire_untraced("request");
	return batch;
}

static void unmap(void *memory, size_t size)
{
	KEEP_ERRNO;

	if (memory)
		munmap(memory, size);
}

static void empty(struct batch *batch)
{
	for (uint32_t i = 0; i < batch->count; i++)
		unmap(batch->requests[i].binding, sizeof(*batch->requests[i].binding));
	batch->count = 0;
	batch->sge_count = 0;
	batch->incomplete = false;
	batch->needs_care = false;
}

void batch_free(struct batch *batch)
{
	if (!batch)
		return;
	empty(batch);
	unmap(batch->requests, batch->room * sizeof(*batch->requests));
	unmap(batch->addrs, batch->sge_room * SGE_SIZE);
	unmap(batch, sizeof(*batch));
}

void batch_put_away(struct batch *batch)
{
	uint32_t others = spare_batch ? spare_batch->others + 1 : 0;

	if (others >= KEPT_BATCHES || batch->room > KEPT_ROOM ||
	    !(thread_is_watched || watch_thread())) {
		batch_free(batch);
		return;
	}
	empty(batch);
	batch->next = spare_batch;
	batch->others = others;
	spare_batch = batch;
}

bool batch_grow(struct batch *batch)
{
	size_t room = batch->room ? 2 * batch->room : FIRST_ROOM;
	struct request *requests;
	KEEP_ERRNO;

	if (batch->incomplete)
		return false;
	batch->needs_care = true;
	requests = room <= BATCH_MAX_REQUESTS ? map_private(room * sizeof(*requests)) : NULL;
	if (!requests) {
		batch->incomplete = true;
		fire_untraced("request");
		return false;
	}
	if (batch->count)
		memcpy(requests, batch->requests, batch->count * sizeof(*requests));
	unmap(batch->requests, batch->room * sizeof(*requests));
	batch->requests = requests;
	batch->room = room;
	return true;
}

/* The three lists share one mapping. */
bool batch_grow_sges(struct batch *batch, size_t more)
{
	size_t count = batch->sge_count, room = 2 * (count + more) + FIRST_ROOM;
	uint32_t *lengths;
	uint64_t *addrs;
	KEEP_ERRNO;

	addrs = more <= BATCH_MAX_SGES && room <= BATCH_MAX_SGES ? map_private(room * SGE_SIZE) :
								   NULL;
	if (!addrs) {
		fire_untraced("request");
		return false;
	}
	lengths = (uint32_t *)(addrs + room);
	if (count) {
		memcpy(addrs, batch->addrs, count * sizeof(*addrs));
		memcpy(lengths, batch->lengths, count * sizeof(*lengths));
		memcpy(lengths + room, batch->lkeys, count * sizeof(*lengths));
	}
	unmap(batch->addrs, batch->sge_room * SGE_SIZE);
	batch->addrs = addrs;
	batch->lengths = lengths;
	batch->lkeys = lengths + room;
	batch->sge_room = room;
	return true;
}

void batch_add_binding(struct batch *batch, struct request *request, const struct ibv_qp *qp,
		       const struct ibv_mw *mw, uint32_t rkey, const struct ibv_mw_bind_info *info)
{
	KEEP_ERRNO;

	batch->needs_care = true;
	request->e.rkey = rkey;
	request->binding = map_private(sizeof(*request->binding));
	if (!request->binding) {
		fire_untraced("request");
		return;
	}
	describe_binding(request->binding, qp, mw, request->e.wr_id, request->e.send_flags, info);
	request->binding->rkey = rkey;
}

void request_fire_refused(const struct request *request, int index, int size, int why)
{
	const struct rdma_core_verbs_post_send *e = &request->e;

	FIRE(post_send_failed, .qp = e->qp, .qp_num = e->qp_num, .wr_id = e->wr_id,
	     .opcode = e->opcode, .send_flags = e->send_flags, .length = e->length,
	     .num_sge = e->num_sge, .index = index, .error = why, .batch = size);
}
