// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * straggler. Every rank of a job runs at the pace of the slowest. But messages lie
 * waiting only at that one, while what it sends is polled at once.
 */
#include "explain/checks.h"
#include "model/offsets.h"
#include "model/on_demand.h"

/* The longest waits are ignored: they may be a slow start or a checkpoint. */
#define WAITS_IGNORED 2
#define LEAST_WAITS 5
/* The fewest steps that count. One wait may span several steps. */
#define LEAST_STEPS 8
/* How many times longer its messages must lie than those of the others. */
#define CONTRAST 4

#define SLOW_FIX \
	"Find what it does that the others do not: more work, a slower or shared CPU, I/O or swapping."

/* How the sampled messages of one connection lay at its peer. */
struct lateness {
	/* The part of the time in which one lay there. */
	double share;
	/* The length of the waits in which most of that time passed, and their number. */
	int64_t wait, waits;
	unsigned int messages;
};

static int longest_first(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a < b) - (a > b);
}

static struct lateness sum_up(int64_t *waits, unsigned int count, double span)
{
	struct lateness lateness = { .messages = count };
	double sum = 0, part = 0;

	if (count < LEAST_WAITS)
		return lateness;
	qsort(waits, count, sizeof(*waits), longest_first);
	for (unsigned int i = 0; i < count; i++) {
		if (i < WAITS_IGNORED)
			span -= (double)waits[i];
		else
			sum += (double)waits[i];
	}
	for (unsigned int i = WAITS_IGNORED; i < count && part < sum / 2; i++) {
		part += (double)waits[i];
		lateness.wait = waits[i];
	}
	while (lateness.waits < count && waits[lateness.waits] >= lateness.wait / 2)
		lateness.waits++;
	lateness.share = sum / MAX(span, 1);
	return lateness;
}

/* Times are by the sender's clock. Each poll is taken to be as early as possible. */
static struct lateness lateness_of(const struct model *model, const struct connection *sender)
{
	const struct samples *sent = &sender->samples[SEND];
	int64_t waits[RUNS_KEPT * SAMPLE_RUN];
	unsigned int count = 0;
	int64_t before = 0;
	double span = 0;

	for (uint32_t i = 0; i < sent->count; i++) {
		uint64_t ordinal = samples_ordinal(sent, i);
		int64_t posted = sent->times[i];
		int64_t polled = samples_time(&sender->peer->samples[RECV], ordinal);

		if (!polled)
			continue;
		polled = earliest_at(model, sender->qp->object.source->host,
				     sender->peer->qp->object.source->host, polled);
		if (!(ordinal % SAMPLE_RUN))
			before = MAX(before, posted);
		polled = MAX(polled, MAX(posted, before));
		/* Messages that lie there together count once. */
		waits[count++] = polled - MAX(posted, before);
		span += (double)(polled - before);
		before = polled;
	}
	return sum_up(waits, count, span);
}

/* The usual time from one burst of the connection's messages to the next, or 0. */
static int64_t cadence_of(const struct connection *sender)
{
	const struct samples *sent = &sender->samples[SEND];
	int64_t gaps[RUNS_KEPT * SAMPLE_RUN];
	unsigned int count = 0;
	struct lateness all;

	for (uint32_t i = 1; i < sent->count; i++)
		if (i % SAMPLE_RUN)
			gaps[count++] = MAX(sent->times[i] - sent->times[i - 1], 0);
	all = sum_up(gaps, count, 0);
	return all.waits >= LEAST_STEPS ? all.wait : 0;
}

struct pace {
	/* The connection whose messages lay longest at the process. */
	const struct connection *worst;
	struct lateness late;
	/* The share of the connection whose peer was quickest to poll this process's messages. */
	double least_share_of_peers;
	bool sends;
	/* The shortest cadence_of() its connections, or 0. A late rank may not poll in each step. */
	int64_t cadence;
	/* The median of late.share among the ranks of its job. */
	double median;
};

static void add_connection(struct inquiry *q, const struct connection *sender)
{
	const struct process *from = owner_of(sender), *to = owner_of(sender->peer);
	struct pace *ours = &q->paces[from->index], *theirs = &q->paces[to->index];
	struct lateness late;
	int64_t cadence;

	if (!from->job || from->job != to->job || from == to)
		return;
	late = lateness_of(q->model, sender);
	if (late.messages < LEAST_STEPS)
		return;
	if (!ours->sends || late.share < ours->least_share_of_peers)
		ours->least_share_of_peers = late.share;
	ours->sends = true;
	cadence = cadence_of(sender);
	if (cadence && (!ours->cadence || cadence < ours->cadence))
		ours->cadence = cadence;
	if (late.waits >= LEAST_WAITS && late.share > theirs->late.share) {
		theirs->late = late;
		theirs->worst = sender;
	}
}

