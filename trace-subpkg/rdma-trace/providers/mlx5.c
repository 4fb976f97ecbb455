// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "provider.h"

const struct provider mlx5_provider = {
	.name = "mlx5",
	/* The size of the largest request, with its header. */
	.max_inline = 1024,
	.blocks_per_send = 8,
	.rnr_counter = "rnr_nak_retry_err",
	.timeout_counter = "local_ack_timeout_err",
	.pins_queues = true,
	.may_page_on_demand = true,
	/* DEVX and mlx5dv_create_mkey. */
	.has_untraced_keys = true,
};
