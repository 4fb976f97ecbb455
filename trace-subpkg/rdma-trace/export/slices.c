// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Requests overlap without nesting, so each is an asynchronous slice. Those of a
 * process that have one name share a track. Only numbers and the catalogue's labels
 * go into a slice, so it is short and needs no escapes.
 */
#include <inttypes.h>
#include <string.h>

#include "model/offsets.h"
#include "model/processes.h"
#include "tracks.h"

/* An arrow's id has the sender's number above the message's ordinal. */
#define ORDINAL_BITS 40
/* In nanoseconds. A viewer may round a time by one. */
#define SHORTEST_ARROW 2

/* What the entries of one connection, SRQ or WQ have in common. */
struct tracks {
	/* By the direction: the sends and the messages that came. Then the posted receives. */
	char names[2][64], receives[64];
	/* By the direction: the id of the first arrow, or 0 if there are none. */
	uint64_t arrows[2];
	/* The id that its messages share, since each id costs the viewer a track. 0 until the first. */
	uint64_t messages;
	/* When the messages in the cut were polled, from this ordinal on. NULL if no arrow ends here. */
	GArray *polls;
	uint64_t first_poll;
};

struct slices {
	struct document *document;
	bool full, any;
	/* Of struct tracks, by the connection or else the queue. */
	GHashTable *tracks;
	/* The number of each connection that arrows start at. */
	GHashTable *senders;
};

static void free_tracks(void *tracks)
{
	g_clear_pointer(&AS(tracks, tracks)->polls, g_array_unref);
	g_free(tracks);
}

struct slices *slices_new(struct document *document, bool full)
{
	struct slices *slices = g_new(struct slices, 1);

	*slices = (struct slices){ document, full,
				   .tracks = g_hash_table_new_full(NULL, NULL, NULL, free_tracks),
				   .senders = g_hash_table_new(NULL, NULL) };
	return slices;
}

static uint64_t first_arrow(struct slices *slices, const struct connection *sender)
{
	const struct cut *cut = slices->document->cut;

	if (!sender || !messages_match(sender) || !cut_has(cut, sender->qp->object.process) ||
	    !cut_has(cut, sender->peer->qp->object.process))
		return 0;
	if (!g_hash_table_contains(slices->senders, sender))
		g_hash_table_insert(slices->senders, (void *)sender,
				    GUINT_TO_POINTER(g_hash_table_size(slices->senders) + 1));
	return (uint64_t)GPOINTER_TO_UINT(g_hash_table_lookup(slices->senders, sender))
	       << ORDINAL_BITS;
}

/* "rank 3" or "process 812", or NULL. */
static char *peer_name(const struct connection *connection)
{
	const struct process *peer = connection->peer ? connection->peer->qp->object.process : NULL;

	if (!peer || peer->pid == RDMA_ABSENT)
		return NULL;
	return peer->job ? g_strdup_printf("rank %d", peer->rank) :
			   g_strdup_printf("process %s", pid_text(peer->pid, peer->instance).text);
}

static void describe_connection(struct slices *slices, struct tracks *tracks,
				const struct connection *connection)
{
	g_autofree char *peer = peer_name(connection);
	uint32_t number = connection->qp->number;
	bool in_job = connection->qp->object.process->job;

	g_snprintf(tracks->names[SEND], sizeof(tracks->names[SEND]),
		   in_job && peer ? "QP %u to %s" : "QP %u", number, peer);
	g_snprintf(tracks->names[RECV], sizeof(tracks->names[RECV]), "QP %u from %s", number,
		   peer ?: "others");
	g_snprintf(tracks->receives, sizeof(tracks->receives), in_job ? "QP %u receives" : "QP %u",
		   number);
	tracks->arrows[SEND] = first_arrow(slices, connection);
	tracks->arrows[RECV] = first_arrow(slices, connection->peer);
}

static struct tracks *tracks_of(struct slices *slices, const struct step *step)
{
	const struct object *owner = step->queue->owner;
	void *key = step->connection ? (void *)step->connection : (void *)step->queue;
	struct tracks *tracks = g_hash_table_lookup(slices->tracks, key);

	if (tracks)
		return tracks;
	tracks = g_new0(struct tracks, 1);
	g_hash_table_insert(slices->tracks, key, tracks);
	if (step->connection)
		describe_connection(slices, tracks, step->connection);
	else
		g_snprintf(tracks->receives, sizeof(tracks->receives), "%s 0x%" PRIx64,
			   owner->kind == OBJECT_SRQ ? "SRQ" : "WQ", owner->id);
	return tracks;
}

void slices_preview(struct slices *slices, const struct step *step)
{
	int64_t time = document_time(slices->document, step_process(step)->host, step->time);
	struct tracks *tracks;

	if (step->kind != STEP_RECEIVED || !cut_overlaps(slices->document->cut, time, time))
		return;
	tracks = tracks_of(slices, step);
	if (!tracks->arrows[RECV])
		return;
	if (!tracks->polls) {
		tracks->polls = g_array_new(false, false, sizeof(time));
		tracks->first_poll = step->ordinal;
	}
	g_array_append_val(tracks->polls, time);
}

