// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A queue completes in order, and wr_ids need not differ. But an event is
 * written after its call returns, so with several threads the posts can be a
 * little out of order, and a completion can come before its post.
 */
#include "model.h"

/* Without these limits, a trace that lacks completions or posts would take all memory or time. */
#define MAX_PENDING_IN_ALL 400000
#define MAX_EARLY 256
#define MAX_SEARCH 4096
/* After this many later completions, a request's own is missing and not just late. */
#define MAX_OVERTAKEN 128

static void grow(struct queue *queue)
{
	uint32_t size = MAX(2 * queue->size, 4);
	struct request *ring = g_new(struct request, size);

	for (uint32_t i = 0; i < queue->depth; i++)
		ring[i] = *queue_at(queue, i);
	g_free(queue->ring);
	queue->ring = ring;
	queue->size = size;
	queue->first = 0;
}

static void release(struct model *model, struct queue *queue, const struct request *request,
		    const struct event *completion)
{
	if (model->watcher.ended)
		model->watcher.ended(model->watcher.context, queue, request, completion);
	event_drop(request->post);
	model->pending--;
}

void queue_remove(struct model *model, struct queue *queue, uint32_t index,
		  const struct event *completion)
{
	release(model, queue, queue_at(queue, index), completion);
	for (; index; index--)
		*queue_at(queue, index) = *queue_at(queue, index - 1);
	queue->first++;
	queue->depth--;
}

static const struct event *take_early(struct queue *queue, uint64_t wr_id)
{
	for (GList *item = queue->early.head; item; item = item->next) {
		const struct event *completion = item->data;

		if ((uint64_t)NUMBER(completion, wr_id) == wr_id) {
			g_queue_delete_link(&queue->early, item);
			return completion;
		}
	}
	return NULL;
}

static void clear_refusal(struct queue *queue)
{
	event_drop(queue->refusal.event);
	event_drop(queue->refusal.oldest);
	queue->refusal = (struct refusal){};
}

int64_t queue_max_sge(const struct queue *queue)
{
	const struct event *made = queue->owner->made;

	if (queue->owner->kind != OBJECT_QP)
		return NUMBER(made, max_sge);
	return queue->direction == SEND ? NUMBER(made, max_send_sge) : NUMBER(made, max_recv_sge);
}

int64_t queue_max_inline(const struct queue *queue)
{
	return NUMBER(queue->owner->made, max_inline_data);
}

enum refusal_reason queue_refusal_reason(const struct queue *queue)
{
	const struct event *failed = queue->refusal.event;
	int64_t entries = queue_max_sge(queue), bytes = queue_max_inline(queue);

	/* These come first, because mlx5 and mlx4 give ENOMEM for them too. */
	if (entries >= 0 && NUMBER(failed, num_sge) > entries)
		return REFUSED_SGE;
	if (queue->direction == SEND && NUMBER(failed, send_flags) & IBV_SEND_INLINE &&
	    bytes >= 0 && NUMBER(failed, length) > bytes)
		return REFUSED_INLINE;
	if (NUMBER(failed, error) == ENOMEM || NUMBER(failed, error) == ENOSPC)
		return REFUSED_FULL;
	return REFUSED_OTHERWISE;
}

/* The same request is taken now, or the queue was full and the program has made room. */
static bool overcomes_refusal(const struct queue *queue, const struct request *request)
{
	return (uint64_t)NUMBER(queue->refusal.event, wr_id) == request->wr_id ||
	       (queue_refusal_reason(queue) == REFUSED_FULL && queue->depth < queue->refusal.depth);
}

static void note_restart(struct restarts *restarts, const struct event *next)
{
	const struct event *head = restarts->head;

	if (NUMBER(next, wr_id) == NUMBER(head, wr_id) &&
	    NUMBER(next, opcode) == NUMBER(head, opcode) &&
	    NUMBER(next, length) == NUMBER(head, length) &&
	    NUMBER(next, remote_addr) == NUMBER(head, remote_addr)) {
		event_replace(&restarts->repeat, next);
		restarts->count++;
	}
	event_replace(&restarts->head, NULL);
}

static void note_chain_head(struct queue *queue, const struct event *refused)
{
	int64_t accepted = NUMBER(refused, index);
	const struct request *head;

	if (queue->direction != SEND || accepted <= 0 || accepted > queue->depth)
		return;
	head = queue_at(queue, queue->depth - accepted);
	/* Otherwise a retry from bad_wr would look the same. */
	if (head->wr_id != (uint64_t)NUMBER(refused, wr_id))
		event_replace(&queue->restarts.head, head->post);
}

