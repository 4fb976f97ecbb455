// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "checks.h"
#include "triggers.h"

/* A failure to free something harms no program that then exits with 0. */
static bool is_part_of_a_good_end(const struct inquiry *q, const struct event *event,
				  enum rank rank)
{
	static const char *const frees[] = { "destroy_", "dealloc_", "dereg_", "close_" };

	for (size_t i = 0; event && rank < RANK_ADVICE && i < G_N_ELEMENTS(frees); i++)
		if (event->type->error && g_str_has_prefix(event->type->name, frees[i]))
			return !event_process(q->model, event)->lifetime.exit_status &&
			       was_fatal(q, event);
	return false;
}

static enum rank rank_of(const struct inquiry *q, struct finding *finding, enum rank rank)
{
	if (rank == RANK_IF_FATAL)
		finding->overcome = !was_fatal(q, finding->culprit);
	finding->overcome |= is_part_of_a_good_end(q, finding->culprit, rank);
	if (finding->overcome)
		return RANK_NOTE;
	if (finding->is_effect)
		return RANK_EFFECT;
	return rank == RANK_IF_FATAL ? RANK_FAULT : rank;
}

static struct finding *file(struct inquiry *q, struct finding *finding, const char *check,
			    enum cause cause, enum rank rank)
{
	struct finding *earlier = g_hash_table_lookup(q->by_culprit, finding->culprit);

	if (finding->filed)
		return finding;
	if (finding->culprit && earlier && earlier->cause == cause) {
		cite_events(earlier, (const struct event **)finding->evidence->pdata,
			    finding->evidence->len);
		finding_free(finding);
		return earlier;
	}
	finding->filed = true;
	finding->kind += MAX_VARIANTS * g_quark_from_static_string(check);
	finding->cause = cause;
	finding->rank = rank_of(q, finding, rank);
	if (finding->culprit) {
		finding->process = event_process(q->model, finding->culprit);
		finding->host = finding->process->host->name;
	}
	if (finding->explains)
		finding->explains->rank = RANK_EFFECT;
	if (rank == RANK_FAILED_CALL)
		finding->follows = finding->process;
	if (finding->rank < RANK_ADVICE)
		g_hash_table_insert(q->by_culprit, (void *)finding->culprit, finding);
	for (guint i = 0; i < finding->evidence->len; i++)
		g_hash_table_add(q->cited, finding->evidence->pdata[i]);
	g_ptr_array_add(q->all, finding);
	return finding;
}

static struct finding *each_access(struct send_trouble *t,
				   struct finding *check(struct send_trouble *,
							 const struct access *))
{
	struct finding *finding = NULL;

	for (guint i = 0; !finding && i < t->accesses->len; i++)
		finding = check(t, &g_array_index(t->accesses, struct access, i));
	return finding;
}

static struct finding *each_destination(struct send_trouble *t,
					struct finding *check(struct send_trouble *,
							      const struct destination *))
{
	GHashTableIter iterator;
	void *to;

	if (!t->sender->destinations)
		return NULL;
	g_hash_table_iter_init(&iterator, t->sender->destinations);
	while (g_hash_table_iter_next(&iterator, NULL, &to)) {
		struct finding *finding = check(t, to);

		if (finding)
			return cite(finding, AS(destination, to)->path);
	}
	return NULL;
}

struct finding *judge(struct inquiry *q, enum trigger trigger, void *trouble)
{
	struct finding *finding;

#define CHECK(kind, triggers, function, cause, rank)               \
	if (trigger & (triggers) && (finding = function(trouble))) \
		return file(q, finding, #function, cause, RANK_##rank);
#define EACH(item, triggers, function, cause, rank)                             \
	if (trigger & (triggers) && (finding = each_##item(trouble, function))) \
		return file(q, finding, #function, cause, RANK_##rank);
#include "table.h"
	return NULL;
}

void judge_if_new(struct inquiry *q, enum trigger trigger, const GPtrArray *events,
		  struct process *process)
{
	for (guint i = 0; events && i < events->len; i++)
		if (!g_hash_table_contains(q->cited, events->pdata[i]))
			JUDGE(event, q, trigger, events->pdata[i],
			      process ?: event_process(q->model, events->pdata[i]), trigger);
}
