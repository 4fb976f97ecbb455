// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A dumped job in which every rank waits: deadlock, process-died. */
#include "explain/checks.h"
#include "model/counters.h"
#include "model/jobs.h"
#include "model/on_demand.h"
#include "model/threads.h"

/* What the connections of a job lead to. */
struct surroundings {
	/* One whose peer is no longer on a host that was dumped whole, and that host. */
	const struct connection *orphan;
	const struct host *host, *short_of_ranks;
	/* A peer is in another job, or was not dumped. */
	bool has_strangers;
	/* Something may still arrive, or the dump would not show it. */
	bool may_deliver;
};

/* NULL unless the one device at the address is of a host whose processes were all dumped. */
static const struct host *whole_host_at(const struct inquiry *q, const struct connection *c)
{
	const GPtrArray *devices = devices_at(q->model, path_destination(c->attributes));
	const struct host_device *device = devices && devices->len == 1 ? devices->pdata[0] : NULL;
	const GPtrArray *opened =
		device ? indexed(q, OBJECTS_OF_KIND, device->host->index, OBJECT_DEVICE) : NULL;

	if (!opened || !opened->len ||
	    notes_or_empty(AS(object, opened->pdata[0])->source->notes)->whole_host != 1)
		return NULL;
	return device->host;
}

/*
 * For QPs whose paths are not known: a host that was dumped whole, and that lacks all the job's
 * missing ranks. The launcher has told each rank how many share its host.
 */
static const struct host *host_short_of_ranks(const struct job_trouble *t)
{
	g_autoptr(GHashTable) by_host = pair_lists_new();
	const GPtrArray *all = t->job->processes;
	int64_t missing = (int64_t)t->job->job->size - all->len;

	for (guint i = 0; i < all->len; i++)
		g_ptr_array_add(pair_list(by_host, AS(process, all->pdata[i])->host->index, 0),
				all->pdata[i]);
	for (guint i = 0; missing > 0 && i < all->len; i++) {
		const struct process *rank = all->pdata[i];

		if (rank->noted &&
		    notes_or_empty(rank->dump->event->source->notes)->whole_host == 1 &&
		    rank->noted->placement.local_size ==
			    pair_list(by_host, rank->host->index, 0)->len + missing)
			return rank->host;
	}
	return NULL;
}

static void add_connection(const struct job_trouble *t, const struct connection *c,
			   struct surroundings *all)
{
	const struct host *host;

	all->may_deliver |= stuck_sends(c) || time_outs(noted_port(c)) > 0 ||
			    rnr_retries(noted_port(c)) > 0 || kernel_error(c->qp) || has_error(c);
	if (!c->ready || c->ended || !(has_one_peer(c) || is_aimed_dci(c)) ||
	    (c->target && owner_of(c->target)->job == t->job->job))
		return;
	host = c->target ? NULL : c->lacks_path ? all->short_of_ranks : whole_host_at(t->q, c);
	all->has_strangers |= !host;
	if (host && (!all->orphan || asks_for_message(c))) {
		all->orphan = c;
		all->host = host;
	}
}

static struct surroundings surroundings_of(const struct job_trouble *t)
{
	struct surroundings all = { .short_of_ranks = host_short_of_ranks(t) };

	for (guint i = 0; i < t->job->processes->len; i++) {
		const struct process *rank = t->job->processes->pdata[i];
		const GPtrArray *objects = objects_of(t->q, rank);
		bool has_qps = false;

		for (guint j = 0; j < objects->len; j++) {
			if (!connection_of(objects->pdata[j]))
				continue;
			add_connection(t, connection_of(objects->pdata[j]), &all);
			has_qps = true;
		}
		/* Between hosts, a rank with no QP uses a network that no dump sees. */
		all.may_deliver |= rank->dump->lacks_queues || rank->dump->has_completions ||
				   NUMBER(rank->dump->event, shared_memory_changed) ||
				   (!has_qps && t->q->several_hosts);
	}
	return all;
}

/* The first of the ranks that have no process, or RDMA_ABSENT if there are more. */
static int32_t only_missing_rank(const struct job *job)
{
	int32_t rank = 0;

	if ((int32_t)job->ranks->len != job->size - 1)
		return RDMA_ABSENT;
	while (rank < job->size - 1 && g_array_index(job->ranks, int32_t, rank) == rank)
		rank++;
	return rank;
}

struct finding *rank_is_gone(struct job_trouble *t)
{
	g_autofree char *missing = missing_ranks_in_words(t->job->job);
	struct surroundings all;
	struct finding *finding;

