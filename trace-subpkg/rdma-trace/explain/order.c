// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "order.h"

/* When a fabric fails, every QP does. */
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

/* The first fault of each process that it touches. */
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

void put_in_order(struct inquiry *q)
{
	g_autoptr(GHashTable) roots = g_hash_table_new(NULL, NULL);
	unsigned int count[NO_CAUSE + 1] = {};

	g_ptr_array_sort(q->all, root_first);
	for (guint i = 0; i < q->all->len; i++)
		if (!AS(finding, q->all->pdata[i])->follows)
			note_root(q, roots, q->all->pdata[i]);
	for (guint i = 0; i < q->all->len; i++) {
		struct finding *finding = q->all->pdata[i];
		struct finding *root = g_hash_table_lookup(roots, finding->follows);
		enum cause cause = finding->rank == RANK_NOTE ? NO_CAUSE : finding->cause;

		if (root && !known_before(finding->culprit, root->culprit)) {
			cite(root, finding->culprit);
		} else if (finding->summary && ++count[cause] <= SHOWN_PER_CAUSE) {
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
			found(NULL,
			      "too many QPs have no peer to compare them all, so a wrong QP number or address may have been missed",
			      NULL));
}
