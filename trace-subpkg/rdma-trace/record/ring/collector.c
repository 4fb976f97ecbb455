// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Records through the ring: a timer drains it, in the recorder's main loop. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include <gio/gunixfdmessage.h>

#include <trace-subpkg/abi/attachment.h>

#include "record/collector.h"
#include "record/flight_writes.h"
#include "ctf/write/folder.h"
#include "record/notes.h"
#include "catalogue/event.h"
#include "catalogue/select.h"
#include "call_stacks.h"
#include "drain.h"
#include "idle.h"
#include "samplers.h"
#include "trigger.h"
#include "writers.h"
#include "attach.h"
#include "flight.h"

/*
 * For all CPUs together. It bridges half a second of a stalled disk at five million events a
 * second, and is touched only then. A flight recording keeps its own filled, so that is smaller.
 */
#define DEFAULT_REQUESTS (256 * MIB)
#define MOST_DEFAULT_FLIGHT_REQUESTS (64 * MIB)
#define OTHER_POOLS ((uint64_t)RING_MAX_CHUNKS * RING_MIN_CHUNK)
#define METADATA_SIZE (128 * KIB)
#define SMALLEST_STORE (512 * KIB)

/* A ring that was empty does not fill between two rounds at this many bytes a millisecond. */
#define FASTEST_WRITING 1600000
#define BUSY_MS 2
#define IDLE_MS 20
/* With IDLE_MS, this bounds what a kill of every process costs. */
#define FLUSH_TIME (20 * MILLISECOND)
#define WRITERS_TIME (100 * MILLISECOND)
/* Hundreds of threads that spin must not starve the one that drains them. */
#define NICENESS (-10)

static const struct settings *settings;
static struct ring_memory memory;
static struct drain drain;
static struct state *state;
static struct store *store;
static struct tally tally;
/* Of struct drained: direct_queue events of this round. Their writers may be named only later. */
static GArray *unsampled;
/* By enum event_id: what the trace gets, and what a flight recording looks at. */
static bool stored[EVENT_COUNT], watched[EVENT_COUNT];

static uint64_t cpu_count(void)
{
	return sysconf(_SC_NPROCESSORS_CONF);
}

static bool choose_sizes(struct settings *chosen, struct fault *fault)
{
	uint64_t size = chosen->flight ? BUFFER_DEFAULT_FLIGHT : DEFAULT_REQUESTS;

	while (size > BUFFER_MIN &&
	       size * cpu_count() >
		       (chosen->flight ? MOST_DEFAULT_FLIGHT_REQUESTS : DEFAULT_REQUESTS))
		size /= 2;
	chosen->buffers.requests = chosen->buffer_size ?: size;
	return true;
}

static bool prepare(const struct settings *chosen, struct fault *fault)
{
	tracees_set_variables(chosen->name, true);
	return true;
}

static void on_record(const struct drained *record)
{
	const struct drained *stack;

	if (record->pool == RING_STATE) {
		state_add(state, record);
		return;
	}
	if (G_UNLIKELY(record->id == EV(direct_queue)) && stored[EV_DUMP(qp_sample)])
		g_array_append_vals(unsampled, record, 1);
	if (watched[record->id])
		ring_flight_see(record);
	if (!stored[record->id])
		return;
	if (G_UNLIKELY(record->stack_size) && memory.wants_stack[record->id] &&
	    (stack = call_stack_event(record))) {
		tally.counts[stack->id]++;
		store_add(store, stack);
	}
	tally.counts[record->id]++;
	tally.failures += record->pool == RING_FAILURES && !is_flush(record);
	store_add(store, record);
}

static void on_loss(enum ring_pool pool, uint64_t count, uint64_t time)
{
	if (pool == RING_STATE) {
		tally.changes_lost += count;
		return;
	}
	store_lose(store, pool, count, time);
	if (settings->flight)
		ring_flight_lose(pool, time);
}

static void end_writer(uint32_t writer)
{
	state_end_writer(state, writer);
	idle_end_writer(writer);
}

static uint64_t now(void)
{
	return drain.timeline.to.ns;
}

static void add_sample(struct drained *event)
{
	event->pool = pool_of(event_type(event->id));
	event->time = now();
	on_record(event);
}