	if (!missing)
		return NULL;
	all = surroundings_of(t);
	if (!all.orphan || all.has_strangers ||
	    (t->job->waiting < t->job->processes->len && !asks_for_message(all.orphan)))
		return NULL;
	finding = found(
		NULL,
		"the job has lost {0}, and the others wait: the peer of {1} is no longer on {2}",
		"Look at its output and its core dump. `dmesg` on {2} shows whether memory ran out.",
		STR(g_intern_string(missing)), QP(all.orphan), STR(all.host->name));
	finding->host = all.host->name;
	finding->absent_rank = only_missing_rank(t->job->job) + 1;
	return cite(finding, all.orphan->attributes);
}

/* Whether only one of the ranks themselves could end the standstill. */
static bool is_closed(const struct job_trouble *t)
{
	struct surroundings all;

	if (t->job->processes->len < 2 || t->job->waiting < t->job->processes->len ||
	    !has_all_ranks(t->job) || !was_dumped_at_once(t->job))
		return false;
	all = surroundings_of(t);
	return !all.orphan && !all.has_strangers && !all.may_deliver;
}

/* Any other thread could still send what the others wait for. */
static bool all_threads(const struct job_trouble *t, bool (*test)(const struct dumped_thread *))
{
	for (guint i = 0; i < t->job->processes->len; i++) {
		const GPtrArray *threads = AS(process, t->job->processes->pdata[i])->dump->threads;

		for (guint j = 0; j < threads->len; j++) {
			const struct dumped_thread *thread = threads->pdata[j];

			if (!thread->is_idle && thread->activity != ACTIVITY_RESTING &&
			    !test(thread))
				return false;
		}
	}
	return true;
}

static bool is_stuck(const struct dumped_thread *thread)
{
	return thread->is_stuck;
}

static const struct frame *call_of(const GPtrArray *ranks)
{
	return AS(process, ranks->pdata[0])->dump->lead->place;
}

/* The smaller group comes first; and of two alike, one that waits for a message. */
static int odd_first(const void *left, const void *right)
{
	const GPtrArray *a = *(GPtrArray *const *)left, *b = *(GPtrArray *const *)right;

	if (a->len != b->len)
		return a->len < b->len ? -1 : 1;
	return (call_of(b)->call == CALL_AWAITS) - (call_of(a)->call == CALL_AWAITS);
}

struct finding *calls_do_not_match(struct job_trouble *t)
{
	g_autoptr(GHashTable) by_call = pair_lists_new();
	g_autoptr(GPtrArray) groups = g_ptr_array_new();
	g_autofree char *others = NULL;
	const GPtrArray *odd, *most;
	struct finding *finding;

	if (!all_threads(t, is_stuck) || !is_closed(t))
		return NULL;
	for (guint i = 0; i < t->job->processes->len; i++) {
		struct process *rank = t->job->processes->pdata[i];
		GPtrArray *group = pair_list(by_call, (uintptr_t)rank->dump->lead->place, 0);

		if (!group->len)
			g_ptr_array_add(groups, group);
		g_ptr_array_add(group, rank);
	}
	g_ptr_array_sort(groups, odd_first);
	odd = groups->pdata[0];
	most = groups->pdata[groups->len - 1];
	if (odd == most && call_of(odd)->call != CALL_AWAITS)
		return NULL;
	others = ranks_in_words(most);
	finding = found(
		AS(process, odd->pdata[0])->dump->event,
		"{0} waits in {1}, and {2}; nothing was under way between the ranks for {5}, so none can go on",
		"Make the calls match: each receive needs a send with its tag and communicator, and all ranks must make the same collective calls in the same order.",
		PROCESS(odd->pdata[0]), STACK(call_of(odd)),
		PHRASE(odd == most ? "so does every other rank" : "{3} in {4}"),
		STR(g_intern_string(others)), STACK(call_of(most)), DURATION(t->job->pause));
	for (guint i = 1; odd != most && i < odd->len; i++)
		finding_add_alike(finding, odd->pdata[i]);
	return finding;
}

/* NCCL posts its receives when a kernel is queued, so with a GPU all may ask while one computes. */
struct finding *all_ask_each_other(struct job_trouble *t)
{
	const struct process *first = t->job->processes->pdata[0];
	struct finding *finding;
	GPtrArray *circle;

	for (guint i = 0; i < t->job->processes->len; i++) {
		const struct process *rank = t->job->processes->pdata[i];

		if (rank->dump->uses_gpu || !node_of(t, rank)->blocked)
			return NULL;
	}
	if (!all_threads(t, thread_waits) || !is_closed(t))
		return NULL;
	/* After so many steps, a walk is in its circle. */
	for (guint i = 0; i < t->job->processes->len; i++)
		first = node_of(t, first)->blocked->target;
	circle = wait_circle(t->graph, (struct process *)first);
	finding = found(
		first->dump->event,
		"each rank has waited for {0} or more for a message that the next does not send: {1}",
		"Have all ranks make the same calls in the same order, and send before they wait.",
		DURATION(t->job->pause), CIRCLE(circle));
	finding->circle = circle;
	return finding;
}