/*
 * A post is timed when its call returns, which may be after the peer has polled the
 * message. A viewer drops an arrow that points backwards.
 */
static int64_t message_begun(const struct slices *slices, const struct step *step, int64_t posted)
{
	const struct tracks *theirs = g_hash_table_lookup(slices->tracks, step->connection->peer);
	uint64_t index = theirs ? step->ordinal - theirs->first_poll : 0;

	if (!theirs || !theirs->polls || index >= theirs->polls->len)
		return posted;
	return CLAMP(g_array_index(theirs->polls, int64_t, index) - SHORTEST_ARROW, 0, posted);
}

static const char *label(enum event_id id, const struct field_name *name, int64_t value)
{
	return field_label(name->in[id], value) ?: "unknown";
}

static char *put_arrow(char *at, uint64_t first, uint64_t ordinal, const char *end)
{
	if (!first)
		return at;
	return at + sprintf(at, ",\"bind_id\":\"0x%" PRIx64 "\",\"%s\":true", first + ordinal, end);
}

static char *put_request(char *at, const struct step *step)
{
	at = stpcpy(at, ",\"args\":{\"operation\":\"");
	at = stpcpy(at, step->queue->direction == RECV ?
				"RECV" :
				label(EV(post_send), NUMBER_FIELD(opcode), step->opcode));
	at = stpcpy(at, "\",\"status\":\"");
	at = stpcpy(at, step->status == RDMA_ABSENT ?
				"not seen" :
				label(EV(completion), NUMBER_FIELD(status), step->status));
	at = entry_number(stpcpy(at, "\",\"wr_id\":"), step->wr_id);
	if (step->length >= 0)
		at = entry_number(stpcpy(at, ",\"length\":"), step->length);
	if (!step_is_timed(step))
		at = stpcpy(at, ",\"timed\":false");
	return stpcpy(at, step->signalled ? ",\"signalled\":true}" : ",\"signalled\":false}");
}

static void draw_request(struct slices *slices, const struct step *step, int64_t begin, int64_t end)
{
	const struct tracks *tracks = tracks_of(slices, step);
	const char *name = step->queue->direction == SEND ? tracks->names[SEND] : tracks->receives;
	uint64_t id = slices->document->entries;
	char text[ENTRY_SIZE], *at;

	at = entry_begin(text, name, "b", step_process(step), begin);
	at = entry_number(stpcpy(at, ",\"id\":"), id);
	if (takes_a_receive(step->opcode))
		at = put_arrow(at, tracks->arrows[SEND], step->ordinal, "flow_out");
	entry_write(slices->document, text, stpcpy(put_request(at, step), "}"));

	at = entry_begin(text, name, "e", step_process(step), end);
	at = entry_number(stpcpy(at, ",\"id\":"), id);
	entry_write(slices->document, text, stpcpy(at, "}"));
}

/* An arrow ends where an entry begins, and a receive's slice begins before the send. */
static void draw_message(struct slices *slices, const struct step *step, int64_t time)
{
	struct tracks *tracks = tracks_of(slices, step);
	char text[ENTRY_SIZE], *at;

	tracks->messages = tracks->messages ?: slices->document->entries;
	at = entry_begin(text, tracks->names[RECV], "n", step_process(step), time);
	at = entry_number(stpcpy(at, ",\"id\":"), tracks->messages);
	at = put_arrow(at, tracks->arrows[RECV], step->ordinal, "flow_in");
	if (step->length >= 0)
		at = stpcpy(entry_number(stpcpy(at, ",\"args\":{\"length\":"), step->length), "}");
	entry_write(slices->document, text, stpcpy(at, "}"));
}

static void add_request(struct slices *slices, const struct step *step, int64_t end)
{
	const struct process *process = step_process(step);
	int64_t begin = document_time(slices->document, process->host, step->posted);
	/* MPI libraries keep thousands of receives posted. Each takes a row. */
	bool brief = process->job && !slices->full;

	if (takes_a_receive(step->opcode))
		begin = message_begun(slices, step, begin);
	if (!step_is_timed(step))
		end = begin;
	if (!cut_overlaps(slices->document->cut, begin, end))
		return;
	slices->any = true;
	if (!brief || step->queue->direction == SEND)
		draw_request(slices, step, begin, end);
}

void slices_add(struct slices *slices, const struct step *step)
{
	int64_t time = document_time(slices->document, step_process(step)->host, step->time);

	if (step->kind == STEP_ENDED) {
		add_request(slices, step, time);
	} else if (step->kind == STEP_RECEIVED && cut_overlaps(slices->document->cut, time, time)) {
		slices->any = true;
		draw_message(slices, step, time);
	}
}

bool slices_finish(struct slices *slices)
{
	bool any = slices->any;

	g_hash_table_unref(slices->tracks);
	g_hash_table_unref(slices->senders);
	g_free(slices);
	return any;
}
