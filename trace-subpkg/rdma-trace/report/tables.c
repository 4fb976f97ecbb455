// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The report as text. What was not observed is "-". */
#include <inttypes.h>
#include <string.h>

#include "figures.h"
#include "model/processes.h"
#include "system/disk.h"

#define SLOWEST_SHOWN 5
#define BAR "##############################"

static struct json_object *get(struct json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

/* NULL past the end of the list, and if the list is null. */
static struct json_object *item(struct json_object *object, const char *key, size_t index)
{
	return get(object, key) ? json_object_array_get_idx(get(object, key), index) : NULL;
}

static const char *value(struct json_object *object, const char *key)
{
	return json_object_get_string(get(object, key)) ?: "-";
}

/* "RC" for "IBV_QPT_RC". */
static const char *without(const char *prefix, const char *text)
{
	return g_str_has_prefix(text, prefix) ? text + strlen(prefix) : text;
}

struct cell duration_cell(double time)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	struct cell cell;
	size_t unit = 0;

	for (; time >= 999.5 && unit < G_N_ELEMENTS(units) - 1; unit++)
		time /= 1000;
	snprintf(cell.text, sizeof(cell.text), "%.*f %s", unit && time < 99.95, time, units[unit]);
	return cell;
}

struct cell count_cell(double count)
{
	struct cell cell;

	snprintf(cell.text, sizeof(cell.text), "%.0f", count);
	return cell;
}

struct cell size_cell(double bytes)
{
	g_autofree char *text = size_in_words((uint64_t)MIN(bytes, 0x1p63));
	struct cell cell;

	g_strlcpy(cell.text, text, sizeof(cell.text));
	return cell;
}

static struct cell duration(struct json_object *object, const char *key)
{
	return get(object, key) ? duration_cell(json_object_get_double(get(object, key))) :
				  (struct cell){ "-" };
}

static void print_counts(const char *title, struct json_object *counts, const char *prefix)
{
	g_autoptr(GString) line = g_string_new("");

	if (!counts) {
		print_line("    %-12s-", title);
		return;
	}
	json_object_object_foreach(counts, name, count)
		g_string_append_printf(line, "%s%s %s", line->len ? ", " : "",
				       json_object_get_string(count), without(prefix, name));
	print_line("    %-12s%s", title, line->len ? line->str : "none");
}

static void print_histogram(struct json_object *latency)
{
	double total = json_object_get_double(get(latency, "count"));
	struct json_object *bin;

	for (size_t i = 0; (bin = item(latency, "histogram", i)); i++) {
		double share = json_object_get_double(get(bin, "count")) / total;

		print_line("%16s< %8s %10s %.*s", "", duration(bin, "below_ns").text,
			   value(bin, "count"), (int)(share * (sizeof(BAR) - 2)) + 1, BAR);
	}
}

static void print_latency(struct json_object *latency)
{
	if (!latency) {
		print_line("      latency   -");
		return;
	}
	print_line("      latency   min %s, p50 %s, p90 %s, p99 %s, max %s",
		   duration(latency, "min_ns").text, duration(latency, "p50_ns").text,
		   duration(latency, "p90_ns").text, duration(latency, "p99_ns").text,
		   duration(latency, "max_ns").text);
	print_histogram(latency);
}

static void print_queue(const char *title, struct json_object *queue)
{
	g_autoptr(GString) line = g_string_new("");
	bool shared = get(queue, "srq");

	if (shared)
		g_string_append_printf(line, "from SRQ %s", value(queue, "srq"));
	else
		g_string_append_printf(line, "%s posted", value(queue, "posted"));
	if (json_object_get_int64(get(queue, "unsignalled")))
		g_string_append_printf(line, " (%s unsignalled)", value(queue, "unsignalled"));
	if (json_object_get_int64(get(queue, "refused")))
		g_string_append_printf(line, ", %s refused", value(queue, "refused"));
	if (json_object_object_get_ex(queue, "bytes", NULL))
		g_string_append_printf(line, ", %s completions, %s bytes",
				       value(queue, "completions"), value(queue, "bytes"));
	if (!shared)
		g_string_append_printf(line, ", peak depth %s of %s", value(queue, "peak_depth"),
				       value(queue, "size"));
	if (!json_object_equal(get(queue, "peak_outstanding"), get(queue, "peak_depth")))
		g_string_append_printf(line, " (up to %s posted and not yet polled)",
				       value(queue, "peak_outstanding"));
	print_line("    %-12s%s", title, line->str);
	if (!shared && strcmp(value(queue, "posted"), "0") != 0)
		print_latency(get(queue, "latency"));
}

static const char *pid_of(struct json_object *process, struct pid_text *room)
{
	*room = pid_text(json_object_get_int(get(process, "pid")),
			 json_object_get_int(get(process, "instance")));
	return get(process, "pid") ? room->text : value(process, "pid");
}

/* "node1, rank 3, attempt 2". Free it. */
static char *place_of(struct json_object *process)
{
	GString *text = g_string_new(value(process, "host"));

	if (get(process, "rank"))
		g_string_append_printf(text, ", rank %s", value(process, "rank"));
	if (json_object_get_int(get(process, "attempt")) > 1)
		g_string_append_printf(text, ", attempt %s", value(process, "attempt"));
	return g_string_free(text, false);
}

