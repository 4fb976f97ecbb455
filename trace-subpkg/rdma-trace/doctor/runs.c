// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/stat.h>

#include "children.h"
#include "command.h"
#include "ctf/read/read.h"
#include "runs.h"
#include "target/target.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define CASE_WORDS(run, files, settings)                                          \
	"doctor", "--case", (run)->test_case->name, "--", (settings)->libibverbs, \
		(settings)->device, (settings)->transport, (files)->outcome

struct files {
	const char *folder, *outcome, *trace, *verdict;
};

static G_GNUC_PRINTF(3, 4) bool stop(struct run *run, enum outcome_result result,
				     const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_vsnprintf(run->outcome.obstacle, sizeof(run->outcome.obstacle), format, args);
	va_end(args);
	run->outcome.result = result;
	return false;
}

static bool command_failed(struct run *run, const char *command, int status)
{
	if (children_timed_out())
		return stop(run, OUTCOME_FAILED, "%s did not end in time", command);
	if (status < 0)
		return stop(run, OUTCOME_FAILED, "%s was killed, or did not start", command);
	return stop(run, OUTCOME_FAILED, "%s failed, with status %d", command, status);
}

static bool read_outcome(struct run *run, const struct files *files)
{
	g_autofree char *bytes = NULL;
	gsize size;

	if (!g_file_get_contents(files->outcome, &bytes, &size, NULL) ||
	    size != sizeof(run->outcome))
		return false;
	memcpy(&run->outcome, bytes, size);
	return true;
}

static void run_alone(struct run *run, const struct files *files,
		      const struct run_settings *settings)
{
	int status = child_finish(
		child_start(files->folder, "program", WORDS(CASE_WORDS(run, files, settings))));

	if (!read_outcome(run, files))
		command_failed(run, "the program", status);
}

static bool record(struct run *run, const struct files *files, const struct run_settings *settings)
{
	int status =
		child_finish(child_start(files->folder, "record",
					 WORDS("record", "--output", files->trace, "--",
					       own_program(), CASE_WORDS(run, files, settings))));

	if (!read_outcome(run, files) || status < 0 || status > EXIT_FAILURE)
		return command_failed(run, "record", status);
	if (!run_is_done(run))
		return false;
	status = child_finish(
		child_start(files->folder, "verdict", WORDS("explain", "--json", files->trace)));
	return (status >= 0 && status <= EXIT_FINDINGS) || command_failed(run, "explain", status);
}

static bool dump_process(struct run *run, const struct files *files, const char *pid)
{
	struct target target = {};
	g_auto(Fault) fault = {};
	int status;

	if (!attaching_is_allowed(&fault) ||
	    !target_open(&target, (pid_t)g_ascii_strtoll(pid, NULL, 10), &fault))
		return stop(run, OUTCOME_IMPOSSIBLE, "%s", fault.cause);
	target_close(&target);
	status = child_finish(child_start(
		files->folder, "verdict",
		WORDS("dump", "--json", "--pause", "0.5", "--output", files->trace, "--pid", pid)));
	return (status >= 0 && status <= EXIT_FINDINGS) || command_failed(run, "dump", status);
}

static bool dump(struct run *run, const struct files *files, const struct run_settings *settings)
{
	GSubprocess *child =
		child_start(files->folder, "program", WORDS(CASE_WORDS(run, files, settings)));
	g_autofree char *pid = child ? g_strdup(g_subprocess_get_identifier(child)) : NULL;
	bool is_ready =
		child && child_await_file(child, files->outcome) && read_outcome(run, files);
	bool is_dumped = is_ready && pid && run_is_done(run) && dump_process(run, files, pid);
	int status = child_finish(child);

	if (!is_ready || (is_dumped && status < 0))
		return command_failed(run, "the program", status);
	return is_dumped;
}

static bool add_causes(GString *causes, struct json_object *verdict, const char *key)
{
	struct json_object *list = json_object_object_get(verdict, key);

	if (!json_object_is_type(list, json_type_array))
		return false;
	for (size_t i = 0; i < json_object_array_length(list); i++) {
		struct json_object *finding = json_object_array_get_idx(list, i);

		g_string_append_printf(
			causes, "%s%s", causes->len ? ", " : "",
			json_object_get_string(json_object_object_get(finding, "cause")) ?: "?");
	}
	return true;
}

static void keep_event(void *events, const struct event *event)
{
	g_ptr_array_add(events, (void *)event_keep(event));
}

static void read_results(struct run *run, const struct files *files)
{
	struct json_object *verdict = json_object_from_file(files->verdict);
	GString *causes = g_string_new(NULL);
	g_autoptr(GError) error = NULL;

	if (!add_causes(causes, verdict, "findings") || !add_causes(causes, verdict, "advice"))
		stop(run, OUTCOME_FAILED, "the verdict cannot be read");
	run->causes = g_string_free(causes, FALSE);
	json_object_put(verdict);
	if (!read_traces((char *[]){ (char *)files->trace, NULL },
			 &(struct trace_consumer){ keep_event, run->events }, &run->totals, &error))
		stop(run, OUTCOME_FAILED, "the trace cannot be read");
}

static void drop_event(void *event)
{
	event_drop(event);
}

void run_skip(struct run *run, enum case_id id, const char *why)
{
	*run = (struct run){ &cases[id], .events = g_ptr_array_new_with_free_func(drop_event) };
	stop(run, OUTCOME_IMPOSSIBLE, "%s", why);
}

void run_make(struct run *run, const struct run_settings *settings, enum case_id id,
	      enum run_way way)
{
	g_autofree char *folder = g_build_filename(
		settings->folder, way == RUN_ALONE ? "loopback" : cases[id].name, NULL);
	g_autofree char *outcome = g_build_filename(folder, "outcome", NULL);
	g_autofree char *trace = g_build_filename(folder, "trace", NULL);
	g_autofree char *verdict = g_build_filename(folder, "verdict.out", NULL);
	const struct files files = { folder, outcome, trace, verdict };

	run_skip(run, id, "an earlier command did not end");
	if (children_timed_out() || children_interruption())
		return;
	if (mkdir(folder, 0700))
		stop(run, OUTCOME_FAILED, "its folder cannot be made: %s", g_strerror(errno));
	else if (way == RUN_ALONE)
		run_alone(run, &files, settings);
	else if (way == RUN_RECORDED ? record(run, &files, settings) : dump(run, &files, settings))
		read_results(run, &files);
}

void run_clear(struct run *run)
{
	g_clear_pointer(&run->events, g_ptr_array_unref);
	g_clear_pointer(&run->causes, g_free);
	trace_totals_clear(&run->totals);
}

const struct event *run_event(const struct run *run, enum event_id id,
			      const struct field_name *field, int64_t value)
{
	for (guint i = 0; i < run->events->len; i++)
		if (event_is(run->events->pdata[i], id) &&
		    (!field || number_in(run->events->pdata[i], field) == value))
			return run->events->pdata[i];
	return NULL;
}

unsigned int run_count(const struct run *run, enum event_id id)
{
	unsigned int count = 0;

	for (guint i = 0; i < run->events->len; i++)
		count += event_is(run->events->pdata[i], id);
	return count;
}

char *run_failure(const struct run *run)
{
	const struct field *field = event_type_field(event_type(EV(completion_failed)), "status");

	return g_strdup_printf("%s, vendor_err %#x",
			       field_label(field, run->outcome.status) ?: "an unknown status",
			       run->outcome.vendor_err);
}
