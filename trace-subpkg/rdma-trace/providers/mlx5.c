// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "provider.h"
#include "queue_reader.h"

static const struct port_counter counters[] = {
	{ "rnr_nak_retry_err", COUNTER_RNR },
	{ "local_ack_timeout_err", COUNTER_TIME_OUTS },
	{ "packet_seq_err", COUNTER_RESENT },
	{ "implied_nak_seq_err", COUNTER_RESENT },
	{ "out_of_sequence", COUNTER_OUT_OF_ORDER },
	{ "rx_icrc_encapsulated", COUNTER_ERRORS },
	{ "rp_cnp_handled", COUNTER_CONGESTION },
	{ "np_cnp_sent", COUNTER_CONGESTION },
	{},
};

const struct provider mlx5_provider = {
	.name = "mlx5",
	/* The size of the largest request, with its header. */
	.max_inline = 1024,
	.blocks_per_send = 8,
	.counters = counters,
	.pins_queues = true,
	.may_page_on_demand = true,
	/* DEVX and mlx5dv_create_mkey. */
	.has_untraced_keys = true,
	.queues = &mlx5_queues,
};
