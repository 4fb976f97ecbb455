// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "locate.h"

#include <inttypes.h>

#include "trouble.h"

/* Of two that explain as many connections, the earlier is the narrower. */
enum place_kind {
	PLACE_PATH,
	PLACE_PORT_PAIR,
	PLACE_WAY_OUT,
	PLACE_WAY_IN,
	PLACE_PORT,
	PLACE_DEVICE,
	PLACE_HOST_PAIR,
	PLACE_HOST,
	PLACE_KINDS
};

/* Each connection has so many places at most. */
#define MOST_PLACES 12

struct place {
	enum place_kind kind;
	/* A port at the place; and one at its other end, if it has two. */
	const struct fabric_port *port, *other;
	/* Those that it would explain; and how many of them no other place has taken. */
	GPtrArray *findings;
	unsigned int open;
	/* Connections through it that still worked. */
	unsigned int good;
};

struct search {
	GHashTable *known[PLACE_KINDS];
	GPtrArray *places;
	bool adds;
};

static void place_free(void *data)
{
	g_ptr_array_unref(AS(place, data)->findings);
	g_free(data);
}

static uintptr_t identity_of(enum place_kind kind, const struct fabric_port *port)
{
	if (!port || kind < PLACE_DEVICE)
		return (uintptr_t)port;
	return kind == PLACE_DEVICE ? (uintptr_t)port->device : (uintptr_t)port->device->host;
}

static void add_place(struct search *search, GPtrArray *found, enum place_kind kind,
		      const struct fabric_port *port, const struct fabric_port *other)
{
	uintptr_t a = identity_of(kind, port), b = identity_of(kind, other);
	bool swaps = kind != PLACE_PATH && a < b;
	struct place *place = pair_lookup(search->known[kind], swaps ? b : a, swaps ? a : b);

	if (!place && search->adds) {
		place = g_new(struct place, 1);
		*place = (struct place){ kind, port, other, g_ptr_array_new() };
		pair_insert(search->known[kind], swaps ? b : a, swaps ? a : b, place);
		g_ptr_array_add(search->places, place);
	}
	if (place && !g_ptr_array_find(found, place, NULL))
		g_ptr_array_add(found, place);
}

/* All places that would explain the loss. */
static GPtrArray *places_of(struct search *search, const struct loss *loss)
{
	const struct connection *peer = loss->sender->peer;
	const struct fabric_port *ours = loss->sender->port, *theirs = peer ? peer->port : NULL;
	const struct fabric_port *from = loss->way == LOST_ON_THE_WAY_BACK ? theirs : ours,
				 *to = loss->way == LOST_ON_THE_WAY_BACK ? ours : theirs;
	GPtrArray *found = g_ptr_array_sized_new(MOST_PLACES);

	if (ours && theirs && ours != theirs) {
		add_place(search, found, PLACE_PORT_PAIR, ours, theirs);
		add_place(search, found, PLACE_HOST_PAIR, ours, theirs);
		if (loss->way != LOST_EITHER_WAY) {
			add_place(search, found, PLACE_PATH, from, to);
			add_place(search, found, PLACE_WAY_OUT, from, NULL);
			add_place(search, found, PLACE_WAY_IN, to, NULL);
		}
	}
	for (int end = 0; end < 2; end++) {
		const struct fabric_port *port = end ? theirs : ours;

		if (!port)
			continue;
		add_place(search, found, PLACE_PORT, port, NULL);
		add_place(search, found, PLACE_DEVICE, port, NULL);
		add_place(search, found, PLACE_HOST, port, NULL);
	}
	return found;
}

/* A connection that was idle proves nothing, so it must have had an answer after the losses began. */
static void count_good(const struct inquiry *q, struct search *search, int64_t since)
{
	for (guint i = 0; i < q->model->qps->len; i++) {
		const struct connection *c = AS(qp, q->model->qps->pdata[i])->connection;
		g_autoptr(GPtrArray) places = NULL;

		if (!is_reliable(c) || !c->peer || c->port == c->peer->port ||
		    (NUMBER(c->qp->object.queues, sends_moved) <= 0 &&
		     c->last_acknowledged - since < LONG_WAIT))
			continue;
		places = places_of(search, &(struct loss){ c });
		for (guint j = 0; j < places->len; j++)
			AS(place, places->pdata[j])->good++;
	}
}

static struct place *best_place(const struct search *search)
{
	struct place *best = NULL;

	for (guint i = 0; i < search->places->len; i++) {
		struct place *place = search->places->pdata[i];

		if (!place->open || (!place->other && place->good >= place->findings->len))
			continue;
		if (!best || place->open > best->open ||
		    (place->open == best->open && place->kind < best->kind))
			best = place;
	}
	return best;
}

