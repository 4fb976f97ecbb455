// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <infiniband/verbs.h>

#include "catalogue/probes.h"
#include "trigger.h"

static bool is_probe(const struct drained *failure)
{
	enum probe probe = probe_kind(
		failure->id, payload_number(failure, "errno"), payload_number(failure, "fd"),
		payload_number(failure, "max_inline_data"), payload_number(failure, "command"));

	/* The recorder cannot wait for later events, and must not miss a real failure. */
	return probe != NO_PROBE && probe != PROBE_INLINE_OR_SHORTAGE;
}

bool is_flush(const struct drained *failure)
{
	return failure->id == EV(completion_failed) &&
	       payload_number(failure, "status") == IBV_WC_WR_FLUSH_ERR;
}

bool is_trigger(const struct drained *failure, bool named)
{
	/* Tracing's own trouble is no failure of the program. */
	return failure->id != EV(untraced) && !is_flush(failure) && (named || !is_probe(failure));
}

uint64_t failure_kind(const struct drained *failure)
{
	const char *error = "errno";

	if (failure->id == EV(completion_failed) || failure->id == EV(direct_error))
		error = "status";
	else if (failure->id == EV(async_error))
		error = "event_type";
	else if (failure->id == EV_CM(cm_error))
		error = "event";
	/* A process may write anything to the ring, and the kinds are kept for ever. */
	return (uint64_t)failure->id << 8 | (uint8_t)payload_number(failure, error);
}