static int by_value(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static struct pace *pace_of(const struct inquiry *q, const struct process *process)
{
	return &q->paces[process->index];
}

static void find_median(struct inquiry *q, const GPtrArray *ranks)
{
	double *shares = g_new(double, ranks->len);

	for (guint i = 0; i < ranks->len; i++)
		shares[i] = pace_of(q, ranks->pdata[i])->late.share;
	qsort(shares, ranks->len, sizeof(*shares), by_value);
	for (guint i = 0; i < ranks->len; i++)
		pace_of(q, ranks->pdata[i])->median = shares[(ranks->len - 1) / 2];
	g_free(shares);
}

static void find_paces(struct inquiry *q)
{
	q->paces = g_new0(struct pace, q->model->processes->len);
	for (guint i = 0; i < q->model->qps->len; i++)
		if (messages_match(AS(qp, q->model->qps->pdata[i])->connection))
			add_connection(q, AS(qp, q->model->qps->pdata[i])->connection);
	for (guint i = 0; i < q->model->jobs->len; i++)
		find_median(q, AS(job, q->model->jobs->pdata[i])->processes);
}

struct finding *holds_others_up(struct process_trouble *t)
{
	const struct job *job = t->process->job;
	struct finding *finding;
	const struct pace *pace;
	int64_t step;

	if (!job)
		return NULL;
	if (!t->q->paces)
		find_paces(t->q);
	pace = pace_of(t->q, t->process);
	if (pace->late.share < 0.5 || pace->late.share < CONTRAST * pace->median || !pace->sends ||
	    pace->late.share < CONTRAST * pace->least_share_of_peers ||
	    pace->late.wait < SHORT_WAIT / pace->late.waits ||
	    waits_on_lossy_link(t->q, t->process))
		return NULL;
	step = MIN(pace->late.wait, pace->cadence ?: INT64_MAX);
	if ((double)pace->late.waits * (double)pace->late.wait < LEAST_STEPS * (double)step)
		return NULL;
	finding = found(
		pace->worst->peer->ready,
		"the process holds the others up by about {0} a step: the messages of {1} lie unpolled there for {2}% of the time, against {3}% at the median rank",
		SLOW_FIX, DURATION(step), PROCESS(owner_of(pace->worst)),
		INT((int64_t)(100 * pace->late.share)), INT((int64_t)(100 * pace->median)));
	for (guint i = 0; i < job->processes->len; i++)
		if (pace_of(t->q, job->processes->pdata[i])->late.share < 0.5)
			finding_add_affected(finding, job->processes->pdata[i]);
	return cite(finding, pace->worst->last_message);
}

/* The part of its time in which a process waited for messages that it had asked for. */
static double asking_share(const struct process *process)
{
	return (double)process->demand.waited /
	       (double)MAX(process->last_traffic - process->first_send, 1);
}

/* Its connection on which the peer waited longest, if most of that one's waits were for it. */
static const struct connection *kept_waiting(const struct process_trouble *t)
{
	const GPtrArray *objects = objects_of(t->q, t->process);
	g_autoptr(GHashTable) waits = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	const struct connection *worst = NULL;
	int64_t longest = 0;

	for (guint i = 0; i < objects->len; i++) {
		const struct connection *c = connection_of(objects->pdata[i]);
		int64_t *waited;

		if (!c || !c->peer || !receives_on_demand(c->peer))
			continue;
		waited = g_hash_table_lookup(waits, owner_of(c->peer));
		if (!waited)
			g_hash_table_insert(waits, owner_of(c->peer), waited = g_new0(int64_t, 1));
		*waited += c->peer->waited;
		if (*waited > longest && *waited > owner_of(c->peer)->demand.waited / 2) {
			longest = *waited;
			worst = c;
		}
	}
	return worst;
}

/* Where receivers ask for each message, all wait but the late rank and those that send to it. */
struct finding *sends_late(struct process_trouble *t)
{
	const struct connection *sender = t->process->job ? kept_waiting(t) : NULL;
	const struct process *waiter = sender ? owner_of(sender->peer) : NULL;
	int64_t waits[RUNS_KEPT * SAMPLE_RUN];
	struct finding *finding;
	struct lateness late;

	if (!waiter || asking_share(waiter) < 0.5 ||
	    asking_share(waiter) < CONTRAST * asking_share(t->process) ||
	    waits_on_lossy_link(t->q, t->process))
		return NULL;
	memcpy(waits, waiter->demand.waits.times, waiter->demand.waits.count * sizeof(*waits));
	late = sum_up(waits, waiter->demand.waits.count, 0);
	if (late.waits < LEAST_STEPS || late.wait < SHORT_WAIT / late.waits)
		return NULL;
	finding = found(
		sender->ready,
		"the process holds the others up by about {0} a step: {1} waits for its messages for {2}% of the time, while it waits for {3}% itself",
		SLOW_FIX, DURATION(late.wait), PROCESS(waiter),
		INT((int64_t)MIN(100 * asking_share(waiter), 100)),
		INT((int64_t)(100 * asking_share(t->process))));
	for (guint i = 0; i < t->process->job->processes->len; i++)
		if (t->process->job->processes->pdata[i] != t->process)
			finding_add_affected(finding, t->process->job->processes->pdata[i]);
	return cite(finding, sender->last_message);
}
