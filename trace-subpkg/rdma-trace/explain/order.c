// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "model/tables.h"
#include "triggers.h"

/* When a fabric fails every QP has a finding, so only this many are shown. */
#define SHOWN_PER_CAUSE 20

static int64_t time_of(const struct finding *finding)
{
	return finding->culprit ? finding->culprit->time : 0;
}

static int root_first(const void *left, const void *right)
{
	const struct finding *a = *(struct finding *const *)left,
			     *b = *(struct finding *const *)right;

	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	return (time_of(a) > time_of(b)) - (time_of(a) < time_of(b));
}

/* Makes the finding the root of each process in its evidence that has none yet. */
static void note_root(struct inquiry *q, GHashTable *roots, struct finding *finding)
{
	for (guint i = 0; finding->rank < RANK_TEARDOWN && i < finding->evidence->len; i++) {
		struct process *process = event_process(q->model, finding->evidence->pdata[i]);

		if (!g_hash_table_contains(roots, process))
			g_hash_table_insert(roots, process, finding);
	}
}

static void add_note(struct inquiry *q, struct finding *note)
{
	g_ptr_array_add(q->all, note);
	g_ptr_array_add(q->notes, note);
}

static GPtrArray *list_for(struct inquiry *q, const struct finding *finding)
{
	if (finding->rank == RANK_NOTE)
		return q->notes;
	return finding->rank == RANK_ADVICE ? q->advice : q->findings;
}

/* A mistake in a program shows in many of its ranks, so findings of one kind are grouped. */
static void note_alike(GHashTable *firsts, struct finding *finding)
{
	uintptr_t job = finding->process ? (uintptr_t)finding->process->job : 0;
	struct finding *first = pair_lookup(firsts, job, finding->kind);

	/* How and when each of these died or stopped is worth its own entry. */
	if (!job || finding->is_silent || finding->rank >= RANK_ADVICE || finding->is_located ||
	    finding->cause == PROCESS_DIED || finding->cause == NOT_POLLING)
		return;
	if (!first) {
		pair_insert(firsts, job, finding->kind, finding);
	} else if (first->process != finding->process) {
		finding_add_alike(first, finding->process);
		finding->is_repeat = true;
	}
}

static void fold_into(struct finding *root, const struct finding *effect)
{
	cite(root, effect->culprit);
	finding_add_affected(root, effect->process);
	for (guint i = 0; effect->affected && i < effect->affected->len; i++)
		finding_add_affected(root, effect->affected->pdata[i]);
}

void put_in_order(struct inquiry *q)
{
	g_autoptr(GHashTable) roots = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) firsts = pair_table_new(NULL);
	unsigned int count[NO_CAUSE] = {};

	g_ptr_array_sort(q->all, root_first);
	for (guint i = 0; i < q->all->len; i++)
		if (!AS(finding, q->all->pdata[i])->follows)
			note_root(q, roots, q->all->pdata[i]);
	for (guint i = 0; i < q->all->len; i++) {
		struct finding *finding = q->all->pdata[i];
		struct finding *root = g_hash_table_lookup(roots, finding->follows);
		enum cause cause = finding->rank == RANK_NOTE ? NO_CAUSE : finding->cause;

		if (root && !known_before(finding->culprit, root->culprit)) {
			fold_into(root, finding);
			continue;
		}
		note_alike(firsts, finding);
		if (!finding->is_silent &&
		    (cause == NO_CAUSE || ++count[cause] <= SHOWN_PER_CAUSE)) {
			note_root(q, roots, finding);
			g_ptr_array_add(list_for(q, finding), finding);
		}
	}
	for (int cause = 0; cause < NO_CAUSE; cause++)
		if (count[cause] > SHOWN_PER_CAUSE)
			add_note(q, found(NULL, "{0} more findings of {1} are not shown", NULL,
					  INT(count[cause] - SHOWN_PER_CAUSE),
					  STR(cause_names[cause])));
	if (q->search_cut)
		add_note(
			q,
			found_variant(
				1, NULL,
				"too many QPs have no peer to compare them all, so a wrong QP number or address may have been missed",
				NULL));
}
