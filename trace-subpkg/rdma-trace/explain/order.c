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

/* Outside a job, the same words about the same line of the same program are one mistake. */
static uint64_t mistake_of(const struct inquiry *q, const struct finding *finding)
{
	const struct frame *line = stack_of(q->model, finding->culprit);
	uint64_t key = g_str_hash(finding->process->name);

	for (; line; line = line->caller)
		key = key * 31 + g_str_hash(line->function ?: "") + line->line + line->offset;
	for (int i = 0; i < MAX_FACTS; i++)
		if (finding->facts[i].kind == FACT_PHRASE)
			key = key * 31 + (uintptr_t)finding->facts[i].text;
	/* No job has an odd address. */
	return (key * 31 + (uintptr_t)finding->summary) * 2 + 1;
}

/* A mistake shows in many ranks, or on many QPs, so findings of one kind are grouped. */
static void note_alike(const struct inquiry *q, GHashTable *firsts, struct finding *finding)
{
	struct finding *first;
	uint64_t group;

	/* How and when each of these died or stopped is worth its own entry. */
	if (!finding->process || finding->is_silent || finding->rank >= RANK_ADVICE ||
	    finding->is_located || finding->cause == PROCESS_DIED || finding->cause == NOT_POLLING)
		return;
	group = (uintptr_t)finding->process->job ?: mistake_of(q, finding);
	first = pair_lookup(firsts, group, finding->kind);
	if (!first) {
		pair_insert(firsts, group, finding->kind, finding);
		return;
	}
	/* The same table says which processes a first finding has listed. */
	if (first->process != finding->process &&
	    !pair_lookup(firsts, (uintptr_t)first, finding->process->index)) {
		pair_insert(firsts, (uintptr_t)first, finding->process->index, first);
		finding_add_alike(first, finding->process);
	}
	first->repeats += 1 + finding->repeats;
	finding->is_repeat = true;
}

/* A program that never reads a status goes on with wrong data. */
static void note_ignored_failure(const struct inquiry *q, struct finding *finding)
{
	bool is_ignored = false, is_known = false;

	for (guint i = 0; i < finding->evidence->len; i++) {
		const struct event *event = finding->evidence->pdata[i];
		const struct process *process = event_process(q->model, event);

		if (!event_is(event, EV(completion_failed)) || process->lifetime.exit_status)
			continue;
		is_ignored = true;
		/* Under a launcher or a script, only the status of that is known. */
		is_known |= !process->noted->exit_status;
	}
	if (!is_ignored || finding->rank >= RANK_ADVICE)
		return;
	finding->ending =
		is_known ? "The program went on after the failed completion, and exited with 0." :
			   "The command still exited with 0.";
	finding->first_fix =
		finding->first_fix ?:
			"Make sure that the program checks the status of each completion. ";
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
	unsigned int count[NO_CAUSE] = {}, repeats[NO_CAUSE] = {};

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
		note_alike(q, firsts, finding);
		note_ignored_failure(q, finding);
		if (finding->is_silent)
			continue;
		/* Repeats have a count, and their own limit, so that they crowd out no other mistake. */
		if (cause == NO_CAUSE ||
		    ++(finding->is_repeat ? repeats : count)[cause] <=
			    SHOWN_PER_CAUSE - (unsigned int)finding->is_repeat) {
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
