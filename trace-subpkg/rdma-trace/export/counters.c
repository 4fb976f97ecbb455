// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "tracks.h"

/* About one for each pixel. */
#define INTERVALS 1000
#define SHORTEST_INTERVAL 1000

enum meter {
	DEPTH_OF_SENDS,
	DEPTH_OF_RECEIVES,
	BYTES_SENT,
	BYTES_RECEIVED,
	METERS
};

/* A viewer joins the two to name the track. */
static const struct {
	const char *name, *unit;
} tracks[METERS] = {
	[DEPTH_OF_SENDS] = { "sends", "pending" },
	[DEPTH_OF_RECEIVES] = { "receives", "pending" },
	[BYTES_SENT] = { "sent", "bytes/s" },
	[BYTES_RECEIVED] = { "received", "bytes/s" },
};

struct meters {
	int64_t interval;
	/* The interval's peak or sum; what an interval with no steps has; and what was last written. */
	double value[METERS], idle[METERS], written[METERS];
};

struct counters {
	struct document *document;
	/* Of an interval. */
	int64_t length;
	/* By the process's index. */
	struct meters of[];
};

struct counters *counters_new(struct document *document)
{
	struct counters *counters = g_malloc0(sizeof(*counters) + document->model->processes->len *
									  sizeof(struct meters));
	int64_t span = MIN(document->end, document->cut->end) - document->cut->begin;

	counters->document = document;
	counters->length = MAX(span / INTERVALS + 1, SHORTEST_INTERVAL);
	return counters;
}

static void write_interval(struct counters *counters, const struct process *process)
{
	struct meters *meters = &counters->of[process->index];
	int64_t time = counters->document->cut->begin + meters->interval++ * counters->length;

	for (enum meter meter = 0; meter < METERS; meter++) {
		double value = meters->value[meter];
		char text[ENTRY_SIZE], *at;

		meters->value[meter] = meters->idle[meter];
		if (value == meters->written[meter])
			continue;
		meters->written[meter] = value;
		if (meter >= BYTES_SENT)
			value *= (double)SECOND / (double)counters->length;
		at = entry_begin(text, tracks[meter].name, "C", process, time);
		at += sprintf(at, ",\"args\":{\"%s\":%.0f}}", tracks[meter].unit, value);
		entry_write(counters->document, text, at);
	}
}

static void advance(struct counters *counters, const struct process *process, int64_t interval)
{
	struct meters *meters = &counters->of[process->index];

	/* The one that had steps, and the first that had none. */
	for (int i = 0; i < 2 && meters->interval < interval; i++)
		write_interval(counters, process);
	meters->interval = MAX(meters->interval, interval);
}

static void count_depth(struct meters *meters, const struct step *step, bool is_shown)
{
	enum meter meter = step->queue->direction == SEND ? DEPTH_OF_SENDS : DEPTH_OF_RECEIVES;

	if (step->kind == STEP_RECEIVED || !step->queue->owner->source->recorded[EV(completion)] ||
	    !step_is_matched(step))
		return;
	meters->idle[meter] += step->kind == STEP_POSTED ? 1 : -1;
	meters->value[meter] = MAX(is_shown ? meters->value[meter] : 0, meters->idle[meter]);
}

static void count_bytes(struct meters *meters, const struct step *step)
{
	bool is_read = step->opcode == IBV_WR_RDMA_READ;
	double bytes = (double)MAX(step->length, 0);

	if (step->kind == STEP_RECEIVED || (is_read && step->status == IBV_WC_SUCCESS))
		meters->value[BYTES_RECEIVED] += bytes;
	else if (step->kind == STEP_POSTED && step->queue->direction == SEND && !is_read)
		meters->value[BYTES_SENT] += bytes;
}

void counters_add(struct counters *counters, const struct step *step)
{
	const struct process *process = step_process(step);
	const struct cut *cut = counters->document->cut;
	int64_t time = document_time(counters->document, process->host, step->time);

	if (time > cut->end)
		return;
	if (time >= cut->begin) {
		advance(counters, process, (time - cut->begin) / counters->length);
		count_bytes(&counters->of[process->index], step);
	}
	count_depth(&counters->of[process->index], step, time >= cut->begin);
}

void counters_finish(struct counters *counters)
{
	const GPtrArray *processes = counters->document->model->processes;

	for (guint i = 0; i < processes->len; i++)
		advance(counters, processes->pdata[i], INT64_MAX);
	g_free(counters);
}
