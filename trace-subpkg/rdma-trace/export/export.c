// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * rdma-trace export: Chrome's JSON trace format, which Perfetto opens. Requests
 * overlap without nesting, so each is an asynchronous slice; those of a process
 * that have one name share a track.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "command.h"
#include "message.h"
#include "report/figures.h"

/* Linux gives no larger pid, so each host gets a range of its own. */
#define PIDS_PER_HOST (1 << 22)

static char *output_path;

struct timeline {
	FILE *out;
	uint64_t slices;
	struct model *model;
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

static const char *label(enum event_id id, const char *field, int64_t value)
{
	return field_label(event_type_field(event_type(id), field), value) ?: "unknown";
}

/* Only numbers and the catalogue's labels go into a slice, so nothing needs escaping. */
static void write_slice(void *context, const struct queue *queue, const struct request *request,
			const struct event *completion)
{
	const char *operation =
		queue->direction == RECV ? "RECV" : label(EV(post_send), "opcode", request->opcode);
	const struct event *post = request->post;
	const struct object *owner = queue->owner;
	struct timeline *timeline = context;
	int64_t begin = post->time, end = MAX(completion ? completion->time : begin, begin);
	char head[192], track[48];

	if (!completion && post->source->recorded[EV(completion)])
		end = MAX(owner->freed ? owner->freed->time : post->source->end, begin);
	if (owner->kind == OBJECT_QP)
		snprintf(track, sizeof(track), "QP %u", AS(qp, owner)->number);
	else
		snprintf(track, sizeof(track), "%s 0x%" PRIx64,
			 owner->kind == OBJECT_SRQ ? "SRQ" : "WQ", owner->id);
	snprintf(head, sizeof(head),
		 "{\"name\":\"%s\",\"cat\":\"rdma\",\"pid\":%" PRId64 ",\"tid\":%" PRId64
		 ",\"id\":%" PRIu64 ",\"ph\":",
		 track, track_pid(owner->process), track_pid(owner->process), timeline->slices + 1);
	/* Viewers keep times in doubles, too coarse for nanoseconds since 1970. */
	begin = MAX(begin - timeline->model->first_time, 0);
	end = MAX(end - timeline->model->first_time, 0);

	begin_entry(timeline);
	fprintf(timeline->out,
		"%s\"b\",\"ts\":%" PRId64 ".%03d,\"args\":{\"operation\":\"%s\",\"wr_id\":%" PRIu64
		",\"signalled\":%s,\"status\":\"%s\"",
		head, begin / 1000, (int)(begin % 1000), operation, request->wr_id,
		request->signalled ? "true" : "false",
		completion ? label(EV(completion), "status", status_of(completion)) : "not seen");
	if (request->length >= 0)
		fprintf(timeline->out, ",\"length\":%" PRId64, request->length);
	fprintf(timeline->out, "}},\n%s\"e\",\"ts\":%" PRId64 ".%03d}", head, end / 1000,
		(int)(end % 1000));
}

static void name_processes(struct timeline *timeline)
{
	for (guint i = 0; i < timeline->model->processes->len; i++) {
		const struct process *process = timeline->model->processes->pdata[i];
		g_autofree char *name =
			g_strdup_printf("%s on %s", *process->name ? process->name : "process",
					process->host->name);
		struct json_object *text = text_for_json(name);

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
	struct timeline timeline = {};
	struct trace_totals totals = {};
	bool done;

	if (paths[0] && !output_path && isatty(STDOUT_FILENO))
		return usage_error("give -o FILE, or redirect the output");
	timeline.out = open_output();
	if (!timeline.out)
		return EXIT_TROUBLE;
	timeline.model = model_new();
	timeline.model->on_request = write_slice;
	timeline.model->on_request_context = &timeline;
	done = load_traces(paths, timeline.model, &totals);
	if (done) {
		if (totals.lost_events || totals.lost_packets)
			complain("events were lost, so the timeline is incomplete");
		for (guint i = 0; i < totals.warnings->len; i++)
			complain("%s", (char *)totals.warnings->pdata[i]);
		if (!timeline.slices)
			complain(
				"the trace has no work requests of rdma_core_verbs, so the timeline is empty");
		name_processes(&timeline);
	}
	model_free(timeline.model);
	trace_totals_clear(&totals);
	return close_output(timeline.out, done) ? 0 : EXIT_TROUBLE;
}

static const GOptionEntry options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path,
	  "Write to this new file, not standard output", "FILE" },
	{},
};

COMMAND(export, .operands = "DIR...", .summary = "write a timeline for Perfetto",
	.options = options, .run = export);
