// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "objects.h"

struct span {
	int64_t first, last;
};

struct doubt {
	/* The times of the first and last post in doubt, and when the loss of events ended. */
	struct span posted;
	int64_t loss;
	/* The posts since that loss; and for each signalled wr_id, which of them last had it. */
	size_t posts;
	GHashTable *positions;
	bool repeats;
	/* Held back, and used only if no wr_id repeats. */
	GArray *latencies;
};

static void add_unmatched_span(struct backlog *backlog, struct span span)
{
	GArray *spans = backlog->unmatched_spans ?: g_array_new(false, false, sizeof(span));

	backlog->unmatched_spans = spans;
	while (spans->len && g_array_index(spans, struct span, spans->len - 1).last >= span.first) {
		const struct span *before = &g_array_index(spans, struct span, spans->len - 1);

		span = (struct span){ MIN(span.first, before->first),
				      MAX(span.last, before->last) };
		g_array_set_size(spans, spans->len - 1);
	}
	g_array_append_val(spans, span);
}

static void free_doubt(struct doubt *doubt)
{
	g_hash_table_unref(doubt->positions);
	g_array_unref(doubt->latencies);
	g_free(doubt);
}

/* If all wr_ids differ, assume that no unseen request had one of them, and keep the latencies. */
void backlog_settle(struct queue *queue)
{
	struct backlog *backlog = &queue->backlog;
	struct doubt *doubt = backlog->doubt;

	if (!doubt)
		return;
	if (!doubt->repeats && g_hash_table_size(doubt->positions) > 1) {
		for (guint i = 0; i < doubt->latencies->len; i++)
			latency_add(&queue->latency, g_array_index(doubt->latencies, int64_t, i));
		backlog->was_known |= doubt->latencies->len > 0;
		doubt->posted.last = MIN(doubt->posted.last, doubt->loss);
	}
	if (doubt->posted.first <= doubt->posted.last)
		add_unmatched_span(backlog, doubt->posted);
	g_clear_pointer(&backlog->doubt, free_doubt);
}

void backlog_note_empty(struct queue *queue, const struct event *event)
{
	backlog_settle(queue);
	queue->backlog.known_since = event->time;
	queue->backlog.was_known |= event->time > event->source->lossy_until;
}

/* NULL if the queue is not in doubt. */
static struct doubt *doubt_at(struct queue *queue, const struct event *event)
{
	struct backlog *backlog = &queue->backlog;
	int64_t loss = event->source->lossy_until;

	if (backlog->known_since > loss || !event->source->recorded[EV(completion)])
		return NULL;
	if (backlog->doubt && backlog->doubt->loss == loss)
		return backlog->doubt;
	backlog_settle(queue);
	backlog->doubt = g_new(struct doubt, 1);
	*backlog->doubt = (struct doubt){
		.posted = { queue->depth ? queue_at(queue, 0)->post->time : event->time,
			    event->time },
		.loss = loss,
		.positions = g_hash_table_new(NULL, NULL),
		.latencies = g_array_new(false, false, sizeof(int64_t)),
	};
	return backlog->doubt;
}

static void note_position(struct doubt *doubt, const struct request *request)
{
	if (request->signalled)
		g_hash_table_insert(doubt->positions, GSIZE_TO_POINTER(request->wr_id),
				    GSIZE_TO_POINTER(doubt->posts));
}

void backlog_note_post(struct queue *queue, struct request *request)
{
	struct doubt *doubt = doubt_at(queue, request->post);
	void *position = NULL;

	if (!doubt)
		return;
	doubt->posted.last = request->post->time;
	if (request->post->time <= doubt->loss)
		return;
	/* Only a queue whose completions are not seen gets this far. */
	if (g_hash_table_size(doubt->positions) > 4 * queue_likely_capacity(queue)) {
		g_hash_table_remove_all(doubt->positions);
		doubt->posts = 0;
		doubt->repeats = true;
	}
	for (uint32_t i = 0; !doubt->posts && i < queue->depth; i++)
		note_position(doubt, queue_at(queue, i));
	doubt->posts++;
	doubt->repeats |=
		request->signalled &&
		g_hash_table_lookup_extended(doubt->positions, GSIZE_TO_POINTER(request->wr_id),
					     NULL, &position);
	request->distance = MIN(doubt->posts - GPOINTER_TO_SIZE(position), UINT16_MAX);
	note_position(doubt, request);
}

/* True if the queue is too small to hold this request and an earlier one with its wr_id. */
static bool is_only_match(const struct queue *queue, uint32_t index)
{
	uint16_t distance = queue_at(queue, index)->distance;

	return distance == UINT16_MAX ||
	       distance + queue->depth - index > queue_likely_capacity(queue);
}

void backlog_note_success(struct queue *queue, uint32_t index, const struct event *completion)
{
	int64_t posted = queue_at(queue, index)->post->time, latency = completion->time - posted;
	struct doubt *doubt = doubt_at(queue, completion);
	struct backlog *backlog = &queue->backlog;

	if (doubt && posted > doubt->loss && is_only_match(queue, index)) {
		doubt->posted.last = posted - 1;
		backlog_settle(queue);
		backlog->known_since = posted;
		backlog->was_known = true;
		doubt = NULL;
	}
	if (latency < 0)
		return;
	if (!doubt && posted >= backlog->known_since)
		latency_add(&queue->latency, latency);
	else if (doubt && posted > doubt->loss && !doubt->repeats)
		g_array_append_val(doubt->latencies, latency);
}

bool backlog_is_ambiguous(const struct backlog *backlog)
{
	return backlog->doubt && backlog->doubt->repeats;
}

static int place_in_span(const void *time, const void *item)
{
	const struct span *span = item;

	return (*(const int64_t *)time > span->last) - (*(const int64_t *)time < span->first);
}

bool backlog_knows_end(const struct backlog *backlog, int64_t posted)
{
	const GArray *spans = backlog->unmatched_spans;

	return !spans ||
	       !bsearch(&posted, spans->data, spans->len, sizeof(struct span), place_in_span);
}

void backlog_clear(struct backlog *backlog)
{
	g_clear_pointer(&backlog->doubt, free_doubt);
	g_clear_pointer(&backlog->unmatched_spans, g_array_unref);
}
