// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>

#include "probes.h"

/* Those of CQs, of QPs, of DCTs and XRQs, and of RMPs. */
static bool is_for_queue(int64_t command)
{
	return command >> 8 == 0x4 || command >> 8 == 0x5 || command >> 4 == 0x71 ||
	       command == 0x90c;
}

enum probe probe_kind(enum event_id id, int64_t error, int64_t fd, int64_t max_inline_data,
		      int64_t command)
{
	if (id == EV(devx_command_failed) && !is_for_queue(command))
		return PROBE_FIRMWARE;
	if (id == EV(reg_dmabuf_mr_failed) && fd < 0)
		return PROBE_DMABUF;
	if (error == EOPNOTSUPP || error == ENOSYS || error == EPROTONOSUPPORT)
		return PROBE_FEATURE;
	if (id == EV(create_qp_failed) && max_inline_data > 0 &&
	    (error == EINVAL || error == ENOMEM))
		return error == EINVAL ? PROBE_INLINE : PROBE_INLINE_OR_SHORTAGE;
	return error == EINTR ? PROBE_INTERRUPTED : NO_PROBE;
}
