// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "attach.h"

#include <unistd.h>

#include "target/lease.h"
#include "target/objects.h"
#include "record/tracees.h"
#include "record/notes.h"
#include "record/recorder.h"
#include "system/address_space.h"

#define PATIENCE_MS 10000

struct attached {
	struct holder holder;
	pid_t own_pid;
	GBytes *objects;
};

static struct attached *all;
static guint count;

static void write_objects(const struct target *target, FILE *capture)
{
	struct target named = *target;
	struct live_objects objects;

	if (!target->root)
		return;
	named.traced_pid = process_own_pid(target->status.pid);
	live_objects_read(&named, capture, &objects);
	live_objects_clear(&objects);
}

static bool lacks_answers(void)
{
	bool lacks = false;

	for (guint i = 0; i < count; i++) {
		all[i].objects = all[i].objects ?: subprocess_await(&all[i].holder.subprocess, 0);
		lacks |= !all[i].objects;
	}
	return lacks;
}

static bool check(const struct attached *a, struct fault *fault)
{
	const struct process_status *process = &a->holder.target.status;

	if (!a->objects)
		return fault_set(fault, "`rdma-trace dump` still shows what the kernel knows.",
				 "the memory of process %d (%s) cannot be read in time",
				 process->pid, process->name);
	if (a->holder.report->is_refused || a->holder.report->is_taken)
		return fault_set(fault, "Use that recording, or `rdma-trace dump`.",
				 "process %d (%s) is being recorded already", process->pid,
				 process->name);
	return lease_check(&a->holder, fault);
}

static bool begin(const struct settings *settings, pid_t pid, struct fault *fault)
{
	struct attached *a = &all[count];
	struct target target;

	/* The process connects as soon as it sees the lease, so add it and listen first. */
	if (!attaching_is_allowed(fault) || !target_open(&target, pid, fault))
		return false;
	target_close(&target);
	a->own_pid = process_own_pid(pid);
	tracees_add(&target.status, a->own_pid, true);
	tracees_add_stand_in(pid, stand_in_writer(pid));
	a->holder = (struct holder){ .kind = LEASE_RING,
				     .recorder = settings->name,
				     .answer = write_objects };
	if (!tracees_listen_near(settings->name, pid, fault) ||
	    !lease_begin(&a->holder, pid, fault))
		return false;
	subprocess_ask(&a->holder.subprocess);
	count++;
	recorder_serve_while(lacks_answers, 1);
	return true;
}

bool ring_attach(const struct settings *settings, void (*take)(struct drained *event),
		 struct fault *fault)
{
	struct drained event;

	all = g_new0(struct attached, settings->targets->len);
	for (guint i = 0; i < settings->targets->len; i++)
		if (!begin(settings, g_array_index(settings->targets, struct process_status, i).pid,
			   fault))
			return false;
	recorder_serve_while(lacks_answers, PATIENCE_MS);
	for (struct attached *a = all; a < all + count; a++) {
		if (!check(a, fault))
			return false;
		for (size_t at = 0; capture_next(a->objects, &at, &event);) {
			event.pid = event.tid = a->own_pid;
			event.writer = stand_in_writer(a->holder.target.status.pid);
			take(&event);
		}
		g_bytes_unref(a->objects);
		a->objects = g_bytes_new(NULL, 0);
	}
	return true;
}

void ring_detach(void)
{
	for (struct attached *a = all; a < all + count; a++) {
		struct lease_report report = lease_end(&a->holder);

		if (report.lapses || report.is_taken)
			notes_add_problem("process %d stopped recording %s, so events are missing",
					  a->own_pid,
					  report.is_taken ? "when another tool attached" :
							    "while rdma-trace was held up");
		if (report.is_gone && process_still_runs(&a->holder.target.status))
			notes_add_problem("process %d ran another program, which was not recorded",
					  a->own_pid);
		if (report.obstacle[0])
			notes_add_problem("process %d stopped recording, because it now %s",
					  a->own_pid, report.obstacle);
		if (report.state == LEASE_FAILED)
			notes_add_untraced(a->own_pid, "it could not join the recording");
	}
	count = 0;
}

uint64_t ring_room(const struct settings *settings)
{
	/* A command inherits the recorder's limit. */
	uint64_t room = address_space_room(getpid());

	for (guint i = 0; i < settings->targets->len; i++) {
		pid_t pid = g_array_index(settings->targets, struct process_status, i).pid;

		room = MIN(room, address_space_room(pid) ?: room);
	}
	return room;
}

struct ring_grant ring_grant_for(pid_t pid)
{
	struct ring_grant grant = { .room = address_space_room(pid) ?: 1 };

	for (const struct attached *a = all; a < all + count; a++)
		if (a->holder.target.status.pid == pid)
			memcpy(grant.key, a->holder.key, sizeof(grant.key));
	return grant;
}
