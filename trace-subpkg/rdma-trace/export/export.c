// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * rdma-trace export: Chrome's JSON trace format, which Perfetto opens. Requests
 * overlap without nesting, so each is an asynchronous slice; those of a process
 * that have one name share a track.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "command.h"
#include "cut.h"
#include "message.h"
#include "model/load.h"
#include "text.h"

/* Linux gives no larger pid, so each host gets a range of its own. */
#define PIDS_PER_HOST (1 << 22)

static char *output_path, *ranks, *begin_text, *end_text;

struct timeline {
	FILE *out;
	uint64_t slices;
	struct model *model;
	struct cut cut;
};

static int64_t track_pid(const struct process *process)
{
	return (int64_t)process->host->index * PIDS_PER_HOST + MAX(process->pid, 0);
}

static void begin_entry(struct timeline *timeline)
{
	fputs(timeline->slices++ ? ",\n" : "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n",
	      timeline->out);
}

static const char *label(enum event_id id, const struct field_name *name, int64_t value)
{
	return field_label(name->in[id], value) ?: "unknown";
}

/* Like stpcpy(). With printf, writing took longer than reading. */
static char *put_number(char *at, uint64_t number, int least_digits)
{
	char digits[20], *first = digits + sizeof(digits);

	for (; number || least_digits > 0; number /= 10, least_digits--)
		*--first = '0' + number % 10;
	return mempcpy(at, first, digits + sizeof(digits) - first);
}

/* All of a slice's beginning or end but the closing brace. */
static char *put_edge(char *at, const struct timeline *timeline, const struct object *owner,
		      const char *phase, int64_t time)
{
	/* Viewers keep times in doubles, too coarse for nanoseconds since 1970. */
	uint64_t ns = MAX(time - timeline->model->first_time, 0);

	if (owner->kind == OBJECT_QP)
		at = put_number(stpcpy(at, "{\"name\":\"QP "), AS(qp, owner)->number, 1);
	else
		at += sprintf(at, "{\"name\":\"%s 0x%" PRIx64,
			      owner->kind == OBJECT_SRQ ? "SRQ" : "WQ", owner->id);
	at = stpcpy(stpcpy(at, "\",\"cat\":\"rdma\",\"ph\":"), phase);
	at = put_number(stpcpy(at, ",\"pid\":"), track_pid(owner->process), 1);
	at = put_number(stpcpy(at, ",\"tid\":"), track_pid(owner->process), 1);
	at = put_number(stpcpy(at, ",\"id\":"), timeline->slices, 1);
	at = put_number(stpcpy(at, ",\"ts\":"), ns / 1000, 1);
	return put_number(stpcpy(at, "."), ns % 1000, 3);
}

/* Only numbers and the catalogue's labels go into a slice: it is short, and needs no escapes. */
static void write_slice(void *context, const struct queue *queue, const struct request *request,
			const struct event *completion)
{
	const struct event *post = request->post;
	const struct object *owner = queue->owner;
	struct timeline *timeline = context;
	int64_t end = completion ? completion->time : post->time;
	char text[1024], *at;

	if (!completion && post->source->recorded[EV(completion)])
		end = owner->freed ? owner->freed->time : post->source->end;
	if (!cut_has(&timeline->cut, owner->process) ||
	    MAX(end - timeline->model->first_time, 0) < timeline->cut.begin ||
	    post->time - timeline->model->first_time > timeline->cut.end)
		return;
	begin_entry(timeline);
	at = put_edge(text, timeline, owner, "\"b\"", post->time);
	at = stpcpy(at, ",\"args\":{\"operation\":\"");
	at = stpcpy(at, queue->direction == RECV ?
				"RECV" :
				label(EV(post_send), NUMBER_FIELD(opcode), request->opcode));
	at = stpcpy(at, "\",\"status\":\"");
	at = stpcpy(at, completion ?
				label(EV(completion), NUMBER_FIELD(status), status_of(completion)) :
				"not seen");
	at = put_number(stpcpy(at, "\",\"wr_id\":"), request->wr_id, 1);
	if (request->length >= 0)
		at = put_number(stpcpy(at, ",\"length\":"), request->length, 1);
	at = stpcpy(at,
		    request->signalled ? ",\"signalled\":true}},\n" : ",\"signalled\":false}},\n");
	at = put_edge(at, timeline, owner, "\"e\"", MAX(end, post->time));
	*at++ = '}';
	fwrite(text, 1, at - text, timeline->out);
}