static void take_samples(void)
{
	if (unsampled->len)
		tracees_catch_up();
	for (guint i = 0; i < unsampled->len; i++) {
		const struct drained *event = &g_array_index(unsampled, struct drained, i);

		samplers_add(event, writer_pid(event->writer));
	}
	g_array_set_size(unsampled, 0);
	samplers_collect(add_sample);
}

static uint64_t run_round(bool looks_for_dead)
{
	static uint64_t looked, flushed;
	bool any_gone = false;
	uint64_t bytes;

	if (looks_for_dead || now() > looked + WRITERS_TIME) {
		any_gone = writers_check();
		looked = now();
	}
	bytes = drain_round(&drain, any_gone ? writer_is_gone : NULL);
	tally.damaged = drain.damaged;
	if (any_gone)
		writers_forget_gone(end_writer);
	if (now() >= flushed + FLUSH_TIME) {
		store_flush(store);
		flushed = now();
	}
	return bytes;
}

static gboolean on_timer(void *unused)
{
	uint64_t bytes = run_round(false), size = pool_size(&memory, RING_REQUESTS);
	uint64_t ms = CLAMP(size / FASTEST_WRITING, 1, bytes ? BUSY_MS : IDLE_MS);

	take_samples();
	if (settings->flight)
		ring_flight_check(now(), bytes);
	g_timeout_add(bytes > size / 8 ? 0 : ms, on_timer, NULL);
	return G_SOURCE_REMOVE;
}

/* For the events that the recorder itself writes. */
static bool is_chosen(const struct event_type *type)
{
	return (int)type->level <= settings->level && any_pattern_matches(settings->events, type);
}

static void choose_events(void)
{
	const struct event_type *stack = event_type(EV_DUMP(call_stack));
	bool with_stacks = is_chosen(stack);

	for (enum event_id id = 0; id < EVENT_COUNT; id++) {
		const struct event_type *type = event_type(id);

		stored[id] =
			(type->is_live && settings->flight) || settings_records(settings, type);
		watched[id] = settings->flight && ring_flight_watches(settings, id);
		/* The live objects stand in for what is dropped, so with no limit they are not needed. */
		memory.enabled[id] =
			watched[id] ||
			(stored[id] && (!type->is_live || settings->flight || settings->max_size));
		memory.wants_stack[id] = with_stacks && stored[id] && has_call_stack(type);
	}
	stored[stack->id] = with_stacks;
	stored[EV_DUMP(qp_sample)] = stored[EV_DUMP(cq_sample)] =
		stored[EV(direct_queue)] && is_chosen(event_type(EV_DUMP(qp_sample)));
}

static struct store_options choose_store(void)
{
	struct store_options options = { .state_size = settings->max_size / 8 ?: UINT64_MAX,
					 .declared = stored,
					 .state = state };
	/* The requests that a full ring holds, and as much again for the rest. */
	uint64_t flight_size = MAX(2 * pool_size(&memory, RING_REQUESTS), SMALLEST_STORE);

	if (settings->max_size)
		options.size = settings->max_size - options.state_size - notes_room(settings) -
			       METADATA_SIZE;
	if (!settings->flight)
		return options;
	options.size = MIN((options.size ?: UINT64_MAX) / FLIGHT_SLOTS, flight_size);
	options.state_size /= FLIGHT_SLOTS;
	options.attached = settings->targets->len ? now() : 0;
	return options;
}

static bool open_ring(const struct settings *chosen, struct fault *fault)
{
	static const struct drain_hooks hooks = { on_record, on_loss };
	g_autofree char *folder = g_build_filename(chosen->folder, STORE_FOLDER, NULL);
	struct store_options options;

	settings = chosen;
	unsampled = g_array_new(false, false, sizeof(struct drained));
	choose_events();
	memory.counts_cycles = cycles_are_reliable();
	memory.room = ring_room(settings);
	if (!memory_create(&memory, settings->buffers.requests * cpu_count(), OTHER_POOLS, fault))
		return false;
	drain_begin(&drain, &memory, &hooks);
	state = state_new();
	options = choose_store();
	options.folder = settings->flight ? NULL : folder;
	store = store_new(&options);
	if (!store)
		return fault_set(fault, "Make room there, or name another folder with -o.",
				 "cannot write to %s: %s", settings->folder, g_strerror(errno));
	folder_reserve_room(settings->folder);
	ring_flight_begin(settings, store, options.size, &tally);
	return true;
}

