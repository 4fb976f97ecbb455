/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The catalogue of rdma_core_verbs. Later parts use the earlier ones. */
/* clang-format off */
#include "verbs_enums.h"
#include "verbs_device.h"
#include "verbs_memory.h"
#include "verbs_queues.h"
#include "verbs_qp.h"
#include "verbs_notify.h"
#include "verbs_data.h"
#include "verbs_direct.h"
#include "verbs_check.h"
