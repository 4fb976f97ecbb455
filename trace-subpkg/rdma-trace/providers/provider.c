// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "provider.h"

const struct port_counter standard_counters[] = {
	{ "port_rcv_packets", COUNTER_PACKETS_IN },
	{ "link_downed", COUNTER_LINK_DOWN },
	{ "symbol_error", COUNTER_ERRORS },
	{ "port_rcv_errors", COUNTER_ERRORS },
	{ "link_error_recovery", COUNTER_ERRORS },
	{ "local_link_integrity_errors", COUNTER_ERRORS },
	{ "port_xmit_discards", COUNTER_DISCARDS },
	{ "port_rcv_constraint_errors", COUNTER_DISCARDS },
	{ "excessive_buffer_overrun_errors", COUNTER_DISCARDS },
	{ "port_xmit_wait", COUNTER_PAUSES },
	{},
};

/* A provider gets a file of its own once its row is longer than a line. */
const struct provider *const providers[] = {
	&efa_provider,
	&mlx5_provider,
	&rxe_provider,
	&(const struct provider){ "bnxt_re", .pins_queues = true },
	&(const struct provider){ "cxgb4", .is_iwarp = true },
	&(const struct provider){ "erdma", .pins_queues = true },
	&(const struct provider){ "hns", .pins_queues = true },
	&(const struct provider){ "irdma", .pins_queues = true },
	&(const struct provider){ "mlx4", .pins_queues = true },
	&(const struct provider){ "mthca", .pins_queues = true },
	&(const struct provider){ "qedr", .pins_queues = true },
	&(const struct provider){ "siw", .is_iwarp = true },
	&(const struct provider){ "vmw_pvrdma", .pins_queues = true },
	NULL
};

const struct provider *provider_named(const char *name)
{
	static const struct provider unknown = { "" };

	for (const struct provider *const *row = providers; *row; row++)
		if (!strcmp((*row)->name, name))
			return *row;
	return &unknown;
}

const struct peer_status *provider_peer_status(const struct provider *provider, int64_t status,
					       int64_t vendor_err)
{
	for (const struct peer_status *row = provider->peer_statuses; row && row->meaning; row++)
		if (row->status == status && row->vendor_err == vendor_err)
			return row;
	return NULL;
}
