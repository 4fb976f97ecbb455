// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <pthread.h>
#include <stdlib.h>

#include "batch.h"
#include "mw.h"

#define FIRST_ROOM 16
/* A rare long chain does not leave its memory with the thread. */
#define KEPT_ROOM 1024

__thread struct batch *spare_batch __attribute__((tls_model("initial-exec")));
__thread bool thread_is_watched __attribute__((tls_model("initial-exec")));

static pthread_once_t key_made = PTHREAD_ONCE_INIT;
static pthread_key_t thread_exit_key;
static bool has_key;

static void at_thread_exit(void *unused)
{
	batch_free(spare_batch);
	spare_batch = NULL;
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
	HOLD_SIGNALS_IF(true);
	KEEP_ERRNO;
	struct batch *batch = calloc(1, sizeof(*batch));

	if (!batch)
		fire_untraced("request");
	return batch;
}

static void empty(struct batch *batch)
{
	uint32_t i;

	for (i = 0; i < batch->count; i++) {
		if (batch->requests[i].binding) {
			HOLD_SIGNALS_IF(true);
			KEEP_ERRNO;

			free(batch->requests[i].binding);
		}
	}
	batch->count = 0;
	batch->sge_count = 0;
	batch->incomplete = false;
	batch->needs_care = false;
}

void batch_free(struct batch *batch)
{
	HOLD_SIGNALS_IF(batch);
	KEEP_ERRNO;

	if (!batch)
		return;
	empty(batch);
	free(batch->requests);
	free(batch->addrs);
	free(batch->lengths);
	free(batch->lkeys);
	free(batch);
}

void batch_put_away(struct batch *batch)
{
	if (spare_batch || batch->room > KEPT_ROOM || !(thread_is_watched || watch_thread())) {
		batch_free(batch);
		return;
	}
	empty(batch);
	spare_batch = batch;
}

/* Leaves the array as it was if there is no memory. */
#define RESIZE(array, count)                                                \
	({                                                                  \
		void *resized = realloc(array, (count) * sizeof(*(array))); \
                                                                            \
		if (resized)                                                \
			(array) = resized;                                  \
		resized != NULL;                                            \
	})

bool batch_grow(struct batch *batch)
{
	size_t room = batch->room ? 2 * batch->room : FIRST_ROOM;
	HOLD_SIGNALS_IF(!batch->incomplete);
	KEEP_ERRNO;

	if (batch->incomplete)
		return false;
	batch->needs_care = true;
	if (room > BATCH_MAX_REQUESTS || !RESIZE(batch->requests, room)) {
		batch->incomplete = true;
		fire_untraced("request");
		return false;
	}
	batch->room = room;
	return true;
}

bool batch_grow_sges(struct batch *batch, size_t more)
{
	size_t room = 2 * (batch->sge_count + more) + FIRST_ROOM;
	HOLD_SIGNALS_IF(true);
	KEEP_ERRNO;

	if (more > BATCH_MAX_SGES || room > BATCH_MAX_SGES || !RESIZE(batch->addrs, room) ||
	    !RESIZE(batch->lengths, room) || !RESIZE(batch->lkeys, room)) {
		fire_untraced("request");
		return false;
	}
	batch->sge_room = room;
	return true;
}

void batch_add_binding(struct batch *batch, struct request *request, const struct ibv_qp *qp,
		       const struct ibv_mw *mw, uint32_t rkey, const struct ibv_mw_bind_info *info)
{
	HOLD_SIGNALS_IF(true);
	KEEP_ERRNO;

	batch->needs_care = true;
	request->e.rkey = rkey;
	request->binding = malloc(sizeof(*request->binding));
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
