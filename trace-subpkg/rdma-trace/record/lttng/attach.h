/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* --pid: processes that are running already. */
#ifndef RDMA_TRACE_RECORD_LTTNG_ATTACH_H
#define RDMA_TRACE_RECORD_LTTNG_ATTACH_H

#include "record/settings.h"

/* In the front: checks that each has loaded LTTng, and sets LTTNG_HOME to theirs. */
bool attach_prepare(const struct settings *settings, struct fault *fault);
/* In the recorder: waits until the daemon knows them, and makes them members. */
bool attach(const struct settings *settings, struct fault *fault);

#endif
