// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "provider.h"
#include "queue_reader.h"

static const struct port_counter counters[] = {
	{ "rcvd_pkts", COUNTER_PACKETS_IN },
	{ "rcvd_rnr_err", COUNTER_RNR },
	{ "completer_retry_err", COUNTER_TIME_OUTS },
	{ "rcvd_seq_err", COUNTER_RESENT },
	{ "out_of_seq_request", COUNTER_OUT_OF_ORDER },
	{},
};

const struct provider rxe_provider = {
	.name = "rxe",
	.inline_replaces_sges = true,
	.counters = counters,
	.retries_for_ever = true,
	.numbers_qps_in_order = true,
	.refuses_misaligned_atomics = true,
	.queues = &rxe_queues,
};