static const char *place_in_words(const struct place *place)
{
	const char *port = port_in_words(place->port), *host = place->port->device->host->name;
	g_autoptr(GString) out = g_string_new("");

	if (place->kind == PLACE_PATH)
		g_string_printf(out, "on the way from %s to %s", port, port_in_words(place->other));
	else if (place->kind == PLACE_PORT_PAIR)
		g_string_printf(out, "between %s and %s", port, port_in_words(place->other));
	else if (place->kind == PLACE_HOST_PAIR)
		g_string_printf(out, "between %s and %s", host, place->other->device->host->name);
	else if (place->kind == PLACE_DEVICE)
		g_string_printf(out, "at %s on %s", place->port->device->device, host);
	else if (place->kind == PLACE_HOST)
		g_string_printf(out, "at %s, on several of its devices", host);
	else
		g_string_printf(out, "%s %s",
				place->kind == PLACE_PORT    ? "at" :
				place->kind == PLACE_WAY_OUT ? "on their way out of" :
							       "on their way into",
				port);
	if (!place->other && place->open > 1)
		g_string_append_printf(out, ", which %u such connections share", place->open);
	return g_intern_string(out->str);
}

static void write_counters(GString *out, const struct fabric_port *port)
{
	static const char *const nouns[COUNTER_KINDS] = {
		[COUNTER_ERRORS] = "link errors",
		[COUNTER_DISCARDS] = "discards",
		[COUNTER_PAUSES] = "ticks of flow control",
		[COUNTER_CONGESTION] = "congestion notices",
	};
	bool is_first = true;

	for (enum counter_kind kind = 0; port && kind < COUNTER_KINDS; kind++) {
		if (!nouns[kind] || port->counts[kind] <= 0)
			continue;
		if (is_first)
			g_string_append_printf(out, "%s%s counted", out->len ? "; " : "",
					       port_in_words(port));
		g_string_append_printf(out, "%s %" PRId64 " %s", is_first ? "" : ",",
				       port->counts[kind], nouns[kind]);
		is_first = false;
	}
}

/* The port to look at first. Of two ends, it is the one with more signs of loss. */
static const struct fabric_port *worse_end(const struct place *place)
{
	return port_losses(place->other) > port_losses(place->port) ? place->other : place->port;
}

static void speak_for(struct finding *finding, const struct place *place)
{
	g_autoptr(GString) counters = g_string_new("");
	const struct host *host = place->port->device->host;

	write_counters(counters, place->port);
	write_counters(counters, place->other);
	finding->facts[FACT_OF_PLACE] = STR(place_in_words(place));
	finding->facts[FACT_OF_COUNTERS] = STR(g_intern_string(counters->str));
	/* The finding's host is the one to take out. */
	if (!place->other && finding->process->host != host) {
		finding->process = owner_of(finding->loss.sender->peer);
		finding->host = host->name;
	}
}

static void take(struct search *search, struct place *place)
{
	struct finding *first = NULL;

	for (guint i = 0; i < place->findings->len; i++) {
		struct finding *finding = place->findings->pdata[i];

		if (!finding->is_located &&
		    (!first || (first->loss.sender->port != worse_end(place) &&
				finding->loss.sender->port == worse_end(place))))
			first = finding;
	}
	if (first)
		speak_for(first, place);
	for (guint i = 0; first && i < place->findings->len; i++) {
		struct finding *finding = place->findings->pdata[i];
		g_autoptr(GPtrArray) places = NULL;

		if (finding->is_located)
			continue;
		finding->is_located = true;
		places = places_of(search, &finding->loss);
		for (guint j = 0; j < places->len; j++)
			AS(place, places->pdata[j])->open--;
		finding_add_affected(first, owner_of(finding->loss.sender));
		if (finding == first)
			continue;
		finding->is_silent = true;
		finding->rank = RANK_NOTE;
	}
}

void locate_losses(struct inquiry *q)
{
	g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(place_free);
	struct search search = { .places = places, .adds = true };
	int64_t since = 0;

	for (enum place_kind kind = 0; kind < PLACE_KINDS; kind++)
		search.known[kind] = pair_table_new(NULL);
	for (guint i = 0; i < q->all->len; i++) {
		struct finding *finding = q->all->pdata[i];
		g_autoptr(GPtrArray) own = NULL;

		if (!finding->loss.sender || finding->is_located)
			continue;
		own = places_of(&search, &finding->loss);
		for (guint j = 0; j < own->len; j++) {
			g_ptr_array_add(AS(place, own->pdata[j])->findings, finding);
			AS(place, own->pdata[j])->open++;
		}
		/* Where only some packets are lost, every connection gets answers. */
		if (finding->cause == PACKET_LOSS)
			since = MAX(since, finding->culprit->time);
	}
	search.adds = false;
	if (since)
		count_good(q, &search, since);
	for (struct place *place; (place = best_place(&search));)
		take(&search, place);
	for (enum place_kind kind = 0; kind < PLACE_KINDS; kind++)
		g_hash_table_unref(search.known[kind]);
}
