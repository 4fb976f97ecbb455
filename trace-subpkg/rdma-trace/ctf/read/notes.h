/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What `rdma-trace record` wrote beside the events, or on a relay among them. */
#ifndef RDMA_TRACE_CTF_READ_NOTES_H
#define RDMA_TRACE_CTF_READ_NOTES_H

#include <json.h>

#include "read.h"

#define NOTES_NAME "rdma-trace.json"
/* With a number, a folder beside them that `rdma-trace snapshot` made. */
#define SNAPSHOT_PREFIX "snapshot-"

/* NULL if the file is empty, and with a warning if it is of no use. */
struct json_object *notes_from_file(const char *path, struct trace_totals *totals);
/* NULL if the tracef message is not ours. */
struct json_object *notes_from_message(const char *message);

/* These take any JSON, NULL too, and give nothing where it is not as expected. */
const char *notes_text(struct json_object *object, const char *key);
uint64_t notes_count(struct json_object *object, const char *key);
struct json_object *notes_entry(struct json_object *object, const char *key, size_t index);

#endif
