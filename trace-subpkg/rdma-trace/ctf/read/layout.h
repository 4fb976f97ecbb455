/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The events of a trace, as its metadata declares them. libbabeltrace2 needs megabytes
 * for each trace's metadata, but all the ranks of a job share one of these.
 */
#ifndef RDMA_TRACE_CTF_READ_LAYOUT_H
#define RDMA_TRACE_CTF_READ_LAYOUT_H

#include "catalogue/event.h"

#define MAX_CLASSES 16
#define MAX_LISTS 3
#define MAX_LIST_SIZE 4096

enum header_kind {
	/* An id of 16 bits and a time of 32. */
	HEADER_LARGE,
	/* An id of 5 bits and a time of 27. */
	HEADER_COMPACT,
};

struct stream_layout {
	/* LTTng may declare a stream's events before the stream. */
	bool is_known;
	enum header_kind header;
	/* Of what follows each event's header; and where these two are in that, or RDMA_ABSENT. */
	int context_size, pid_offset, writer_offset;
	/* Of struct event_layout, by the event's id. */
	GPtrArray *event_layouts;
	bool declared[EVENT_COUNT];
};

struct layout {
	/* The bytes of a packet before its first event. */
	unsigned int packet_start;
	struct stream_layout classes[MAX_CLASSES];
};

struct layout_parser {
	struct layout *layout;
	char **line;
};

/* Parses a text only once. NULL unless `parse` knows all of it. It is never freed. */
struct layout *layout_of(const char *text, bool (*parse)(struct layout_parser *p));

/* For `parse`. This takes the next line, if it is this one. */
bool layout_take(struct layout_parser *p, const char *line);
/* The same for a line with a value between two texts. Free the value. */
char *layout_take_between(struct layout_parser *p, const char *before, const char *after);
/* These fail if the declaration makes no sense, or differs from the catalogue. */
struct stream_layout *layout_add_class(struct layout *layout, const char *id);
struct event_layout *layout_add_event(struct layout *layout, const char *class, const char *id,
				      const char *name);
/* In bytes. `size` is 0 for a string, and `count_size` is 0 but for a list. */
bool layout_add_field(struct event_layout *event_layout, const char *name, unsigned int size,
		      unsigned int count_size);
/* The same for a field whose numbers may be narrower than the catalogue's. */
bool layout_add_short_field(struct event_layout *event_layout, const char *name, unsigned int size,
			    unsigned int count_size, bool is_signed);

struct decoded {
	/* NULL if it is not one of ours. It is valid until the next call, and lacks its header. */
	struct event *event;
	/* The text of a tracef event, or NULL. */
	const char *message;
	size_t message_size;
};

/* Returns where the payload ends, or NULL if it makes no sense or goes on past `end`. */
const char *layout_decode(const struct stream_layout *class, uint32_t id, const char *at,
			  const char *end, struct decoded *decoded);

#endif
