// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "provider.h"

const struct provider rxe_provider = {
	.name = "rxe",
	.inline_replaces_sges = true,
	.rnr_counter = "rcvd_rnr_err",
	.timeout_counter = "completer_retry_err",
	.numbers_qps_in_order = true,
	.refuses_misaligned_atomics = true,
};
