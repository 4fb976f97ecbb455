// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "catalogue/select.h"
#include "message.h"
#include "notes.h"
#include "system/devices.h"
#include "text.h"

/* folder is .../DEVICE/ports/NUMBER. */
static struct noted_port *port_at(GPtrArray *ports, const char *folder)
{
	g_auto(GStrv) parts = g_strsplit(folder, "/", 0);
	guint last = g_strv_length(parts) - 1;
	uint64_t number = g_ascii_strtoull(parts[last], NULL, 10);
	g_autofree char *device = g_utf8_make_valid(parts[last - 2], -1);
	struct noted_port *port;

	for (guint i = 0; i < ports->len; i++) {
		port = ports->pdata[i];
		if (g_str_equal(port->device, device) && port->port == number)
			return port;
	}
	port = noted_port_add(ports);
	port->device = g_intern_string(device);
	port->port = number;
	return port;
}

static void mark_time(struct notes *notes, bool is_end)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *text = g_date_time_format_iso8601(now);
	glob_t folders = {};

	*(is_end ? &notes->ended : &notes->started) = g_intern_string(text);
	find_in_class("infiniband/*/ports/*", &folders);
	for (size_t i = 0; i < folders.gl_pathc; i++) {
		struct noted_port *port = port_at(notes->ports, folders.gl_pathv[i]);

		*(is_end ? &port->end : &port->start) = read_port_counters(folders.gl_pathv[i]);
		port->state = read_port_state(folders.gl_pathv[i]) ?: port->state;
		if (is_end)
			continue;
		port->firmware = read_port_firmware(folders.gl_pathv[i]);
		read_port_pkeys(folders.gl_pathv[i], port->pkeys);
	}
	globfree(&folders);
}

struct notes *notes_start(const char *backend, int level)
{
	struct notes *notes = notes_new();

	notes->format_version = RDMA_TRACE_FORMAT;
	notes->host = g_get_host_name();
	notes->backend = backend;
	notes->level = level_name(level);
	mark_time(notes, false);
	return notes;
}

void notes_stop(struct notes *notes)
{
	if (!*notes->ended)
		mark_time(notes, true);
}

void notes_identify(struct noted_process *process, const struct process_status *status)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/ns/pid", status->pid);
	struct stat namespace;

	process->name = g_intern_string(status->name);
	process->outer_pid = status->pid;
	process->pid_ns = stat(link, &namespace) ? 0 : namespace.st_ino;
	process->start_ticks = status->start_time;
	process->memlock = process_memlock(status->pid);
}

static void list_streams(GPtrArray *streams, const char *folder)
{
	g_autofree char *inside = g_build_filename(folder, STORE_FOLDER, NULL);
	g_autoptr(GDir) entries = g_dir_open(inside, 0, NULL);
	const char *name;

	while (entries && (name = g_dir_read_name(entries))) {
		g_autofree char *relative = g_build_filename(STORE_FOLDER, name, NULL);
		g_autofree char *path = g_build_filename(inside, name, NULL);
		struct noted_stream *stream;
		struct stat status;

		if (!strcmp(name, "metadata") || stat(path, &status) || !status.st_size)
			continue;
		stream = g_new(struct noted_stream, 1);
		*stream = (struct noted_stream){ g_intern_string(relative), status.st_size };
		g_ptr_array_add(streams, stream);
	}
}

void notes_count_events(struct notes *notes, const char *folder, const struct store_totals *totals,
			const struct tally *tally)
{
	notes->events_recorded = totals->events;
	notes->events_lost = totals->lost;
	/* A flight recording is meant to drop old events, so they are not counted. */
	for (enum ring_pool pool = 0; !notes->flight && pool < RING_STATE; pool++)
		notes->events_dropped += totals->dropped[pool];
	notes->failures = tally->failures;
	notes->counts = json_object_new_object();
	for (enum event_id id = 0; id < EVENT_COUNT; id++)
		if (tally->counts[id])
			json_object_object_add(notes->counts, event_type(id)->full_name,
					       json_object_new_uint64(tally->counts[id]));
	list_streams(notes->streams, folder);
}

bool notes_write(const struct notes *notes, const char *folder)
{
	g_autofree char *json = notes_format(notes, JSON_STYLE, NULL);
	g_autofree char *text = g_strconcat(json, "\n", NULL);
	g_autofree char *path = g_build_filename(folder, NOTES_NAME, NULL);
	g_autofree char *next = g_strconcat(path, ".new", NULL);
	g_autoptr(GError) error = NULL;

	/* GLib's atomic write calls fsync(), which would wait until the whole trace is on the disk. */
	if (g_file_set_contents_full(next, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, &error) &&
	    !rename(next, path))
		return true;
	complain("cannot write %s: %s", path, error ? error->message : g_strerror(errno));
	unlink(next);
	return false;
}
