// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <string.h>

#include "dumped.h"
#include "model/dumps.h"
#include "catalogue/event.h"
#include "catalogue/payload.h"
#include "text.h"

#define MOST_PROCESSES 32
#define MOST_LINES 4

struct overview {
	struct drained process;
	unsigned int counts[EVENT_COUNT];
	/* Of text. */
	GPtrArray *lines;
	unsigned int more_lines, moving;
	/* How many threads wait in each way, by its words. */
	GHashTable *waits;
};

static void add_line(struct overview *o, char *line)
{
	if (o->lines->len < MOST_LINES) {
		g_ptr_array_add(o->lines, line);
		return;
	}
	o->more_lines++;
	g_free(line);
}

static const char *wait_in_words(const struct drained *thread)
{
	const char *wchan = payload_text(thread, "wchan"), *file = payload_text(thread, "file");

	if (payload_text(thread, "state")[0] == 'R')
		return "running";
	if (strstr(file, "infinibandevent"))
		return "waiting for an RDMA event";
	if (strstr(file, "infiniband/rdma_cm"))
		return "waiting for the connection manager";
	if (strstr(file, "infiniband/"))
		return "in the RDMA driver";
	if (g_str_has_prefix(file, "socket:"))
		return "waiting on a socket";
	if (strstr(wchan, "futex"))
		return "waiting for a lock or another thread";
	if (strstr(wchan, "poll") || strstr(wchan, "select"))
		return "waiting in poll";
	if (strstr(wchan, "nanosleep"))
		return "asleep";
	return payload_text(thread, "state")[0] == 'D' ? "blocked in the kernel" : "waiting";
}

static void see(struct overview *o, const struct drained *event)
{
	const char *words;
	int64_t count;

	o->counts[event->id]++;
	switch (event->id) {
	case EV_DUMP(process):
		o->process = *event;
		break;
	case EV_DUMP(thread):
		words = wait_in_words(event);
		count = GPOINTER_TO_INT(g_hash_table_lookup(o->waits, words));
		g_hash_table_insert(o->waits, (void *)words, GINT_TO_POINTER(count + 1));
		break;
	case EV_DUMP(qp_queues):
		count = payload_number(event, "unfinished");
		o->moving += payload_number(event, "sends_moved") > 0 ||
			     payload_number(event, "receives_moved") > 0;
		if (count > 0 && !payload_number(event, "sends_moved"))
			add_line(o, g_strdup_printf("QP %" PRId64 " on %s: %" PRId64
						    " unfinished send%s, and none finished",
						    payload_number(event, "qp_num"),
						    payload_text(event, "dev"), count,
						    count == 1 ? "" : "s"));
		break;
	case EV_DUMP(cq_queue):
		count = payload_number(event, "waiting");
		if (count > 0)
			add_line(o, g_strdup_printf("a CQ on %s: %" PRId64
						    " completion%s that nobody polled",
						    payload_text(event, "dev"), count,
						    count == 1 ? "" : "s"));
		break;
	case EV_DUMP(kernel_qp):
		if (is_error_state(payload_text(event, "qp_state")))
			add_line(o, g_strdup_printf("QP %" PRId64 " on %s is in the error state",
						    payload_number(event, "qp_num"),
						    payload_text(event, "dev")));
		break;
	default:
		break;
	}
}

static void append_count(GString *text, unsigned int count, const char *noun)
{
	if (count)
		g_string_append_printf(text, "%s%u %s%s", text->len ? ", " : "", count, noun,
				       count == 1 ? "" : "s");
}

static void print_line(const char *indent, const char *text)
{
	g_autofree char *safe = text_for_terminal(text);

	printf("%s%s\n", indent, safe);
}

static void print_objects(const struct overview *o)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const unsigned int *n = o->counts;

	append_count(text, n[EV(live_qp)] ?: n[EV_DUMP(kernel_qp)], "QP");
	append_count(text, n[EV(live_cq)] ?: n[EV_DUMP(kernel_cq)], "CQ");
	append_count(text, n[EV(live_srq)], "SRQ");
	append_count(text, n[EV(live_mr)] ?: n[EV_DUMP(kernel_mr)], "MR");
	append_count(text, n[EV(live_mw)], "window");
	append_count(text, n[EV_DUMP(cm_id)], "CM id");
	if (o->moving)
		g_string_append_printf(text, "; traffic on %u of the QPs", o->moving);
	print_line("  ", text->len ? text->str : "no QP, CQ or MR");
}

static void print_threads(const struct overview *o)
{
	g_autoptr(GList) waits = g_list_sort(g_hash_table_get_keys(o->waits), (GCompareFunc)strcmp);
	int64_t pause = MAX(1, payload_number(&o->process, "pause_ns"));
	char state = payload_text(&o->process, "state")[0];

	if (payload_number(&o->process, "signal") >= 0) {
		printf("  a core of %u thread%s", o->counts[EV_DUMP(thread)],
		       o->counts[EV_DUMP(thread)] == 1 ? "" : "s");
		if (payload_number(&o->process, "signal"))
			printf(", made for signal %d", (int)payload_number(&o->process, "signal"));
		putchar('\n');
		return;
	}
	if (state == 'T' || state == 't') {
		printf("  it is stopped, by %s\n", state == 'T' ? "a signal" : "a debugger");
		return;
	}
	printf("  %" PRId64 "%% of a CPU; threads:",
	       payload_number(&o->process, "cpu_ns") * 100 / pause);
	for (const GList *wait = waits; wait; wait = wait->next)
		printf(" %d %s%s", GPOINTER_TO_INT(g_hash_table_lookup(o->waits, wait->data)),
		       (const char *)wait->data, wait->next ? "," : "");
	putchar('\n');
}

static void print_process(const struct dumped *dumped)
{
	g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) waits = g_hash_table_new(g_str_hash, g_str_equal);
	g_autofree char *name = text_for_terminal(dumped->look.target.status.name);
	g_autofree char *who = identity_in_words(&dumped->identity);
	struct overview o = { .lines = lines, .waits = waits };
	struct drained event;

	for (size_t at = 0; capture_next(dumped->capture, &at, &event);)
		see(&o, &event);
	printf("pid %d (%s), %s\n", dumped->look.target.status.pid, name, who);
	print_objects(&o);
	if (o.process.payload)
		print_threads(&o);
	for (guint i = 0; i < lines->len; i++)
		print_line("  ", lines->pdata[i]);
	if (o.more_lines)
		printf("  and %u more like these\n", o.more_lines);
}

void print_overview(const GPtrArray *all, bool with_ranks)
{
	unsigned int count = 0;

	for (guint i = 0; i < all->len; i++) {
		const struct dumped *dumped = all->pdata[i];

		if (!with_ranks && all->len > 1 && dumped->identity.placement.rank >= 0)
			continue;
		if (!count++ && !with_ranks)
			putchar('\n');
		if (count <= MOST_PROCESSES)
			print_process(dumped);
	}
	if (count > MOST_PROCESSES)
		printf("and %u more processes\n", count - MOST_PROCESSES);
}
