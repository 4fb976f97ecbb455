// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <string.h>

#include "model/jobs.h"
#include "model/processes.h"
#include "stack_words.h"
#include "words.h"

#define PROCESSES_NAMED 16
#define NOTES_PER_KIND 8

struct writer {
	const struct inquiry *q;
	const struct finding *finding;
	GString *out;
	/* The process that the sentence began with, or NULL. */
	const struct process *named;
};

static void write_process(const struct writer *w, const struct process *process)
{
	if (process->job)
		g_string_append_printf(w->out, "rank %d (", process->rank);
	if (process->pid == RDMA_ABSENT)
		g_string_append(w->out, "an unknown process");
	else
		g_string_append_printf(w->out, "process %s",
				       pid_text(process->pid, process->instance).text);
	if (w->q->several_hosts)
		g_string_append_printf(w->out, " on %s", process->host->name);
	if (w->q->model->has_restarts && process->attempt != RDMA_ABSENT)
		g_string_append_printf(w->out, " of attempt %d", process->attempt);
	if (process->job)
		g_string_append_c(w->out, ')');
}

static void write_circle(const struct writer *w, const GPtrArray *circle)
{
	for (guint i = 0; i <= circle->len; i++) {
		const struct process *process = circle->pdata[i % circle->len];

		if (i > PROCESSES_NAMED && i < circle->len)
			continue;
		g_string_append(w->out, i ? " -> " : "");
		if (i == PROCESSES_NAMED && i < circle->len)
			g_string_append_printf(w->out, "%u more", circle->len - i);
		else if (process->job)
			g_string_append_printf(w->out, "rank %d", process->rank);
		else
			write_process(w, process);
	}
}

static void write_qp(const struct writer *w, const struct qp *qp)
{
	g_string_append_printf(w->out, "QP %u", qp->number);
	if (qp->object.process == w->finding->process)
		return;
	g_string_append(w->out, " of ");
	write_process(w, qp->object.process);
}

static void write_object(GString *out, const struct object *object)
{
	const char *noun = object_classes[object->kind].noun;
	int64_t lkey = NUMBER(object->made, lkey);

	if (object->kind == OBJECT_QP)
		g_string_append_printf(out, "QP %u", AS(qp, object)->number);
	else if (lkey != RDMA_ABSENT)
		g_string_append_printf(out, "the %s with lkey %#" PRIx64, noun, lkey);
	else
		g_string_append_printf(out, "%s %s", strchr("aoX", *noun) ? "an" : "a", noun);
}

static const char *operation(int32_t opcode)
{
	static const char *const names[] = {
		[IBV_WR_RDMA_WRITE] = "write",
		[IBV_WR_RDMA_WRITE_WITH_IMM] = "write with immediate data",
		[IBV_WR_RDMA_READ] = "read",
		[IBV_WR_ATOMIC_CMP_AND_SWP] = "compare-and-swap",
		[IBV_WR_ATOMIC_FETCH_AND_ADD] = "fetch-and-add",
		[IBV_WR_BIND_MW] = "window bind",
		[IBV_WR_LOCAL_INV] = "invalidation",
	};

	if ((size_t)opcode < G_N_ELEMENTS(names) && names[opcode])
		return names[opcode];
	return opcode == RDMA_ABSENT ? "receive" : takes_a_receive(opcode) ? "send" : "request";
}

static void write_request(GString *out, int64_t qp_num, const struct event *post)
{
	int32_t opcode = event_is(post, EV(bind_mw)) ? IBV_WR_BIND_MW : NUMBER(post, opcode);

	g_string_append_printf(out, "QP %" PRId64 "'s %s", qp_num, operation(opcode));
	/* A ring holds no wr_id. */
	if (!event_is(post, EV(direct_error)))
		g_string_append_printf(out, ", wr_id %" PRIu64 ",", NUMBER(post, wr_id));
}

