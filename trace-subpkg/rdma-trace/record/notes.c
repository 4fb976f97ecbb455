// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector.h"
#include "notes.h"
#include "system/devices.h"
#include "system/identity.h"
#include "system/libraries.h"

/* More than an entry of "processes" and one of "untraced" take. */
#define ENTRIES_SIZE KIB
/* What a setting's line takes beside its text. */
#define SETTING_SIZE ((size_t)10)

struct notes *current_notes;
static const char *current_folder;
/* The recording's own, while a copy is current. */
static struct notes *own_notes;
static const char *own_folder;
static size_t most_entries;

uint64_t notes_room(const struct settings *settings)
{
	return MIN(settings->max_size / 8, 4 * MIB);
}

uint64_t frames_room(const struct settings *settings)
{
	return notes_room(settings) / 4 ?: MIB;
}

static struct noted_placement noted_placement(const struct placement *placement)
{
	return (struct noted_placement){ placement->rank, g_intern_string(placement->job),
					 placement->size, placement->restarts };
}

void notes_begin(const struct settings *settings)
{
	struct notes *notes = notes_start(settings->collector->name, settings->level);

	current_notes = notes;
	current_folder = settings->folder;
	most_entries = settings->max_size ?
			       (notes_room(settings) - frames_room(settings)) / ENTRIES_SIZE :
			       SIZE_MAX;
	for (char **word = settings->command; *word; word++)
		g_ptr_array_add(notes->command, *word);
	g_ptr_array_extend(notes->events, settings->events, NULL, NULL);
	notes->max_size = settings->max_size;
	notes->buffer_size = settings->buffers.requests;
	notes->flight = settings->flight;
	/* These are saved before the command starts, so they survive if the whole rank is killed. */
	notes->output = settings->job_folder ?: settings->folder ?: settings->name;
	notes->run = settings->earlier + 1;
	if (settings->placement.rank >= 0)
		notes->placement = noted_placement(&settings->placement);
}

static struct noted_process *add_entry(GPtrArray *list, uint64_t *unlisted, pid_t own_pid)
{
	struct noted_process *process = list->len < most_entries ? noted_process_add(list) : NULL;

	if (process)
		process->pid = own_pid;
	else
		++*unlisted;
	return process;
}

/* They take their room from that of later entries. */
static void add_settings(struct noted_process *process, char **variables)
{
	struct identity identity = {};
	size_t entries;

	identity_take_variables(&identity, variables);
	process->settings = identity_settings_json(&identity);
	entries = (strlen(json_object_to_json_string(process->settings)) +
		   SETTING_SIZE * identity.settings->len + ENTRIES_SIZE / 2) /
		  ENTRIES_SIZE;
	if (entries < most_entries - current_notes->processes->len)
		most_entries -= entries;
	else
		g_clear_pointer(&process->settings, json_object_put);
	identity_clear(&identity);
}

struct noted_process *notes_add_process(const struct process_status *status, pid_t own_pid)
{
	struct noted_process *process =
		add_entry(current_notes->processes, &current_notes->processes_unlisted, own_pid);
	g_auto(GStrv) variables = process ? process_environment(status->pid) : NULL;
	struct placement placement;

	if (!process)
		return NULL;
	notes_identify(process, status);
	process->joined_ns = notes_now();
	process->running = true;
	if (variables[0])
		add_settings(process, variables);
	/* It may have ended already, or have hidden its environment. Then our own rank counts. */
	if (launcher_placement_in(variables, &placement) ||
	    launcher_placement_in(environ, &placement))
		process->placement = noted_placement(&placement);
	return process;
}

void notes_add_untraced(pid_t own_pid, const char *reason)
{
	struct noted_process *process =
		add_entry(current_notes->untraced, &current_notes->untraced_unlisted, own_pid);

	if (process)
		process->reason = g_intern_string(reason);
}

void notes_split_status(int status, int64_t *exit_status, int64_t *signal)
{
	if (status >= 0 && WIFEXITED(status))
		*exit_status = WEXITSTATUS(status);
	else if (status >= 0)
		*signal = WTERMSIG(status);
}

void notes_add_problem(const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	g_ptr_array_add(current_notes->problems, (char *)g_intern_string(text));
}

void notes_add_ring(const struct store_totals *totals, const struct tally *tally)
{
	bool has_state = current_notes->flight || totals->dropped[RING_OBJECTS];

	notes_count_events(current_notes, current_folder, totals, tally);
	if (totals->error == ENOSPC || totals->error == EDQUOT)
		notes_add_problem("the disk is full, so the trace lacks events");
	else if (totals->error)
		notes_add_problem("the trace could not all be written: %s",
				  g_strerror(totals->error));
	if (tally->damaged)
		notes_add_problem("a process wrote over the ring in %" PRIu64
				  " places, so more events may be lost than are counted",
				  tally->damaged);
	if (has_state && (totals->lacks_objects || tally->changes_lost))
		notes_add_problem("there was no room for all the live objects, so some are "
				  "missing or out of date");
}

/* A program that finds no device has no events, so only the notes can tell `explain` why. */
static void note_missing_link(struct notes *notes, int status)
{
	g_autofree char *program = NULL, *library = NULL, *name = NULL;

	if (!notes->command->len || status < 0)
		return;
	if (!notes->processes->len) {
		program = g_find_program_in_path(notes->command->pdata[0]);
		library = program ? library_of(program, "libibverbs.so.1") : NULL;
		/* It succeeded and does not link to libibverbs, so it may not have wanted a device. */
		if (!library && !status)
			return;
		library = library ?: g_strdup("libibverbs.so.1");
	}
	notes->missing_link = missing_link(library, &name) ?: "";
	notes->missing_for = *notes->missing_link && name ? g_intern_string(name) : "";
}

void notes_end(int status)
{
	notes_stop(current_notes);
	note_missing_link(current_notes, status);
	notes_split_status(status, &current_notes->exit_status, &current_notes->signal);
}

void notes_begin_copy(const char *folder)
{
	own_notes = current_notes;
	own_folder = current_folder;
	current_notes = notes_parse(notes_on_one_line());
	current_folder = folder;
}

void notes_end_copy(void)
{
	notes_free(current_notes);
	current_notes = own_notes;
	current_folder = own_folder;
}

const char *notes_on_one_line(void)
{
	static char *line;

	g_free(line);
	return line = notes_format(current_notes, JSON_C_TO_STRING_NOSLASHESCAPE, NULL);
}

void notes_save(void)
{
	if (current_folder)
		notes_write(current_notes, current_folder);
}