static void name_processes(struct timeline *timeline)
{
	for (guint i = 0; i < timeline->model->processes->len; i++) {
		const struct process *process = timeline->model->processes->pdata[i];
		g_autofree char *rank =
			process->job ? g_strdup_printf("rank %d: ", process->rank) : NULL;
		g_autofree char *name = g_strdup_printf("%s%s on %s", rank ?: "",
							*process->name ? process->name : "process",
							process->host->name);
		struct json_object *text;

		if (!cut_has(&timeline->cut, process))
			continue;
		text = text_for_json(name);
		begin_entry(timeline);
		fprintf(timeline->out,
			"{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":%" PRId64
			",\"args\":{\"name\":%s}}",
			track_pid(process), json_object_to_json_string(text));
		json_object_put(text);
	}
	fputs("\n]}\n", timeline->out);
}

/* Like the trace, it is for its owner alone, and it replaces nothing. */
static FILE *open_output(void)
{
	int fd;

	if (!output_path || !strcmp(output_path, "-"))
		return stdout;
	fd = open(output_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		complain("cannot create %s: %s", output_path, g_strerror(errno));
	return fd < 0 ? NULL : fdopen(fd, "w");
}

static bool close_output(FILE *out, bool done)
{
	bool failed;

	if (out == stdout)
		return done;
	failed = ferror(out);
	if ((fclose(out) || failed) && done) {
		complain("cannot write %s: %s", output_path, g_strerror(errno));
		done = false;
	}
	if (!done)
		unlink(output_path);
	return done;
}

static int export(char **paths)
{
	static char buffer[1 << 16];
	struct timeline timeline = {};
	struct trace_totals totals = {};
	bool done;

	if (paths[0] && !output_path && isatty(STDOUT_FILENO))
		return usage_error("give -o FILE, or redirect the output");
	if (cut_times(&timeline.cut, begin_text, end_text) &&
	    cut_ranks(&timeline.cut, ranks, paths))
		timeline.out = open_output();
	if (!timeline.out) {
		cut_clear(&timeline.cut);
		return EXIT_TROUBLE;
	}
	setvbuf(timeline.out, buffer, _IOFBF, sizeof(buffer));
	timeline.model = model_new();
	timeline.model->on_request = write_slice;
	timeline.model->on_request_context = &timeline;
	done = load_traces(paths, timeline.model, &totals, NULL);
	if (done) {
		if (totals.lost_events || totals.lost_packets)
			complain("events were lost, so the timeline is incomplete");
		for (guint i = 0; i < totals.warnings->len; i++)
			complain("%s", (char *)totals.warnings->pdata[i]);
		if (!timeline.slices)
			complain(
				"the trace has no work requests of rdma_core_verbs%s, so the timeline is empty",
				ranks || begin_text || end_text ? " in that part" : "");
		name_processes(&timeline);
	}
	cut_clear(&timeline.cut);
	model_free(timeline.model);
	trace_totals_clear(&totals);
	return close_output(timeline.out, done) ? 0 : EXIT_TROUBLE;
}

static const GOptionEntry options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path,
	  "Write to this new file, not standard output", "FILE" },
	{ "rank", 0, 0, G_OPTION_ARG_FILENAME, &ranks, "Only these ranks, such as 0-7,12",
	  "RANKS" },
	{ "begin", 0, 0, G_OPTION_ARG_FILENAME, &begin_text, "Leave out what ended before this",
	  "SECONDS" },
	{ "end", 0, 0, G_OPTION_ARG_FILENAME, &end_text, "Leave out what was posted after this",
	  "SECONDS" },
	{},
};

COMMAND(export, .operands = "DIR...", .summary = "write a timeline for Perfetto",
	.options = options, .run = export);