static void write_label(GString *out, const struct field *field, int64_t value)
{
	const char *label = field ? field_label(field, value) : NULL;

	if (label)
		g_string_append(out, label);
	else
		g_string_append_printf(out, "%" PRId64, value);
}

static void write_failed_call(GString *out, const struct event *event)
{
	const char *provider = event->type->provider, *name = event->type->name;
	int error = NUMBER(event, error);

	if (*TEXT(event, verb))
		g_string_append(out, TEXT(event, verb));
	else
		g_string_append_printf(out, "%s_%.*s",
				       g_str_has_suffix(provider, "_verbs") ? "ibv" :
				       g_str_has_suffix(provider, "_cm")    ? "rdma" :
									      "umad",
				       (int)(strlen(name) - strlen("_failed")), name);
	g_string_append(out, " failed");
	if (error <= 0)
		return;
	g_string_append(out, " with ");
	write_label(out, event->type->error, error);
	g_string_append_printf(out, " (%s)", g_strerror(error));
	if (NUMBER(event, firmware_status) < 0)
		return;
	g_string_append(out, ": the firmware refused ");
	write_label(out, ENUM(event, command).field, NUMBER(event, command));
	g_string_append(out, " with the status ");
	write_label(out, ENUM(event, firmware_status).field, NUMBER(event, firmware_status));
	g_string_append_printf(out, " and the syndrome %#" PRIx64, NUMBER(event, syndrome));
}

/* The reader does not link libibverbs, so it has its own words for these. */
static const char *const meanings[] = {
	[IBV_WC_LOC_LEN_ERR] = "local length error",
	[IBV_WC_LOC_QP_OP_ERR] = "local QP operation error",
	[IBV_WC_LOC_PROT_ERR] = "local protection error",
	[IBV_WC_WR_FLUSH_ERR] = "flushed",
	[IBV_WC_REM_INV_REQ_ERR] = "remote invalid request error",
	[IBV_WC_REM_ACCESS_ERR] = "remote access error",
	[IBV_WC_REM_OP_ERR] = "remote operation error",
	[IBV_WC_RETRY_EXC_ERR] = "transport retry counter exceeded",
	[IBV_WC_RNR_RETRY_EXC_ERR] = "RNR retry counter exceeded",
	[IBV_WC_REM_INV_RD_REQ_ERR] = "remote invalid RD request",
	[IBV_WC_REM_ABORT_ERR] = "aborted by the peer",
	[IBV_WC_RESP_TIMEOUT_ERR] = "response time-out",
};

static void write_failed_completion(GString *out, const struct event *completion)
{
	uint64_t status = NUMBER(completion, status);

	if (event_is(completion, EV(direct_error)))
		g_string_append_printf(out, "a %s completed with ",
				       NUMBER(completion, is_receive) > 0 ? "receive" : "request");
	else
		g_string_append_printf(out, "wr_id %" PRIu64 " completed with ",
				       NUMBER(completion, wr_id));
	write_label(out, ENUM(completion, status).field, status);
	if (status < G_N_ELEMENTS(meanings) && meanings[status])
		g_string_append_printf(out, " (%s)", meanings[status]);
	if (NUMBER(completion, syndrome) >= 0)
		g_string_append_printf(out, ", syndrome %#" PRIx64 ", vendor syndrome 0x%" PRIx64,
				       NUMBER(completion, syndrome),
				       NUMBER(completion, vendor_err));
}

static void write_failure(GString *out, const struct event *event)
{
	if (event_is(event, EV_CM(cm_error)))
		write_label(out, ENUM(event, event).field, NUMBER(event, event));
	else if (event_is(event, EV(async_error)))
		write_label(out, ENUM(event, event_type).field, NUMBER(event, event_type));
	else if (event_is(event, EV(post_send)) || event_is(event, EV(bind_mw)))
		g_string_append_printf(out, "wr_id %" PRIu64 " never completed",
				       NUMBER(event, wr_id));
	else if (NUMBER(event, status) != RDMA_ABSENT && !event->type->error)
		write_failed_completion(out, event);
	else
		write_failed_call(out, event);
}

