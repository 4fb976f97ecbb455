// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Times the control verbs. Each is the fastest of many batches, since the device's part is noisy. */
#include "control.h"

#include <err.h>
#include <stdio.h>

#include "endpoint.h"
#include "measure.h"

#define AT_ONCE 16
#define TRIES 200

static struct endpoint ep;
static void *made[AT_ONCE];

#define TIME(fastest, statement)                    \
	do {                                        \
		int64_t took = -now_ns();           \
		for (int i = 0; i < AT_ONCE; i++)   \
			(statement);                \
		took += now_ns();                   \
		if (!(fastest) || took < (fastest)) \
			(fastest) = took;           \
	} while (0)

#define TIME_PAIR(first, make, second, undo)                                                   \
	do {                                                                                   \
		int64_t fastest[2] = {};                                                       \
		for (int batch = 0; batch < TRIES; batch++) {                                  \
			TIME(fastest[0], made[i] = endpoint_must(make, first));                \
			TIME(fastest[1], check(undo, second));                                 \
		}                                                                              \
		printf(", \"%s\": %d, \"%s\": %d", first, (int)(fastest[0] / AT_ONCE), second, \
		       (int)(fastest[1] / AT_ONCE));                                           \
	} while (0)

static void check(int error, const char *verb)
{
	if (error)
		errx(1, "%s failed", verb);
}

void time_control_verbs(struct ibv_context *context)
{
	struct ibv_ah_attr path = { .dlid = 1, .port_num = 1 };
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_RTS };
	int64_t modify = 0;

	endpoint_open(&ep, context, &(struct endpoint_options){ .depth = 1, .plain = true });
	TIME_PAIR("alloc_pd", ibv_alloc_pd(context), "dealloc_pd", ibv_dealloc_pd(made[i]));
	TIME_PAIR("reg_mr", ibv_reg_mr(ep.pd, made, sizeof(made), 0), "dereg_mr",
		  ibv_dereg_mr(made[i]));
	TIME_PAIR("create_ah", ibv_create_ah(ep.pd, &path), "destroy_ah", ibv_destroy_ah(made[i]));
	TIME_PAIR("create_cq", ibv_create_cq(context, 1, NULL, NULL, 0), "destroy_cq",
		  ibv_destroy_cq(made[i]));
	TIME_PAIR("create_qp", endpoint_create_qp(&ep), "destroy_qp", ibv_destroy_qp(made[i]));
	for (int batch = 0; batch < TRIES; batch++)
		TIME(modify, check(ibv_modify_qp(ep.qp, &attr, IBV_QP_STATE), "modify_qp"));
	printf(", \"modify_qp\": %d", (int)(modify / AT_ONCE));
}