const struct event *queue_post(struct model *model, struct queue *queue, struct request *request)
{
	const struct source *source = request->post->source;
	/* rxe holds up to twice as many as it says. */
	bool overfull = queue->depth / 2 > queue_likely_capacity(queue);
	bool lost = source->incomplete && queue->capacity > 0;

	/* The device had room for this request, so the oldest one has completed unseen. */
	if (overfull && (lost || model->pending >= MAX_PENDING_IN_ALL)) {
		model->forgotten += !lost && source->recorded[EV(completion)];
		queue_remove(model, queue, 0, NULL);
	}
	if (queue->restarts.head)
		note_restart(&queue->restarts, request->post);
	if (queue->refusal.event && overcomes_refusal(queue, request)) {
		clear_refusal(queue);
		queue->retried++;
	}

	backlog_note_post(queue, request);
	if (queue->depth == queue->size)
		grow(queue);
	request->post = event_keep(request->post);
	*queue_at(queue, queue->depth++) = *request;
	if (model->watcher.posted)
		model->watcher.posted(model->watcher.context, queue, request);
	model->pending++;
	queue->posted++;
	queue->posted_bytes += MAX(request->length, 0);
	queue->unsignalled += !request->signalled;
	if (request->post->time > source->lossy_until)
		queue->peak_depth = MAX(queue->peak_depth, queue->depth);
	return request->signalled && queue->early.length ? take_early(queue, request->wr_id) : NULL;
}

void queue_refuse(struct queue *queue, const struct event *event)
{
	queue->refused++;
	if (queue->restarts.head)
		note_restart(&queue->restarts, event);
	note_chain_head(queue, event);
	if (queue->refusal.event)
		return;
	queue->refusal.event = event_keep(event);
	queue->refusal.oldest = queue->depth ? event_keep(queue_at(queue, 0)->post) : NULL;
	queue->refusal.depth = queue->depth;
	for (uint32_t i = 0; i < queue->depth; i++)
		queue->refusal.signalled += queue_at(queue, i)->signalled;
}

int64_t queue_find(const struct queue *queue, uint64_t wr_id, bool only_signalled)
{
	uint32_t passed = 0;

	for (uint32_t i = 0; i < queue->depth && passed < MAX_SEARCH; i++) {
		const struct request *request = queue_at(queue, i);

		if (request->wr_id == wr_id && (request->signalled || !only_signalled))
			return i;
		passed += request->signalled;
	}
	return -1;
}

static void note_wait(struct queue *queue, const struct event *post, const struct event *completion)
{
	if (post->time > completion->time || post->time <= post->source->lossy_until)
		return;
	queue->waits.longest = MAX(queue->waits.longest, completion->time - post->time);
	queue->waits.total += (double)(completion->time - post->time);
}

void queue_succeed(struct model *model, struct queue *queue, uint32_t index,
		   const struct event *completion)
{
	uint32_t kept = 0;

	backlog_note_success(queue, index, completion);
	if (queue->unordered) {
		struct request found = *queue_at(queue, index);

		for (; index; index--)
			*queue_at(queue, index) = *queue_at(queue, index - 1);
		*queue_at(queue, 0) = found;
	}
	for (uint32_t i = 0; i <= index; i++) {
		struct request *request = queue_at(queue, i);

		if (i == index || !request->signalled) {
			note_wait(queue, request->post, completion);
			release(model, queue, request, completion);
		} else if (request->overtaken++ < MAX_OVERTAKEN) {
			*queue_at(queue, kept++) = *request;
		} else {
			queue->skipped++;
			release(model, queue, request, NULL);
		}
	}
	for (uint32_t i = 0; i < kept; i++)
		*queue_at(queue, index - i) = *queue_at(queue, kept - 1 - i);
	queue->first += index + 1 - kept;
	queue->depth -= index + 1 - kept;
}

void queue_await_post(struct queue *queue, const struct event *completion)
{
	/* If posts may be missing, a later post with this wr_id would be matched wrongly. */
	if (!queue->from_start ||
	    !source_has_all(completion->source,
			    queue->direction == SEND ? EV(post_send) : EV(post_recv)))
		return;
	if (queue->early.length == MAX_EARLY)
		event_drop(g_queue_pop_head(&queue->early));
	g_queue_push_tail(&queue->early, (void *)event_keep(completion));
}

void queue_empty(struct model *model, struct queue *queue)
{
	backlog_settle(queue);
	while (queue->depth) {
		queue->skipped += queue_at(queue, 0)->overtaken > 0;
		queue_remove(model, queue, 0, NULL);
	}
	while (queue->early.length)
		event_drop(g_queue_pop_head(&queue->early));
	g_clear_pointer(&queue->ring, g_free);
	queue->size = 0;
}

void queue_clear(struct queue *queue)
{
	clear_refusal(queue);
	event_drop(queue->restarts.head);
	event_drop(queue->restarts.repeat);
	backlog_clear(&queue->backlog);
	latency_clear(&queue->latency);
}