static void write_state(GString *out, int64_t state)
{
	const char *label = field_label(NUMBER_FIELD(qp_state)->in[EV(modify_qp)], state);

	g_string_append(out, label && state >= 0 ? label + strlen("IBV_QPS_") : "an unknown state");
}

/* "a, b and c" */
static void write_bits(GString *out, uint64_t mask, const struct label *labels)
{
	for (; labels->text; labels++) {
		if (!(mask & labels->value))
			continue;
		mask &= ~labels->value;
		g_string_append(out, labels->text);
		if (mask)
			g_string_append(out, mask & (mask - 1) ? ", " : " and ");
	}
}

static void write_duration(GString *out, int64_t ns)
{
	if (ns >= SECOND)
		g_string_append_printf(out, "%.1f s", (double)ns / SECOND);
	else
		g_string_append_printf(out, "%.3g ms", (double)ns / MILLISECOND);
}

static void write_time(GString *out, int64_t ns)
{
	int64_t seconds = ns / SECOND;

	g_string_append_printf(out, "%02d:%02d:%02d.%03d UTC", (int)(seconds / 3600 % 24),
			       (int)(seconds / 60 % 60), (int)(seconds % 60),
			       (int)(ns % SECOND / MILLISECOND));
}

static bool is_absent(const struct fact *fact)
{
	if (fact->kind == FACT_STR || fact->kind == FACT_PHRASE)
		return !fact->text || !*fact->text;
	if (fact->kind >= FACT_PROCESS)
		return !fact->object;
	return fact->number == (fact->kind == FACT_BITS ? 0 : RDMA_ABSENT);
}

static void write_pattern(const struct writer *w, const char *pattern);

static void write_fact(const struct writer *w, const struct fact *fact)
{
	GString *out = w->out;

	switch (fact->kind) {
	case FACT_NONE:
		g_critical("a fact is missing from \"%s\"", w->finding->summary);
		break;
	case FACT_INT:
		g_string_append_printf(out, "%" PRId64, fact->number);
		break;
	case FACT_HEX:
		g_string_append_printf(out, "0x%" PRIx64, fact->number);
		break;
	case FACT_COUNT:
		g_string_append_printf(out, "%" PRIu64, fact->number);
		if (fact->text)
			g_string_append_printf(out, " %s%s", fact->text,
					       fact->number == 1 ? "" : "s");
		break;
	case FACT_DURATION:
		write_duration(out, fact->number);
		break;
	case FACT_TIME:
		write_time(out, fact->number);
		break;
	case FACT_CIRCLE:
		write_circle(w, fact->processes);
		break;
	case FACT_STR:
		g_string_append(out, fact->text ?: "");
		break;
	case FACT_PHRASE:
		write_pattern(w, fact->text ?: "");
		break;
	case FACT_ENUM:
		write_label(out, fact->field, fact->number);
		break;
	case FACT_STATE:
		write_state(out, fact->number);
		break;
	case FACT_BITS:
		write_bits(out, fact->number, fact->labels);
		break;
	case FACT_PROCESS:
		if (fact->process == w->named)
			g_string_append(out, "the process");
		else
			write_process(w, fact->process);
		break;
	case FACT_QP:
		write_qp(w, fact->connection->qp);
		break;
	case FACT_OBJECT:
		write_object(out, fact->object);
		break;
	case FACT_REQUEST:
		write_request(out, fact->number, fact->event);
		break;
	case FACT_STACK:
		write_stack(out, fact->frame);
		break;
	case FACT_FAILURE:
		write_failure(out, fact->event);
		break;
	}
}

