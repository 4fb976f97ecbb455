// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "checks.h"
#include "judge.h"

static const struct check {
	uint64_t triggers;
	struct finding *(*function)(struct trouble *t);
	enum cause cause;
	enum rank rank;
} checks[] = {
#define CHECK(triggers, function, cause, rank) { triggers, function, cause, RANK_##rank },
#include "table.h"
};

static enum rank rank_of(struct trouble *t, const struct check *check, struct finding *finding)
{
	if (check->rank == RANK_IF_FATAL)
		finding->overcome = !was_fatal(t->q, t->event);
	if (finding->overcome)
		return RANK_NOTE;
	if (finding->is_sequel)
		return RANK_SEQUEL;
	return check->rank == RANK_IF_FATAL ? RANK_FAULT : check->rank;
}

/* From 1. A check that has several rows has one number. */
static unsigned int number_of(const struct check *check)
{
	unsigned int row = 0;

	while (checks[row].function != check->function || checks[row].cause != check->cause)
		row++;
	return row + 1;
}

static struct finding *file(struct trouble *t, const struct check *check, struct finding *finding)
{
	struct inquiry *q = t->q;
	struct finding *twin = g_hash_table_lookup(q->by_culprit, finding->culprit);

	if (finding->culprit && twin && twin->cause == check->cause) {
		cite_events(twin, (const struct event **)finding->evidence->pdata,
			    finding->evidence->len);
		finding_free(finding);
		return twin;
	}
	finding->filed = true;
	finding->kind += MAX_VARIANTS * number_of(check);
	finding->cause = check->cause;
	finding->rank = rank_of(t, check, finding);
	if (finding->culprit) {
		finding->process = event_process(q->model, finding->culprit);
		finding->host = finding->process->host->name;
	}
	if (finding->explains)
		finding->explains->rank = RANK_SEQUEL;
	if (finding->rank == RANK_NOTE && t->is_repeat)
		finding->is_silent = true;
	if (finding->rank < RANK_ADVICE)
		g_hash_table_insert(q->by_culprit, (void *)finding->culprit, finding);
	for (guint i = 0; i < finding->evidence->len; i++)
		g_hash_table_add(q->cited, finding->evidence->pdata[i]);
	g_ptr_array_add(q->all, finding);
	return finding;
}

struct finding *judge(struct trouble *t)
{
	for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
		struct finding *finding =
			checks[i].triggers & t->trigger ? checks[i].function(t) : NULL;

		if (finding)
			return finding->filed ? finding : file(t, &checks[i], finding);
	}
	return NULL;
}
