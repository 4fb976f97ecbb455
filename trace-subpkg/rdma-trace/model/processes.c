// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Processes, and the times and failures of their set-up calls. */
#include <string.h>

#include "processes.h"
#include "tables.h"
#include "dumps.h"

struct process *process_new(struct model *model, const struct event *event, int32_t pid)
{
	struct process *process = g_new(struct process, 1);
	struct host *host = event->source->host;

	*process = (struct process){
		.host = host,
		.source = event->source,
		.rank = RDMA_ABSENT,
		.lifetime = { .signal = RDMA_ABSENT, .exit_status = RDMA_ABSENT, .state = "" },
		.attempt = RDMA_ABSENT,
		.instance = RDMA_ABSENT,
		.output = "",
		.pid = pid,
		.name = "",
		.index = model->processes->len,
		.writer = event->writer,
		.first_seen = event->time,
		.calls = g_array_new(false, true, sizeof(struct call_times)),
		.failures = g_array_new(false, true, sizeof(struct failed_calls)),
		.mads = g_array_new(false, true, sizeof(struct mad_figures)),
	};
	g_ptr_array_add(model->processes, process);
	model->has_namesakes |= pair_lookup(model->pids_seen, host->index, pid) != NULL;
	pair_insert(model->pids_seen, host->index, pid, process);
	return process;
}

struct pid_text pid_text(int32_t pid, int32_t instance)
{
	struct pid_text out;

	if (instance > 1)
		g_snprintf(out.text, sizeof(out.text), "%d#%d", pid, instance);
	else
		g_snprintf(out.text, sizeof(out.text), "%d", pid);
	return out;
}

/* Both kinds of entry begin with the event's type. */
static void *entry_for(GArray *entries, const struct event_type *type)
{
	size_t size = g_array_get_element_size(entries), i;

	for (i = 0; i < entries->len; i++)
		if (!memcmp(entries->data + i * size, &type, sizeof(type)))
			return entries->data + i * size;
	g_array_set_size(entries, i + 1);
	return memcpy(entries->data + i * size, &type, sizeof(type));
}

void process_note_failure(struct process *process, const struct event *event)
{
	struct failed_calls *failed = entry_for(process->failures, event->type);

	if (!failed->count++)
		failed->events = event_array_new();
	if (failed->events->len == FAILURES_KEPT)
		g_ptr_array_remove_index(failed->events, FAILURES_KEPT - 1);
	g_ptr_array_add(failed->events, (void *)event_keep(event));
}

uint64_t process_failures(const struct process *process, enum event_id id)
{
	for (guint i = 0; i < process->failures->len; i++)
		if (g_array_index(process->failures, struct failed_calls, i).type->id == id)
			return g_array_index(process->failures, struct failed_calls, i).count;
	return 0;
}

int64_t process_last_call(const struct process *process, enum event_id id)
{
	for (guint i = 0; i < process->calls->len; i++)
		if (g_array_index(process->calls, struct call_times, i).type->id == id)
			return g_array_index(process->calls, struct call_times, i).last;
	return 0;
}

void process_note_traffic(struct process *process, int64_t time)
{
	int64_t pause = process->last_traffic ? time - process->last_traffic : 0;
	int i = PAUSES_KEPT - 1;

	process->last_seen = process->last_traffic = time;
	if (pause <= process->pauses[i])
		return;
	for (; i && pause > process->pauses[i - 1]; i--)
		process->pauses[i] = process->pauses[i - 1];
	process->pauses[i] = pause;
}

void process_note_post(struct process *process, const struct event *post, enum direction direction)
{
	process_note_traffic(process, post->time);
	process->last_progress = post->time;
	event_replace(&process->last_work, post);
	if (direction != SEND)
		return;
	process->first_send = process->first_send ?: post->time;
	process->last_send = post->time;
	process->among_sends.made += process->since_send.made;
	process->among_sends.freed += process->since_send.freed;
	process->among_sends.ns += process->since_send.ns;
	process->since_send = (struct registrations){};
}

static void note_registration(struct process *process, const struct event *event, int64_t duration)
{
	bool made = event_is(event, EV(reg_mr)) || event_is(event, EV(reg_dmabuf_mr));

	if (!process->first_send || (!made && !event_is(event, EV(dereg_mr))))
		return;
	if (made)
		event_keep_first(&process->late_registration, event);
	process->since_send.made += made;
	process->since_send.freed += !made;
	process->since_send.ns += duration;
}

/* What a program that is cleaning up after a failure would not do. */
static bool is_progress(const struct event *event)
{
	switch (event->type->id) {
	case EV(modify_qp):
		return VERBS(event, modify_qp)->qp_state != IBV_QPS_ERR &&
		       VERBS(event, modify_qp)->qp_state != IBV_QPS_RESET;
	case EV(open_device):
	case EV(alloc_pd):
	case EV(reg_mr):
	case EV(reg_dmabuf_mr):
	case EV(create_cq):
	case EV(create_srq):
	case EV(create_qp):
	case EV(create_ah):
	case EV_CM(listen):
	case EV_CM(resolve_route):
	case EV_CM(connect):
	case EV_CM(accept):
	case EV_UMAD(recv):
		return true;
	default:
		return false;
	}
}

void process_note_call(struct process *process, const struct event *event)
{
	int64_t duration = field_number(event, event->type->duration);
	struct call_times *times;

	if (event_is(event, EV(open_device)) || event_is(event, EV(live_device)) ||
	    event_is(event, EV(open_device_failed)))
		process->name = g_intern_string(VERBS(event, open_device)->procname);
	if (event_is(event, EV(open_device)) || event_is(event, EV(live_device)))
		event_keep_first(&process->last_work, event);
	process->last_seen = event->time;
	if (is_progress(event))
		process->last_progress = event->time;
	if (event->type->level == RDMA_LEVEL_WARNING && !event_is(event, EV(untraced)))
		process_note_failure(process, event);

	if (duration < 0 || event->type->is_live || event->type->level == RDMA_LEVEL_DEBUG)
		return;
	times = entry_for(process->calls, event->type);
	times->count++;
	times->total_ns += duration;
	times->max_ns = MAX(times->max_ns, duration);
	times->last = event->time;
	note_registration(process, event, duration);
}

static void dump_free(struct dump *dump)
{
	if (!dump)
		return;
	event_drop(dump->event);
	g_ptr_array_unref(dump->past);
	g_hash_table_unref(dump->kernel_qps);
	g_ptr_array_unref(dump->threads);
	g_free(dump);
}

void process_free(void *data)
{
	struct process *process = data;

	for (guint i = 0; i < process->failures->len; i++)
		g_ptr_array_unref(g_array_index(process->failures, struct failed_calls, i).events);
	for (guint i = 0; i < process->mads->len; i++)
		latency_clear(&g_array_index(process->mads, struct mad_figures, i).round_trip);
	g_array_unref(process->calls);
	g_array_unref(process->failures);
	g_array_unref(process->mads);
	event_drop(process->last_work);
	event_drop(process->disconnected);
	event_drop(process->cm_sleep);
	event_drop(process->late_registration);
	dump_free(process->dump);
	g_free(process->demand.waits.times);
	g_free(process);
}