/* This works only for root. For other users, setsid() gives a fair share on most kernels. */
static void raise_priority(void)
{
	/* Where the kernel shares the processors out by session, only the session's niceness counts. */
	int session = open("/proc/self/autogroup", O_WRONLY | O_CLOEXEC);

	setpriority(PRIO_PROCESS, 0, NICENESS);
	if (session < 0)
		return;
	dprintf(session, "%d", NICENESS);
	close(session);
}

/* The objects of an attached process are stored before any event that it writes itself. */
static void take_live_object(struct drained *event)
{
	static uint32_t writer;
	struct drained marker;

	event->time = now();
	if (event->id == EV(live_direct_queue) && stored[EV_DUMP(qp_sample)])
		samplers_add(event, stand_in_pid(event->writer));
	if (stored[event->id] && !settings->flight)
		on_record(event);
	event->pool = RING_STATE;
	marker = *event;
	marker.id = RING_OBJECT_CHANGED;
	if (writer != event->writer)
		state_add(state, &marker);
	writer = event->writer;
	if (stored[event->id])
		state_add(state, event);
}

static void end_stand_in(pid_t pid)
{
	state_end_writer(state, stand_in_writer(pid));
}

static bool start(pid_t foreground, struct fault *fault)
{
	current_notes->recorder = settings->name;
	raise_priority();
	if (!ring_attach(settings, take_live_object, fault))
		return false;
	g_timeout_add(0, on_timer, NULL);
	call_stacks_begin(settings);
	return true;
}

static void hand_out_ring(const struct request *request)
{
	g_autoptr(GSocketControlMessage) rights = g_unix_fd_message_new();
	struct ring_grant grant = ring_grant_for(request->pid);
	GOutputVector sent = { &grant, sizeof(grant) };
	int fd = memory_share(&memory);

	tracees_join_ring(request);
	if (fd < 0)
		return;
	if (g_unix_fd_message_append_fd(G_UNIX_FD_MESSAGE(rights), fd, NULL))
		g_socket_send_message(request->socket, NULL, &sent, 1, &rights, 1, 0, NULL, NULL);
	close(fd);
}

static void add_writer(const struct request *request)
{
	g_auto(GStrv) words = g_strsplit(request->rest, " ", 3);

	if (g_strv_length(words) < 2)
		return;
	writers_add(g_ascii_strtoull(words[0], NULL, 10), request->pid,
		    g_ascii_strtoull(words[1], NULL, 10));
	end_stand_in(request->pid);
	tracees_add_writer(request, g_ascii_strtoull(words[0], NULL, 10), words[2] ?: "");
}

static void take_snapshot(const struct request *request)
{
	struct json_object *answer;
	const char *text;

	run_round(true);
	answer = ring_flight_snapshot(now());
	text = json_object_to_json_string(answer);
	g_socket_send(request->socket, text, strlen(text), NULL, NULL);
	json_object_put(answer);
}

static void hear(const struct request *request)
{
	if (!strcmp(request->word, "ring"))
		hand_out_ring(request);
	else if (!strcmp(request->word, "writer"))
		add_writer(request);
	else if (!strcmp(request->word, "snapshot") && settings->flight)
		take_snapshot(request);
}

static bool has_writers(void)
{
	return memory_is_shared(&memory);
}

static void finish(int status, const char *cause)
{
	struct store_totals totals;

	tracees_catch_up();
	samplers_end();
	ring_detach();
	memory_disable(&memory);
	run_round(true);
	tracees_check();
	call_stacks_end();
	if (settings->flight) {
		ring_flight_end(now(), cause);
		folder_release_room();
	} else {
		/* Flush first: on a full disk, the reserved room is needed for the count of losses. */
		store_flush(store);
		folder_release_room();
		store_finish(store, now(), &totals);
		notes_add_ring(&totals, &tally);
	}
	notes_end(status);
	notes_save();
}

const struct collector ring_collector = {
	.name = "ring",
	.choose_sizes = choose_sizes,
	.prepare = prepare,
	.open = open_ring,
	.start = start,
	.tracees = { hear, .release = end_stand_in },
	.has_writers = has_writers,
	.finish = finish,
	.close = folder_release_room,
};
