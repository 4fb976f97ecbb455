// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "families.h"

/* When a fabric fails, every QP does. */
#define SHOWN_PER_CAUSE 20
#define EVIDENCE_KEPT 12
#define SEARCH_STEPS 2000000

const char *const cause_names[CAUSES] = {
	[PEER_QP_MISSING] = "peer-qp-missing",
	[GID_UNREACHABLE] = "gid-unreachable",
	[MISSING_GRH] = "missing-grh",
	[BAD_QP_TRANSITION] = "bad-qp-transition",
	[MTU_MISMATCH] = "mtu-mismatch",
	[PSN_MISMATCH] = "psn-mismatch",
	[RECEIVER_NOT_READY] = "receiver-not-ready",
	[RECEIVE_TOO_SMALL] = "receive-too-small",
	[LOCAL_RANGE] = "local-range",
	[REMOTE_RANGE] = "remote-range",
	[STALE_KEY] = "stale-key",
	[ACCESS_FLAGS] = "access-flags",
	[WRONG_PD] = "wrong-pd",
	[MEMLOCK_LIMIT] = "memlock-limit",
	[SEND_QUEUE_FULL] = "send-queue-full",
	[CQ_OVERRUN] = "cq-overrun",
	[UNACKED_EVENTS] = "unacked-events",
	[RESOURCE_BUSY] = "resource-busy",
	[CM_REJECTED] = "cm-rejected",
	[UNEXPLAINED] = "unexplained",
};

const char *say(struct inquiry *q, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return g_string_chunk_insert_const(q->strings, text);
}

static const char *sentence(struct inquiry *q, const char *text)
{
	bool identifier = text[strcspn(text, " _")] == '_';

	return say(q, "%c%s.", identifier ? *text : g_ascii_toupper(*text), text + 1);
}

guint qps_to_search(struct inquiry *q)
{
	if (q->searched > SEARCH_STEPS)
		return 0;
	q->searched += q->model->qps->len;
	return q->model->qps->len;
}

void add_note(struct inquiry *q, const char *text)
{
	const char *note = sentence(q, text);

	if (q->notes->len < SHOWN_PER_CAUSE && !g_ptr_array_find(q->notes, note, NULL))
		g_ptr_array_add(q->notes, (char *)note);
}

struct finding *cite_events(struct finding *finding, const struct event **events, size_t count)
{
	for (size_t i = 0; i < count && finding->evidence->len < EVIDENCE_KEPT; i++)
		if (events[i] && !g_ptr_array_find(finding->evidence, events[i], NULL))
			g_ptr_array_add(finding->evidence, (void *)events[i]);
	return finding;
}

static enum rank usual_rank(enum cause cause)
{
	switch (cause) {
	case CM_REJECTED:
		return RANK_SEQUEL;
	case UNEXPLAINED:
		return RANK_UNKNOWN;
	case UNACKED_EVENTS:
	case RESOURCE_BUSY:
		return RANK_TEARDOWN;
	default:
		return RANK_FAULT;
	}
}

struct finding *add_finding(struct inquiry *q, enum cause cause, const struct event *culprit,
			    const char *summary, const char *fix)
{
	struct finding *finding = g_hash_table_lookup(q->by_culprit, culprit);
	struct process *process = event_process(q->model, culprit);

	if (finding && finding->cause == cause)
		return finding;
	if (q->several_processes)
		summary = say(q, "in %s, %s", process_name(q, process), summary);
	finding = g_new(struct finding, 1);
	*finding = (struct finding){
		.cause = cause,
		.rank = usual_rank(cause),
		.culprit = culprit,
		.process = process,
		.summary = sentence(q, summary),
		.fix = fix,
		.evidence = g_ptr_array_new(),
	};
	g_ptr_array_add(q->all, finding);
	g_hash_table_insert(q->by_culprit, (void *)culprit, finding);
	return cite(finding, culprit);
}

static void free_finding(void *data)
{
	struct finding *finding = data;

	g_ptr_array_unref(finding->evidence);
	g_free(finding);
}

static int root_first(const void *left, const void *right)
{
	const struct finding *a = *(struct finding *const *)left,
			     *b = *(struct finding *const *)right;

	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	return (a->culprit->time > b->culprit->time) - (a->culprit->time < b->culprit->time);
}

/* The first fault of each process that it touches. */
static void note_root(struct inquiry *q, GHashTable *roots, struct finding *finding)
{
	for (guint i = 0; finding->rank != RANK_TEARDOWN && i < finding->evidence->len; i++) {
		struct process *process = event_process(q->model, finding->evidence->pdata[i]);

		if (!g_hash_table_contains(roots, process))
			g_hash_table_insert(roots, process, finding);
	}
}

static void put_in_order(struct inquiry *q)
{
	g_autoptr(GHashTable) roots = g_hash_table_new(NULL, NULL);
	unsigned int count[CAUSES] = {};

	g_ptr_array_sort(q->all, root_first);
	for (guint i = 0; i < q->all->len; i++)
		if (!AS(finding, q->all->pdata[i])->follows)
			note_root(q, roots, q->all->pdata[i]);
	for (guint i = 0; i < q->all->len; i++) {
		struct finding *finding = q->all->pdata[i];
		struct finding *root = g_hash_table_lookup(roots, finding->follows);

		if (root && !known_before(finding->culprit, root->culprit)) {
			cite(root, finding->culprit);
		} else if (++count[finding->cause] <= SHOWN_PER_CAUSE) {
			note_root(q, roots, finding);
			g_ptr_array_add(q->findings, finding);
		}
	}
	for (int cause = 0; cause < CAUSES; cause++)
		if (count[cause] > SHOWN_PER_CAUSE)
			g_ptr_array_add(q->notes,
					(char *)say(q, "%u more findings of %s are not shown.",
						    count[cause] - SHOWN_PER_CAUSE,
						    cause_names[cause]));
}

static void count_processes(struct inquiry *q)
{
	const struct process *first = NULL;

	for (guint i = 0; i < q->model->processes->len; i++) {
		const struct process *process = q->model->processes->pdata[i];

		if (process->pid == RDMA_ABSENT)
			continue;
		q->several_processes |= first != NULL;
		first = first ?: process;
		q->several_hosts |= first->host != process->host;
	}
}

struct inquiry *inquire(struct model *model)
{
	struct inquiry *q = g_new(struct inquiry, 1);

	*q = (struct inquiry){
		.model = model,
		.objects = model_objects(model),
		.all = g_ptr_array_new_with_free_func(free_finding),
		.findings = g_ptr_array_new(),
		.notes = g_ptr_array_new(),
		.by_culprit = g_hash_table_new(NULL, NULL),
		.refused_qps = g_hash_table_new(NULL, NULL),
		.stuck = g_hash_table_new(NULL, NULL),
		.grants =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
		.strings = g_string_chunk_new(4096),
	};
	count_processes(q);
	index_grants(q);
	/* Each step may look at what the earlier ones found. */
	judge_failed_calls(q);
	judge_connections(q);
	judge_queues(q);
	judge_hangs(q);
	judge_rejects(q);
	judge_async_errors(q);
	put_in_order(q);
	return q;
}

void inquiry_free(struct inquiry *q)
{
	g_ptr_array_unref(q->objects);
	g_ptr_array_unref(q->all);
	g_ptr_array_unref(q->findings);
	g_ptr_array_unref(q->notes);
	g_hash_table_unref(q->by_culprit);
	g_hash_table_unref(q->refused_qps);
	g_hash_table_unref(q->stuck);
	g_hash_table_unref(q->grants);
	g_string_chunk_free(q->strings);
	g_free(q);
}
