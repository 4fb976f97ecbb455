// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/wait.h>

#include "list/select.h"
#include "message.h"
#include "notes.h"
#include "read/notes.h"
#include "system/devices.h"
#include "text.h"

static struct json_object *notes;
static char *path;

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

void notes_begin(const struct plan *plan)
{
	static const char *const unknown[] = { "started",     "ended",	"flight_cause",
					       "exit_status", "signal", "events_lost" };
	static const char *const lists[] = { "processes", "untraced", "problems", "ports" };
	size_t i;

	notes = json_object_new_object();
	path = plan->folder ? g_build_filename(plan->folder, NOTES_NAME, NULL) : NULL;
	notes_set("format_version", json_object_new_int(RDMA_TRACE_FORMAT));
	notes_set("host", text_for_json(g_get_host_name()));
	notes_set("command", texts(plan->command, g_strv_length(plan->command)));
	notes_set("events", texts((char **)plan->events->pdata, plan->events->len));
	notes_set("level", text_for_json(level_name(plan->level)));
	notes_set("buffer_size", json_object_new_uint64(plan->buffers.requests));
	notes_set("flight", json_object_new_boolean(plan->flight));
	for (i = 0; i < G_N_ELEMENTS(unknown); i++)
		notes_set(unknown[i], NULL);
	for (i = 0; i < G_N_ELEMENTS(lists); i++)
		notes_set(lists[i], json_object_new_array());
	mark_time("started", "start");
}

struct json_object *notes_add_process(const char *list, pid_t pid, const char *key,
				      const char *text)
{
	struct json_object *process = json_object_new_object();

	json_object_object_add(process, "pid", json_object_new_int(pid));
	json_object_object_add(process, key, text_for_json(text));
	json_object_array_add(json_object_object_get(notes, list), process);
	return process;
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

void notes_end(int status)
{
	if (!json_object_object_get(notes, "ended"))
		mark_time("ended", "end");
	if (status >= 0 && WIFEXITED(status))
		notes_set("exit_status", json_object_new_int(WEXITSTATUS(status)));
	else if (status >= 0)
		notes_set("signal", json_object_new_int(WTERMSIG(status)));
}

const char *notes_on_one_line(void)
{
	return json_object_to_json_string_ext(notes, JSON_C_TO_STRING_NOSLASHESCAPE);
}

void notes_save(void)
{
	g_autofree char *text =
		g_strconcat(json_object_to_json_string_ext(notes, JSON_STYLE), "\n", NULL);
	g_autoptr(GError) error = NULL;

	if (path &&
	    !g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, &error))
		complain("cannot write %s: %s", path, error->message);
}
