/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What LTTng writes in the folder. It reports no failure to write, so we look. */
#ifndef RDMA_TRACE_RECORD_LTTNG_FILES_H
#define RDMA_TRACE_RECORD_LTTNG_FILES_H

#include "record/settings.h"

/* Waits, but not for ever, until the streams' metadata is on the disk. */
void lttng_files_await_metadata(const struct settings *settings);
/*
 * Notes the streams that were never made, or that end before the session was
 * stopped, in microseconds of the monotonic clock. Cuts off half-written packets.
 */
void lttng_files_check(const struct settings *settings, int64_t stopped);
void lttng_files_remove(const struct settings *settings);

#endif
