// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Failures whose cause is not in the trace: what was ruled out, and what to record next. */
#include <string.h>

#include "families.h"

#define RECORD_BOTH                                                                          \
	"Record the peer too, with `rdma-trace record` on its host or --relay on both, and " \
	"give both traces to `rdma-trace explain`."
#define RECORD_ALL \
	"Record again with all events, from the program's start: `rdma-trace record -- COMMAND`."
#define RECORD_MORE "Record again with a larger --buffer-size, so that no events are lost."
#define LOOK_BELOW                                                                              \
	"Look below verbs: the ports' counters in `rdma-trace report`, `dmesg` on both hosts, " \
	"and a packet capture (RoCE v2 is UDP port 4791)."

/* Faults that have no cause of their own in the list, yet show in the trace. */
static const char *other_fault(struct trouble *t, const struct connection *connection)
{
	const struct request *request = t->count ? t->suspects : NULL;
	bool atomic = request && (request->opcode == IBV_WR_ATOMIC_CMP_AND_SWP ||
				  request->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD);
	bool fetches = atomic || (request && request->opcode == IBV_WR_RDMA_READ);

	if (atomic && NUMBER(request->post, remote_addr) % 8)
		return "Align the address of an atomic operation to 8 bytes: this one is not.";
	if (fetches && connection->peer && !attributes(connection->peer)->max_dest_rd_atomic)
		return "Raise the peer's max_dest_rd_atomic (responder_resources in librdmacm): it is 0, which allows no reads or atomics.";
	return NULL;
}

struct finding *unexplained_completion(struct trouble *t, const struct connection *connection,
				       const struct event *completion)
{
	const struct connection *peer = connection->peer;
	const struct source *source = completion->source;
	const char *gap = NULL, *fix = LOOK_BELOW, *ruled_out = "";
	struct inquiry *q = t->q;

	if (source->incomplete || (peer && peer->qp->object.source->incomplete)) {
		gap = "events are missing from the trace";
		fix = RECORD_MORE;
	} else if (!connection->ready) {
		gap = "the QP's set-up was not recorded";
		fix = RECORD_ALL;
	} else if (!peer && attributes(connection)->dest_qp_num != RDMA_ABSENT) {
		gap = say(q, "its peer, QP %" PRId64 " at %s, was not traced",
			  attributes(connection)->dest_qp_num,
			  path_destination(connection->attributes));
		fix = RECORD_BOTH;
	} else if (!connection->failed[SEND].suspects && !connection->failed[RECV].suspects &&
		   status_of(completion) != IBV_WC_WR_FLUSH_ERR) {
		gap = "the request's post was not recorded";
		fix = RECORD_ALL;
	}
	if (t->ruled_out->len)
		ruled_out = say(q, "; ruled out: %s", listed(q, t->ruled_out));
	return cite(add_finding(q, UNEXPLAINED, completion,
				say(q, "on QP %u, %s, and %s%s", connection->qp->number,
				    failed_completion(q, completion),
				    gap ?: "the trace does not show why", ruled_out),
				other_fault(t, connection) ?: fix),
		    connection->ready);
}

static const char *over_limit(struct inquiry *q, const struct event *failed)
{
	static const char *const limits[][2] = {
		{ "max_send_wr", "max_qp_wr" }, { "max_recv_wr", "max_qp_wr" },
		{ "max_send_sge", "max_sge" },	{ "max_recv_sge", "max_sge" },
		{ "cqe", "max_cqe" },
	};
	const struct device *device = object_device(q->model, event_subject(q->model, failed));

	for (size_t i = 0; device && i < G_N_ELEMENTS(limits); i++) {
		int64_t asked = event_number(failed, limits[i][0]);
		int64_t limit = event_number(device->object.made, limits[i][1]);

		if (limit >= 0 && asked > limit)
			return say(q, "%s is %" PRId64 ", and the device allows %" PRId64,
				   limits[i][0], asked, limit);
	}
	if (event_is(failed, EV(reg_mr_failed)) && NUMBER(failed, error) == EFAULT)
		return "some of the memory is not mapped, or is read-only and to be written";
	return NULL;
}

struct finding *unexplained_call(struct inquiry *q, const struct event *failed, const char *detail)
{
	const char *what,
		*fix = "Compare the call's arguments, in the evidence, with its man page and with "
		       "`ibv_devinfo -v`; `dmesg` may have the driver's reason.";
	struct finding *finding;

	if (event_is(failed, EV_UMAD(unanswered))) {
		what = say(q, "a request for %s to LID %" PRId64 " got no response",
			   label_of(q, failed, "attribute"), NUMBER(failed, lid));
		fix = "Check with `ibnetdiscover` that a port has that LID, and that its link is up.";
	} else if (event_is(failed, EV_CM(cm_error))) {
		what = "the connection manager reported an error";
	} else if (NUMBER(failed, status) != RDMA_ABSENT && !failed->type->error) {
		what = say(q, "%s, on a QP that the trace does not describe",
			   failed_completion(q, failed));
		fix = RECORD_ALL;
	} else {
		what = failed_call(q, failed);
	}
	detail = detail ?: over_limit(q, failed);
	finding = add_finding(q, UNEXPLAINED, failed,
			      say(q, "%s%s", what,
				  detail ? say(q, ": %s", detail) :
					   ", and the process did no more work after it"),
			      fix);
	finding->rank = RANK_FAILED_CALL;
	finding->follows = finding->process;
	return finding;
}

static bool was_closed(const struct connection *connection, const struct event *flush)
{
	const struct event *ends[] = { connection->ended, connection->qp->object.destroying,
				       connection->qp->object.freed };

	for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
		if (ends[i] && (ends[i]->type->is_live || event_begun(ends[i]) <= flush->time))
			return true;
	/* On iWARP the kernel moves the QP by itself. */
	return connection->qp->object.process->disconnected;
}

static bool has_error(const struct connection *connection)
{
	return connection &&
	       (connection->failed[SEND].completion || connection->failed[RECV].completion);
}

void judge_flush(struct inquiry *q, const struct connection *connection)
{
	const struct event *flush = connection->first_flush;
	g_autoptr(GPtrArray) ruled_out = g_ptr_array_new();
	struct trouble t = { q, .ruled_out = ruled_out };
	struct finding *finding;

	if (!flush || has_error(connection) || has_error(connection->peer) ||
	    was_closed(connection, flush))
		return;
	if (!source_has_all(flush->source, EV(modify_qp))) {
		add_note(
			q,
			"requests were flushed, and the trace lacks the events that would show whether that was an orderly shutdown");
		return;
	}
	rule_out(&t, "a move to ERR by the program");
	finding = cite(unexplained_completion(&t, connection, flush), connection->qp->object.error);
	finding->follows = finding->process;
}

void judge_async_errors(struct inquiry *q)
{
	for (guint i = 0; i < q->objects->len; i++) {
		const struct object *object = q->objects->pdata[i];
		const struct connection *connection =
			object->kind == OBJECT_QP ? AS(qp, object)->connection : NULL;
		struct finding *finding;

		if (!object->error || object->kind == OBJECT_CQ ||
		    g_hash_table_contains(q->by_culprit, object->error) ||
		    (connection && (has_error(connection) || has_error(connection->peer))))
			continue;
		finding = add_finding(
			q, UNEXPLAINED, object->error,
			say(q, "the device reported %s for %s%s",
			    label_of(q, object->error, "event_type"), object_name(q, object),
			    connection && !connection->peer ? ", whose peer was not traced" : ""),
			connection && !connection->peer ? RECORD_BOTH : LOOK_BELOW);
		finding->follows = finding->process;
	}
}
