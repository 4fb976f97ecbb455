// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "threads.h"

#include <string.h>

#include "dumps.h"
#include "tables.h"

#define KIND(call) (1U << (call))
#define BLOCKING (KIND(CALL_MEETS) | KIND(CALL_AWAITS))
/* A thread's events come close together, so only the last few threads are searched. */
#define THREADS_SEARCHED 4096

struct sample {
	const struct frame *innermost, *outermost;
	/* The outermost blocking call, or NULL; and how many places of the stack end with it. */
	const struct frame *wait;
	unsigned int places;
	/* A bit for each kind of call and of library in it. */
	unsigned int calls, libraries;
	bool works, polls;
};

/* What all samples of a thread show. */
struct tally {
	uint64_t samples, polling, waiting;
	unsigned int calls, libraries;
	bool has_changed;
	struct sample last;
};

void thread_free(void *data)
{
	struct dumped_thread *thread = data;

	event_drop(thread->event);
	g_ptr_array_unref(thread->stacks);
	g_free(thread);
}

void threads_feed(struct dump *dump, const struct event *event)
{
	GPtrArray *threads = dump->threads;
	int32_t id = (int32_t)NUMBER(event, thread);
	struct dumped_thread *thread = NULL;

	/* This is a later dump of the same process. */
	if (dump->has_all_threads)
		g_ptr_array_set_size(threads, 0);
	dump->has_all_threads = false;
	for (guint i = threads->len; !thread && i && threads->len - i < THREADS_SEARCHED; i--)
		if (AS(dumped_thread, threads->pdata[i - 1])->id == id)
			thread = threads->pdata[i - 1];
	if (!thread) {
		thread = g_new(struct dumped_thread, 1);
		*thread = (struct dumped_thread){ id, NULL, event_array_new() };
		g_ptr_array_add(threads, thread);
	}
	if (event_is(event, EV_DUMP(thread)))
		event_replace(&thread->event, event);
	else
		g_ptr_array_add(thread->stacks, (void *)event_keep(event));
}

/* A blocking call may copy a large message, wait for a GPU, or call the program back. */
static bool works_within(const struct sample *sample, const struct frame *call, bool runs)
{
	const struct frame *frame = sample->innermost;

	/* Where libc has no symbols, this is how memcpy() looks. */
	if (runs && frame->library == LIBRARY_C && !*frame->function)
		return true;
	for (; frame != call; frame = frame->caller)
		if (frame->call == CALL_COPIES || frame->library == LIBRARY_GPU ||
		    (call && call->caller && frame->module != call->module &&
		     frame->module == call->caller->module && !frame->library))
			return true;
	return false;
}

static struct sample read_sample(const struct frame *innermost, bool runs)
{
	struct sample sample = { innermost };
	const struct frame *entry = frame_of_entry(innermost);
	unsigned int places = 0;

	for (const struct frame *frame = innermost; frame; frame = frame->caller) {
		sample.outermost = frame;
		places += !frame->is_inlined;
		sample.calls |= KIND(frame->call);
		sample.libraries |= KIND(frame->library);
		if (KIND(frame->call) & BLOCKING) {
			sample.wait = frame;
			sample.places = places;
		}
	}
	sample.works = works_within(&sample, sample.wait, runs);
	sample.polls = !sample.wait && !sample.works && entry->call != CALL_IO &&
		       (sample.calls & KIND(CALL_POLLS) || entry->library == LIBRARY_MESSAGING);
	return sample;
}

static bool runs(const struct dump *dump, const struct dumped_thread *thread)
{
	return *TEXT(thread->event, state) == 'R' ||
	       NUMBER(thread->event, cpu_ns) > NUMBER(dump->event, pause_ns) / 10;
}

static void add_sample(struct model *model, struct dumped_thread *thread, struct tally *tally,
		       const struct sample *sample, const struct event *event)
{
	const struct frame *place = sample->wait ?: frame_of_entry(sample->innermost);
	uint64_t count = NUMBER(event, samples);
	/* It has come to another call, so the earlier samples no longer say where it is. */
	bool is_fresh = !tally->samples || sample->wait != tally->last.wait;

	/* A stack that ends early may be of the same call. */
	thread->has_advanced |= tally->last.wait && is_fresh &&
				sample->outermost->function == tally->last.outermost->function;
	thread->place = is_fresh ? place : frames_in_common(model, thread->place, place) ?: place;
	thread->frames = is_fresh ? sample->innermost :
			 frames_in_common(model, thread->frames, sample->innermost) ?:
				    sample->innermost;
	tally->has_changed |= NUMBER(event, changed) > sample->places;
	tally->samples += count;
	tally->polling += sample->polls * count;
	tally->waiting = (is_fresh ? 0 : tally->waiting) + (sample->wait && !sample->works) * count;
	tally->calls |= sample->calls;
	tally->libraries |= sample->libraries;
	tally->last = *sample;
}

