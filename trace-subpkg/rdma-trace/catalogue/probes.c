// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>

#include "probes.h"

enum probe probe_kind(enum event_id id, int64_t error, int64_t fd, int64_t max_inline_data)
{
	if (id == EV(reg_dmabuf_mr_failed) && fd < 0)
		return PROBE_DMABUF;
	if (error == EOPNOTSUPP || error == ENOSYS || error == EPROTONOSUPPORT)
		return PROBE_FEATURE;
	if (id == EV(create_qp_failed) && max_inline_data > 0 &&
	    (error == EINVAL || error == ENOMEM))
		return error == EINVAL ? PROBE_INLINE : PROBE_INLINE_OR_SHORTAGE;
	return error == EINTR ? PROBE_INTERRUPTED : NO_PROBE;
}
