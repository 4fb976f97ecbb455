/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Watches lttng-relayd over a connection of our own. LTTng does not say when it
 * loses a relay, and does not reach for it at all until a flight recording is written.
 */
#ifndef RDMA_TRACE_RECORD_LTTNG_RELAY_H
#define RDMA_TRACE_RECORD_LTTNG_RELAY_H

#include "record/settings.h"

#define FIX_RELAY "Start lttng-relayd there, and check that its ports (5342 and 5343) are open."

bool relay_connect(const struct settings *settings, struct fault *fault);
bool relay_was_lost(void);

#endif
