/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The programs that the self-test records or dumps. Each runs in a child process. */
#ifndef RDMA_TRACE_DOCTOR_CASES_H
#define RDMA_TRACE_DOCTOR_CASES_H

struct port;

/* What a case leaves in its queues for a dump to count. */
struct queue_counts {
	int sends, receives, completions, srq_receives;
};

enum case_id {
	/* These are recorded, and their causes compared. */
	CASE_HEALTHY,
	CASE_LARGE_QP,
	CASE_SHORT_RECEIVE,
	CASE_NO_RECEIVE,
	CASE_LOCAL_RANGE,
	CASE_REMOTE_RANGE,
	CASE_UNREADY_PEER,
	/* This is recorded, for an assumption. */
	CASE_PARTITION,
	/* These are dumped. */
	CASE_IDLE,
	CASE_HANG,
	CASE_POLLED_ERROR,
	CASE_COUNT
};

struct test_case {
	const char *name;
	void (*run)(const struct port *port, const struct queue_counts *left);
	/* The one that it deserves, or NULL for none. */
	const char *cause;
	struct queue_counts left;
};

extern const struct test_case cases[CASE_COUNT];

/*
 * The child. The words are libibverbs, a device, a transport and the file for its outcome.
 * Once that is written, it waits for the end of its standard input. Returns the exit status.
 */
int run_case(const char *name, char **words);

#endif
