// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector.h"
#include "catalogue/select.h"
#include "message.h"
#include "notes.h"
#include "ctf/read/notes.h"
#include "system/devices.h"
#include "system/links.h"
#include "system/missing_link.h"
#include "text.h"

/* More than an entry of "processes" and one of "untraced" take. */
#define ENTRIES_SIZE KIB

/* The second pair is the recording's own, while a copy stands in. */
static struct json_object *notes, *own_notes;
static char *path, *own_path;
static size_t most_entries;

uint64_t notes_room(const struct settings *settings)
{
	return MIN(settings->max_size / 8, 4 * MIB);
}

void notes_set(const char *key, struct json_object *value)
{
	json_object_object_add(notes, key, value);
}

static struct json_object *texts(char *const *words, size_t count)
{
	struct json_object *array = count ? json_object_new_array() : NULL;
	size_t i;

	for (i = 0; i < count; i++)
		json_object_array_add(array, text_for_json(words[i]));
	return array;
}

static void mark_time(const char *key, const char *counters)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *text = g_date_time_format_iso8601(now);

	notes_set(key, text_for_json(text));
	read_port_counters(json_object_object_get(notes, "ports"), counters);
}

static void add_placement(struct json_object *object, const struct placement *placement)
{
	json_object_object_add(object, "rank", json_object_new_int(placement->rank));
	json_object_object_add(object, "job", text_for_json(placement->job));
	json_object_object_add(object, "job_size",
			       placement->size ? json_object_new_int(placement->size) : NULL);
	json_object_object_add(object, "restarts", json_object_new_int(placement->restarts));
}

/* These are saved before the command starts, so even a rank that is killed whole has them. */
static void note_attempt(const struct settings *settings)
{
	notes_set("output", text_for_json(settings->job_folder	   ?:
						  settings->folder ?:
								     settings->name));
	notes_set("run", json_object_new_uint64(settings->earlier + 1));
	if (settings->placement.rank >= 0)
		add_placement(notes, &settings->placement);
}

void notes_begin(const struct settings *settings)
{
	static const char *const unknown[] = { "started",      "ended",	     "flight_cause",
					       "exit_status",  "signal",     "events_lost",
					       "missing_link", "missing_for" };
	static const char *const lists[] = { "processes", "untraced", "problems", "ports" };
	size_t i;

	notes = json_object_new_object();
	most_entries = notes_room(settings) / ENTRIES_SIZE ?: SIZE_MAX;
	path = settings->folder ? g_build_filename(settings->folder, NOTES_NAME, NULL) : NULL;
	notes_set("format_version", json_object_new_int(RDMA_TRACE_FORMAT));
	notes_set("host", text_for_json(g_get_host_name()));
	notes_set("command", texts(settings->command, g_strv_length(settings->command)));
	notes_set("events", texts((char **)settings->events->pdata, settings->events->len));
	notes_set("level", text_for_json(level_name(settings->level)));
	notes_set("backend", text_for_json(settings->collector->name));
	notes_set("max_size", json_object_new_uint64(settings->max_size));
	notes_set("buffer_size", json_object_new_uint64(settings->buffers.requests));
	notes_set("flight", json_object_new_boolean(settings->flight));
	for (i = 0; i < G_N_ELEMENTS(unknown); i++)
		notes_set(unknown[i], NULL);
	for (i = 0; i < G_N_ELEMENTS(lists); i++)
		notes_set(lists[i], json_object_new_array());
	/* A dump has no name. */
	if (settings->name)
		note_attempt(settings);
	mark_time("started", "start");
}

struct json_object *notes_add_process(const char *list, pid_t pid, const char *key,
				      const char *text)
{
	struct json_object *entries = json_object_object_get(notes, list), *process;

	if (json_object_array_length(entries) >= most_entries) {
		g_autofree char *rest = g_strconcat(list, "_unlisted", NULL);

		notes_set(rest, json_object_new_uint64(notes_count(notes, rest) + 1));
		return NULL;
	}
	process = json_object_new_object();
	json_object_object_add(process, "pid", json_object_new_int(pid));
	json_object_object_add(process, key, text_for_json(text));
	json_object_array_add(entries, process);
	return process;
}

