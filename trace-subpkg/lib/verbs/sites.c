// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "sites.h"

#include <libibverbs/trace_define.h>

#include "library.h"
#include "objects.h"

struct watches watches;
bool counting;

static void set_watch(struct watch *watch, bool always, const struct rdma_trace_site *success,
		      const struct rdma_trace_site *failure)
{
	static const int one = 1;

	/* Other threads read it without a lock, so it is written only to change it. */
	if (watch->success == &one || (!always && watch->success == success->recording))
		return;
	watch->success = always ? &one : success->recording;
	watch->failure = failure->recording;
}

#define SET_WATCH(event)                                                        \
	set_watch(&watches.event, always, &rdma_core_verbs_##event##_semaphore, \
		  &rdma_core_verbs_##event##_failed_semaphore)

void verbs_bind(unsigned int mode, const struct backend *backend)
{
	bool always = mode & (RDMA_TRACE_USDT | RDMA_TRACE_COUNTERS);

	objects_lock();
	if (!counting && (mode & RDMA_TRACE_COUNTERS))
		counting = true;
	bind_sites(rdma_trace_sites, backend);
	SET_WATCH(post_send);
	SET_WATCH(post_recv);
	SET_WATCH(post_srq_recv);
	SET_WATCH(post_wq_recv);
	SET_WATCH(completion);
	SET_WATCH(req_notify_cq);
	objects_unlock();
}

void fire_untraced(const char *what)
{
	FIRE(untraced, what);
}
