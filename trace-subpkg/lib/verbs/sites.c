// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "sites.h"

#include <libibverbs/trace_define.h>

#include "library.h"

struct watches watches;

static void set_watch(struct watch *watch, bool always, const struct rdma_trace_site *success,
		      const struct rdma_trace_site *failure, const struct rdma_trace_site *other)
{
	static const int one = 1;

	/* Other threads read it without a lock, so it is written only to change it. */
	if (watch->success == &one || (!always && watch->success == success->recording &&
				       watch->failure == failure->recording))
		return;
	watch->success = always ? &one : success->recording;
	watch->failure = failure->recording;
	watch->other = other ? other->recording : NULL;
}

#define SITE(event) (&rdma_core_verbs_##event##_semaphore)
#define SET_WATCH(event, other) \
	set_watch(&watches.event, always, SITE(event), SITE(event##_failed), other)

void verbs_bind(unsigned int mode, const struct backend *backend)
{
	bool always = mode & (RDMA_TRACE_USDT | RDMA_TRACE_COUNTERS);

	bind_sites(rdma_trace_sites, backend);
	SET_WATCH(post_send, SITE(post_bind_mw));
	SET_WATCH(post_recv, NULL);
	SET_WATCH(post_srq_recv, NULL);
	SET_WATCH(post_wq_recv, NULL);
	SET_WATCH(completion, SITE(poll_cq_failed));
	SET_WATCH(req_notify_cq, NULL);
}

bool is_data_path_event(const char *name)
{
	static const char *const starts[] = { ":post_", ":completion", ":poll_", ":req_notify",
					      NULL };

	for (size_t i = 0; starts[i]; i++)
		if (strstr(name, starts[i]))
			return true;
	return false;
}

void fire_untraced(const char *what)
{
	FIRE(untraced, what);
}