static enum activity activity_of(const struct dump *dump, const struct dumped_thread *thread,
				 const struct tally *tally)
{
	char state = *TEXT(thread->event, state);

	if (g_ascii_toupper(state) == 'T')
		return ACTIVITY_STOPPED;
	if (tally->waiting && !tally->last.works)
		return ACTIVITY_BLOCKED;
	if (2 * tally->polling > tally->samples)
		return ACTIVITY_POLLING;
	if (tally->calls & KIND(CALL_IO))
		return ACTIVITY_IO;
	if (state == 'D')
		return ACTIVITY_IN_KERNEL;
	if (runs(dump, thread))
		return ACTIVITY_RUNNING;
	if (tally->last.calls & KIND(CALL_LOCKS))
		return ACTIVITY_LOCKED;
	/* Without libc's symbols, sem_wait() leaves no name on the stack. */
	if (tally->last.calls & KIND(CALL_RESTS) || strstr(TEXT(thread->event, wchan), "futex"))
		return ACTIVITY_RESTING;
	return is_core(dump) ? ACTIVITY_ENDED : ACTIVITY_ASLEEP;
}

static bool is_idle(const struct dump *dump, const struct dumped_thread *thread,
		    const struct tally *tally)
{
	if (thread->id == NUMBER(dump->event, pid) || tally->calls & BLOCKING)
		return false;
	if (!tally->samples)
		return !runs(dump, thread);
	return !(tally->libraries & KIND(LIBRARY_UNKNOWN)) || tally->calls & KIND(CALL_HELPS) ||
	       thread->activity == ACTIVITY_RESTING ||
	       (thread->activity == ACTIVITY_STOPPED && tally->calls & KIND(CALL_RESTS));
}

static void judge_thread(struct model *model, struct dump *dump, struct dumped_thread *thread)
{
	struct tally tally = {};

	for (guint i = 0; i < thread->stacks->len; i++) {
		const struct event *event = thread->stacks->pdata[i];
		const struct frame *frame =
			frame_numbered(model, event->source, NUMBER(event, frame));
		struct sample sample;

		if (!frame)
			continue;
		sample = read_sample(frame, runs(dump, thread));
		add_sample(model, thread, &tally, &sample, event);
	}
	thread->activity = activity_of(dump, thread, &tally);
	thread->is_idle = is_idle(dump, thread, &tally);
	thread->is_stuck = thread->activity == ACTIVITY_BLOCKED && tally.samples > 1 &&
			   tally.waiting == tally.samples && !tally.has_changed;
	/* A loop that polls makes several calls, and the samples of each rank hit others. */
	if (thread->activity == ACTIVITY_POLLING && !thread->is_idle) {
		if ((thread->place->library || thread->place->call == CALL_POLLS) &&
		    thread->place->caller)
			thread->place = thread->place->caller;
		thread->place = frame_without_line(model, thread->place);
	}
	dump->uses_gpu |= tally.libraries & KIND(LIBRARY_GPU);
	dump->uses_messaging |= tally.libraries & KIND(LIBRARY_MESSAGING);
	if (thread->is_idle)
		return;
	dump->has_poller |= thread->activity == ACTIVITY_POLLING;
	dump->was_seen_waiting |= tally.polling || tally.calls & BLOCKING;
	/* A loop that stays in one call shows only in its callers' data, and in what it sends. */
	dump->moved |= thread->has_advanced ||
		       (tally.waiting && tally.has_changed && tally.waiting == tally.samples &&
			NUMBER(dump->event, shared_memory_changed) > 0);
}

/* The main thread speaks for the process. If it rests, one at work does, or else a blocked one. */
static int weight_of(const struct dump *dump, const struct dumped_thread *thread)
{
	if (thread->id == NUMBER(dump->event, pid))
		return thread->activity == ACTIVITY_RESTING ? 2 : 5;
	if (thread->is_idle || thread->activity == ACTIVITY_POLLING)
		return !thread->is_idle;
	return thread->activity == ACTIVITY_BLOCKED ? 3 : 4;
}

void threads_judge(struct model *model, struct dump *dump)
{
	for (guint i = 0; i < dump->threads->len; i++) {
		struct dumped_thread *thread = dump->threads->pdata[i];

		judge_thread(model, dump, thread);
		if (!dump->lead || weight_of(dump, thread) > weight_of(dump, dump->lead))
			dump->lead = thread;
	}
}