void notes_add_rank(struct json_object *process, pid_t pid)
{
	struct placement placement;

	/* It may have ended already, or have hidden its environment. */
	if (process &&
	    (launcher_placement(pid, &placement) || launcher_placement(getpid(), &placement)))
		add_placement(process, &placement);
}

void notes_add_identity(struct json_object *process, const struct process_status *status)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/ns/pid", status->pid);
	struct stat namespace;

	if (!process)
		return;
	json_object_object_add(process, "outer_pid",
			       status->pid ? json_object_new_int(status->pid) : NULL);
	json_object_object_add(process, "pid_ns",
			       stat(link, &namespace) ? NULL :
							json_object_new_uint64(namespace.st_ino));
	json_object_object_add(process, "start_ticks",
			       status->start_time ? json_object_new_uint64(status->start_time) :
						    NULL);
}

struct json_object *notes_now(void)
{
	return json_object_new_int64(g_get_monotonic_time() * 1000);
}

void notes_add_status(struct json_object *object, int status)
{
	if (status >= 0 && WIFEXITED(status))
		json_object_object_add(object, "exit_status",
				       json_object_new_int(WEXITSTATUS(status)));
	else if (status >= 0)
		json_object_object_add(object, "signal", json_object_new_int(WTERMSIG(status)));
}

void notes_add_problem(const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	json_object_array_add(json_object_object_get(notes, "problems"), text_for_json(text));
}

void notes_set_cause(const char *cause)
{
	notes_set("flight_cause", text_for_json(cause));
}

/* A program that finds no device has no events, so `explain` has only this to go by. */
static void note_missing_link(int status)
{
	const char *command = json_object_get_string(notes_entry(notes, "command", 0)), *link;
	g_autofree char *program = NULL, *library = NULL, *name = NULL;

	if (!command || status < 0)
		return;
	if (!notes_entry(notes, "processes", 0)) {
		program = g_find_program_in_path(command);
		library = program ? library_of(program, "libibverbs.so.1") : NULL;
		/* Nothing says that it wanted a device. */
		if (!library && !status)
			return;
		library = library ?: g_strdup("libibverbs.so.1");
	}
	link = missing_link(library, &name);
	notes_set("missing_link", link ? json_object_new_string(link) : NULL);
	notes_set("missing_for", link && name ? text_for_json(name) : NULL);
}

void notes_end(int status)
{
	if (!json_object_object_get(notes, "ended"))
		mark_time("ended", "end");
	note_missing_link(status);
	notes_add_status(notes, status);
}

void notes_begin_copy(const char *folder)
{
	own_notes = g_steal_pointer(&notes);
	own_path = path;
	json_object_deep_copy(own_notes, &notes, NULL);
	path = g_build_filename(folder, NOTES_NAME, NULL);
}

void notes_end_copy(void)
{
	json_object_put(notes);
	g_free(path);
	notes = own_notes;
	path = own_path;
}

const char *notes_on_one_line(void)
{
	return json_object_to_json_string_ext(notes, JSON_C_TO_STRING_NOSLASHESCAPE);
}

void notes_save(void)
{
	g_autofree char *text =
		g_strconcat(json_object_to_json_string_ext(notes, JSON_STYLE), "\n", NULL);
	g_autofree char *next = path ? g_strconcat(path, ".new", NULL) : NULL;
	g_autoptr(GError) error = NULL;

	/* GLib's own way waits for the disk, behind all of the trace. */
	if (!path ||
	    (g_file_set_contents_full(next, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, &error) &&
	     !rename(next, path)))
		return;
	complain("cannot write %s: %s", path, error ? error->message : g_strerror(errno));
	unlink(next);
}