static char *peer_text(struct json_object *peer)
{
	g_autofree char *owner = NULL, *place = place_of(peer);
	struct pid_text pid;

	if (!peer)
		return g_strdup("-");
	owner = json_object_get_boolean(get(peer, "traced")) ?
			g_strdup_printf("process %s on %s", pid_of(peer, &pid), place) :
			g_strdup("not traced");
	return g_strdup_printf("QP %s at %s%s (%s)", value(peer, "qp_num"),
			       get(peer, "gid") ? "" : "LID ",
			       value(peer, get(peer, "gid") ? "gid" : "lid"), owner);
}

static const char *completeness(struct json_object *object)
{
	return json_object_get_boolean(get(object, "complete")) ?
		       "" :
		       "; part of its life is not in the trace";
}

void print_qp(struct json_object *qp)
{
	g_autofree char *peer = peer_text(get(qp, "peer"));

	print_line("  QP %s (%s on %s%s)", value(qp, "qp_num"),
		   without("IBV_QPT_", value(qp, "type")), value(qp, "device"), completeness(qp));
	print_line("    peer        %s", peer);
	if (json_object_get_boolean(get(qp, "sampled")))
		print_line("    sampled     it works without verbs, so its sends are estimates");
	print_counts("operations", get(get(qp, "send"), "operations"), "IBV_WR_");
	print_queue("send", get(qp, "send"));
	print_queue("receive", get(qp, "recv"));
	print_counts("errors", get(qp, "errors"), "");
	if (json_object_get_int64(get(qp, "flushed")))
		print_line("    flushed     %s", value(qp, "flushed"));
}

void print_shared_queue(struct json_object *queue)
{
	g_autofree char *kind = g_ascii_strup(value(queue, "kind"), -1);

	print_line("  %s %s (on %s%s)", kind, value(queue, "id"), value(queue, "device"),
		   completeness(queue));
	print_queue("receive", get(queue, "recv"));
}

static const char *call_name(struct json_object *entry)
{
	return without("rdma_core_", without("rdma_core_verbs:", value(entry, "event")));
}

static void print_never_freed(struct json_object *process)
{
	g_autoptr(GString) line = g_string_new("");
	struct json_object *entry;

	for (size_t i = 0; (entry = item(process, "never_freed", i)); i++) {
		g_string_append_printf(line, "%s%s %s", i ? ", " : "", value(entry, "count"),
				       value(entry, "kind"));
		if (get(entry, "bytes"))
			g_string_append_printf(line, " (%s bytes)", value(entry, "bytes"));
	}
	print_line("  %s: %s",
		   json_object_get_boolean(get(process, "running")) ? "Still in use" :
								      "Never freed",
		   line->len		       ? line->str :
		   get(process, "never_freed") ? "nothing" :
						 "-");
}

static void print_mads(struct json_object *process)
{
#define ROW "    %-22s %-26s %7s %8s %10s %6s %8s %8s %8s"
	struct json_object *mad;

	for (size_t i = 0; (mad = item(process, "mads", i)); i++) {
		struct json_object *times = get(mad, "round_trip");

		if (!i) {
			print_line("  MADs, with round-trip times");
			print_line(ROW, "class", "attribute", "sent", "received", "unanswered",
				   "errors", "p50", "p99", "max");
		}
		print_line(ROW, without("UMAD_CLASS_", value(mad, "class")),
			   without("UMAD_", value(mad, "attribute")), value(mad, "sent"),
			   value(mad, "received"), value(mad, "unanswered"),
			   value(mad, "bad_status"), duration(times, "p50_ns").text,
			   duration(times, "p99_ns").text, duration(times, "max_ns").text);
	}
}

void print_process(struct json_object *process)
{
	g_autofree char *place = place_of(process);
	struct json_object *entry;
	struct pid_text pid;

	putchar('\n');
	print_line("Process %s (%s) on %s", pid_of(process, &pid), value(process, "name"), place);
	for (size_t i = 0; i < SLOWEST_SHOWN && (entry = item(process, "setup_calls", i)); i++) {
		if (!i)
			print_line("  %-30s %8s %9s %9s", "Slowest set-up calls", "calls",
				   "longest", "in all");
		print_line("    %-28s %8s %9s %9s", call_name(entry), value(entry, "count"),
			   duration(entry, "max_ns").text, duration(entry, "total_ns").text);
	}
	for (size_t i = 0; (entry = item(process, "failures", i)); i++)
		print_line("  Failures: %s %s%s%s", value(entry, "count"), call_name(entry),
			   get(entry, "first_errno") ? ", the first with " : "",
			   json_object_get_string(get(entry, "first_errno")) ?: "");
	print_never_freed(process);
	print_mads(process);
}

void print_ports(struct json_object *ports)
{
	for (size_t i = 0; i < json_object_array_length(ports); i++) {
		struct json_object *port = json_object_array_get_idx(ports, i);
		bool titled = false;

		if (!get(port, "counters"))
			continue;
		json_object_object_foreach(get(port, "counters"), name, change) {
			if (!json_object_get_int64(change))
				continue;
			if (!titled) {
				putchar('\n');
				print_line(
					"Counters that moved on port %s of %s on %s, for all its users",
					value(port, "port"), value(port, "device"),
					value(port, "host"));
			}
			titled = true;
			print_line("  %-32s %+12" PRId64, name, json_object_get_int64(change));
		}
	}
}
