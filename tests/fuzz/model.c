// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * libFuzzer's target: any sequence of events, then a report and an explanation.
 * Values come mostly from a small set, so that events meet each other's objects.
 */
#include "explain/triggers.h"
#include "explain/words.h"
#include "report/figures.h"
#include "tests/model/script.h"
#include "fuzz.h"

#define MAX_SGE 3

struct input {
	const uint8_t *next, *end;
};

static uint8_t take(struct input *input)
{
	return input->next < input->end ? *input->next++ : 0;
}

static int64_t take_number(struct input *input)
{
	static const int64_t extremes[] = { -1,	       -2,	   128,	      4096,
					    INT32_MAX, UINT32_MAX, INT64_MAX, INT64_MIN };
	uint8_t byte = take(input);

	return byte < 192 ? byte % 32 : extremes[byte % G_N_ELEMENTS(extremes)];
}

static const char *take_text(struct input *input)
{
	static const char *const texts[] = {
		"rxe0", "",	   "::ffff:192.0.2.1", "::ffff:192.0.2.2",
		"::",	"fe80::1", "192.0.2.1:7",      "\033\xff%s\"",
	};

	return texts[take(input) % G_N_ELEMENTS(texts)];
}

/* The data path's events are few among all, and get half of the draws. */
static enum event_id take_id(struct input *input)
{
	static const enum event_id common[] = {
		EV(post_send), EV(post_recv),	  EV(completion),	EV(completion_failed),
		EV(modify_qp), EV(post_srq_recv), EV(post_send_failed), EV(destroy_qp),
	};

	return take(input) % 2 ? common[take(input) % G_N_ELEMENTS(common)] :
				 take(input) % EVENT_COUNT;
}

/* Half of the events name the objects of a connected end, whatever else they say. */
static int64_t own_value(const struct field *field, int end, int64_t otherwise)
{
	static const struct label ids[] = {
		{ "context", CONTEXT_ID }, { "pd", PD_ID },   { "mr", MR_ID },
		{ "cq", CQ_ID },	   { "srq", SRQ_ID }, { "qp", QP_ID },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
		if (g_str_equal(field->name, ids[i].text))
			return ID(end, ids[i].value);
	if (g_str_equal(field->name, "wr_id") || g_str_equal(field->name, "rkey"))
		return otherwise & 1;
	return g_str_equal(field->name, "qp_num") ? 17 + end : otherwise;
}

static void feed_event(struct script *script, struct input *input)
{
	uint64_t lists[3][MAX_SGE], (*list)[MAX_SGE] = lists;
	union event_buffer buffer;
	struct event *event = &buffer.event;
	uint8_t how = take(input);
	int end = how & 1;

	event_init(event, take_id(input));
	event->source = &script->sources[end];
	event->time = event->source->end = script->now += how & 2 ? SECOND : 1;
	event->pid = how & 4 ? RDMA_ABSENT : 100 + end;
	if (how >= 252) {
		event->source->incomplete = true;
		event->source->lacks_setup = how & 2;
		event->source->lossy_until = event->time + 2;
	}
	for (const struct field *field = event->type->fields; field->name; field++) {
		void *place = field_place(event, field);

		if (field->kind == FIELD_STR) {
			*(const char **)place = take_text(input);
		} else if (!field_is_list(field)) {
			int64_t value = take_number(input);

			store_number(place, field->size,
				     how & 8 ? own_value(field, end, value) : value);
		} else if (take(input) % 4) {
			store_number(field_place(event, event->type->num_sge), sizeof(int32_t),
				     1 + (how >> 4) % MAX_SGE);
			for (int i = 0; i < MAX_SGE; i++)
				store_number((char *)*list + i * field->size, field->size,
					     take_number(input));
			*(void **)place = *list++;
		}
	}
	model_feed(script->model, event);
}

/* A pattern that lacks a fact is fatal here. */
static void word_findings(struct inquiry *q)
{
	for (guint i = 0; i < q->all->len; i++) {
		const struct finding *finding = q->all->pdata[i];

		if (finding->summary)
			g_free(summary_of(q, finding));
		g_free(fix_of(q, finding));
		g_free(symptom_of(finding));
	}
	inquiry_free(q);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GPtrArray) none = g_ptr_array_new();
	struct trace_totals totals = { .warnings = none, .notes = none };
	struct input input = { data, data + size };
	uint8_t how = take(&input);
	struct script script;

	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
	script_begin(&script);
	if (how & 1)
		script.sources[1].host = &script.hosts[0];
	for (int end = 0; end < 2; end++)
		if (how >> 1 >> end & 1 || how & 64)
			script_open(&script, end, how & 8, how >> 4 >> end & 1);
	while (input.next < input.end)
		feed_event(&script, &input);
	model_finish(script.model);
	print_report(script.model, &totals);
	word_findings(inquire(script.model, NULL));
	g_assert(!script.model->pending);
	model_free(script.model);
	return 0;
}
