// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>

#include <infiniband/verbs.h>

#include "trigger.h"

/* A call that a library makes to learn whether a feature is there, or makes again. */
static bool is_probe(const struct drained *failure)
{
	int64_t error = payload_number(failure, "errno");

	if (error == EOPNOTSUPP || error == ENOSYS || error == EPROTONOSUPPORT || error == EINTR)
		return true;
	/* NCCL and UCX ask about dma-buf with descriptor -1, and hope for EBADF. */
	if (failure->id == EV(reg_dmabuf_mr_failed))
		return payload_number(failure, "fd") < 0;
	/* No query gives the most inline data, so libfabric and UCX try until a QP is refused. */
	return failure->id == EV(create_qp_failed) && error == EINVAL &&
	       payload_number(failure, "max_inline_data") > 0;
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

	if (failure->id == EV(completion_failed))
		error = "status";
	else if (failure->id == EV(async_error))
		error = "event_type";
	else if (failure->id == EV_CM(cm_error))
		error = "event";
	/* A process may write anything to the ring, and the kinds are kept for ever. */
	return (uint64_t)failure->id << 8 | (uint8_t)payload_number(failure, error);
}
