/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Turns libbabeltrace2's events into the catalogue's records. */
#ifndef RDMA_TRACE_CTF_READ_DECODE_H
#define RDMA_TRACE_CTF_READ_DECODE_H

#include <babeltrace2/babeltrace.h>

#include "catalogue/event.h"

struct decoder;

/* Marks in source the events that the class declares. */
struct decoder *decoder_new(const bt_stream_class *class, struct source *source);
void decoder_free(struct decoder *decoder);
/* Valid until the next call. NULL if it is not one of ours. The caller sets the time. */
struct event *decode(struct decoder *decoder, const bt_event *from);
/* The text of an lttng_ust_tracef event, or NULL. */
const char *decode_message(const struct decoder *decoder, const bt_event *from);

#endif
