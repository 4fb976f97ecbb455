// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <signal.h>

#include "endings.h"

int64_t time_still(const struct process *process)
{
	return last_alive(process) - MAX(process->last_traffic, process->last_progress);
}

/* Otherwise a process at full speed would seem still. */
static bool would_show_work(const struct process *process)
{
	const struct source *source = process->source;

	return source->recorded[EV(post_send)] && source->recorded[EV(completion)] &&
	       source->lossy_until <= last_alive(process) - time_still(process) &&
	       (!process->direct.is_used || process->direct.last_sample);
}

bool fell_still(const struct process *process)
{
	return process->noted && !process->dump && process->lifetime.exit_status &&
	       time_still(process) >= LONG_WAIT && time_stopped(process) < LONG_WAIT &&
	       would_show_work(process);
}

bool ended_by_watchdog(const struct process *process)
{
	switch (process->lifetime.signal) {
	case SIGALRM:
	case SIGVTALRM:
	case SIGXCPU:
	case SIGUSR1:
	case SIGUSR2:
		return fell_still(process);
	default:
		return false;
	}
}

bool was_cut_short(const struct process *process)
{
	const struct lifetime *lifetime = &process->lifetime;

	return !lifetime->ended || lifetime->interrupted || lifetime->signal > 0 ||
	       lifetime->ended_with_command;
}

bool is_explained(const struct inquiry *q, const struct process *process)
{
	for (guint i = 0; i < q->all->len; i++) {
		const struct finding *finding = q->all->pdata[i];

		if (finding->rank >= RANK_ADVICE || finding->is_silent)
			continue;
		if (finding->affected && g_ptr_array_find(finding->affected, process, NULL))
			return true;
		for (guint j = 0; j < finding->evidence->len; j++)
			if (event_process(q->model, finding->evidence->pdata[j]) == process)
				return true;
	}
	return false;
}

const struct noted_event_file *event_file_of(const struct process *process, int64_t fd)
{
	return noted_event_file(process->noted ? process->noted->event_files : NULL, fd);
}

int64_t time_unread(const struct device *device)
{
	const struct process *process = device->object.process;
	uint64_t since = event_file_of(process, NUMBER(device->object.made, async_fd))->unread_ns;
	int64_t time = noted_time(process->host, since);

	if (!time || device->object.freed)
		return 0;
	/* A dump notes only those that were there at both looks. */
	if (process->dump)
		return NUMBER(process->dump->event, pause_ns);
	/* One that the program has read since may have been followed by another. */
	return MAX(last_alive(process) - MAX(time, device->last_read ? device->last_read->time : 0),
		   0);
}

bool port_is_back(const struct device *device, const struct event *error)
{
	int64_t number = NUMBER(error, port_num);
	const struct noted_port *noted = port_in_notes(error->source, TEXT(error, dev), number);

	if (noted && *noted->state)
		return !ended_inactive(noted);
	return NUMBER(device_port_change(device, number), event_type) == IBV_EVENT_PORT_ACTIVE;
}