/* The fact that "{N}" at this place stands for, or NULL. */
static const struct fact *fact_at(const struct writer *w, const char *at)
{
	return at[0] == '{' && g_ascii_isdigit(at[1]) && at[2] == '}' ?
		       &w->finding->facts[at[1] - '0'] :
		       NULL;
}

static bool lacks_fact(const struct writer *w, const char *part)
{
	for (; *part && *part != ']'; part++)
		if (fact_at(w, part) && is_absent(fact_at(w, part)))
			return true;
	return false;
}

static void write_pattern(const struct writer *w, const char *pattern)
{
	for (const char *at = pattern; *at;) {
		if (fact_at(w, at)) {
			write_fact(w, fact_at(w, at));
			at += strlen("{0}");
		} else if (*at == '[' && lacks_fact(w, at)) {
			at += strcspn(at, "]");
		} else if (*at == '[' || *at == ']') {
			at++;
		} else {
			g_string_append_c(w->out, *at++);
		}
	}
}

char *summary_of(const struct inquiry *q, const struct finding *finding)
{
	struct writer w = { q, finding, g_string_new(""), NULL };

	if (finding->process &&
	    (q->several_processes || q->model->has_restarts || finding->process->job)) {
		g_string_append(w.out, "in ");
		write_process(&w, finding->process);
		g_string_append(w.out, ", ");
		w.named = finding->process;
	}
	write_pattern(&w, finding->summary);
	write_pattern(&w, finding->more ?: "");
	g_string_append(w.out, finding->overcome && !(finding->process && finding->process->dump) ?
				       "; the process carried on." :
				       ".");
	if (finding->ending)
		g_string_append_printf(w.out, " %s", finding->ending);
	/* An identifier keeps its case. */
	if (w.out->str[strcspn(w.out->str, " _")] != '_')
		w.out->str[0] = g_ascii_toupper(w.out->str[0]);
	return g_string_free(w.out, false);
}

/* Each kind has its own limit, so that a note that all ranks have does not hide a rare one. */
GPtrArray *notes_in_words(const struct inquiry *q)
{
	g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
	GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < q->notes->len; i++) {
		const struct finding *note = q->notes->pdata[i];
		void *kind = GUINT_TO_POINTER(note->kind);
		guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, kind));
		char *sentence = summary_of(q, note);

		if (!g_hash_table_add(said, sentence) || count == NOTES_PER_KIND)
			continue;
		g_hash_table_insert(counts, kind, GUINT_TO_POINTER(count + 1));
		g_ptr_array_add(sentences, g_strdup(sentence));
	}
	if (g_hash_table_size(said) > sentences->len)
		g_ptr_array_add(sentences,
				g_strdup_printf("Notes like these that are not shown: %u.",
						g_hash_table_size(said) - sentences->len));
	return sentences;
}

char *fix_of(const struct inquiry *q, const struct finding *finding)
{
	struct writer w = { q, finding, g_string_new(""), NULL };

	write_pattern(&w, finding->first_fix ?: "");
	write_pattern(&w, finding->fix ?: "");
	return g_string_free(w.out, !finding->fix);
}

char *processes_in_words(const struct inquiry *q, const GPtrArray *processes)
{
	g_autofree char *ranks = ranks_in_words(processes);
	struct writer w = { q, NULL, g_string_new(ranks), NULL };
	unsigned int others = 0;

	for (guint i = 0; i < processes->len; i++) {
		if (AS(process, processes->pdata[i])->job || others++ >= PROCESSES_NAMED)
			continue;
		g_string_append(w.out, w.out->len ? ", " : "");
		write_process(&w, processes->pdata[i]);
	}
	if (others > PROCESSES_NAMED)
		g_string_append_printf(w.out, " and %u more", others - PROCESSES_NAMED);
	return g_string_free(w.out, false);
}

char *symptom_of(const struct finding *finding)
{
	GString *out = g_string_new("");

	if (finding->symptom)
		write_failure(out, finding->symptom);
	return g_string_free(out, !finding->symptom);
}
