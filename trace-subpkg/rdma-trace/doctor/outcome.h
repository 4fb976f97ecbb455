/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the self-test's child process tells of its own run. It is the truth to compare with. */
#ifndef RDMA_TRACE_DOCTOR_OUTCOME_H
#define RDMA_TRACE_DOCTOR_OUTCOME_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>
#include <infiniband/verbs.h>

enum outcome_result {
	OUTCOME_FAILED,
	/* The device lacks something, or does not take the mistake for one. */
	OUTCOME_IMPOSSIBLE,
	OUTCOME_DONE,
};

struct outcome {
	enum outcome_result result;
	/* Unless it is done, why not. */
	char obstacle[256];

	/* These are empty until a port is chosen. */
	char device[IBV_SYSFS_NAME_MAX], adapter[128], link[128];
	uint8_t port;
	bool is_srd;
	/* The port may send its subnet manager a trap for a wrong partition key. */
	bool may_report_pkeys;

	/* Requests that were posted, and successful completions that were polled. */
	unsigned int sends, receives, completions;
	/* Of the send that failed. */
	enum ibv_wc_status status;
	uint32_t vendor_err;
	/* The numbers of the QPs to look for in a dump, or 0. */
	uint32_t sender, receiver, unpolled_receiver, srq_receiver;
};

/* The rest is for the child. */
extern struct outcome own_outcome;

void outcome_set_path(const char *path);
void outcome_write(enum outcome_result result);
/* Writes the outcome with this obstacle, and exits. */
G_GNUC_NORETURN void give_up(enum outcome_result result, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

#endif
