// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "cases.h"
#include "command.h"
#include "loopback.h"
#include "outcome.h"

/* Enough for every ring to wrap. */
#define MESSAGES 150
#define SMALL_MESSAGE 16
/* Some devices round a time-out up to seconds. */
#define PATIENCE_MS 6000
/* For a receive's completion, once the send's has come. */
#define AFTERMATH_MS 100

static void await_success(const struct port *port, struct ibv_qp *qp)
{
	int status = loopback_poll(qp, PATIENCE_MS);

	if (status == NO_COMPLETION)
		give_up(OUTCOME_FAILED, "a healthy request did not complete in %d s",
			PATIENCE_MS / 1000);
	if (status)
		give_up(OUTCOME_FAILED, "a healthy request failed: %s, vendor_err %#x",
			VERB(port->library, ibv_wc_status_str)(status), own_outcome.vendor_err);
}

static void post_receives(struct loopback *loopback, int count)
{
	while (count--)
		loopback_post_receive(loopback, MESSAGE_SIZE);
}

static void deliver(struct loopback *loopback, uint32_t length)
{
	post_receives(loopback, 1);
	loopback_post(loopback, IBV_WR_SEND, length, 0, 0);
	await_success(loopback->port, loopback->sender);
}

/* Some devices put a small message in its completion's entry. */
static void exchange(struct loopback *loopback)
{
	for (int i = 0; i < MESSAGES; i++) {
		deliver(loopback, i % 2 ? MESSAGE_SIZE : SMALL_MESSAGE);
		await_success(loopback->port, loopback->receiver);
	}
}

static void healthy(const struct port *port, const struct queue_counts *left)
{
	struct loopback loopback;

	loopback_open(&loopback, port, 0);
	exchange(&loopback);
	for (int i = 0; i < 2 && !own_outcome.is_srd; i++) {
		loopback_post(&loopback, i ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE, MESSAGE_SIZE, 0,
			      REGION_SIZE - MESSAGE_SIZE);
		await_success(port, loopback.sender);
	}
}

static void large_qp(const struct port *port, const struct queue_counts *left)
{
	if (loopback_can_make_qp(port, (uint32_t)port->device.max_qp_wr + 1))
		give_up(OUTCOME_IMPOSSIBLE, "the device makes a QP above its max_qp_wr");
}

static void await_failure(struct loopback *loopback)
{
	int status = loopback_poll(loopback->sender, PATIENCE_MS);

	if (status == NO_COMPLETION)
		give_up(OUTCOME_IMPOSSIBLE, "the device reported no error in %d s",
			PATIENCE_MS / 1000);
	if (!status)
		give_up(OUTCOME_IMPOSSIBLE, "the device let the faulty request succeed");
	own_outcome.sender = loopback->sender->qp_num;
	loopback_poll(loopback->receiver, AFTERMATH_MS);
}

static void fail_a_send(const struct port *port, unsigned int flags, uint32_t room, uint32_t offset)
{
	struct loopback loopback;

	loopback_open(&loopback, port, flags);
	if (room)
		loopback_post_receive(&loopback, room);
	loopback_post(&loopback, IBV_WR_SEND, MESSAGE_SIZE, offset, 0);
	await_failure(&loopback);
}

static void short_receive(const struct port *port, const struct queue_counts *left)
{
	fail_a_send(port, 0, MESSAGE_SIZE / 2, 0);
}

static void no_receive(const struct port *port, const struct queue_counts *left)
{
	fail_a_send(port, NO_RNR_RETRY, 0, 0);
}

static void local_range(const struct port *port, const struct queue_counts *left)
{
	fail_a_send(port, 0, MESSAGE_SIZE, REGION_SIZE - MESSAGE_SIZE / 2);
}

static void remote_range(const struct port *port, const struct queue_counts *left)
{
	struct loopback loopback;

	loopback_open(&loopback, port, 0);
	if (own_outcome.is_srd)
		give_up(OUTCOME_IMPOSSIBLE, "it needs RC");
	loopback_post(&loopback, IBV_WR_RDMA_WRITE, MESSAGE_SIZE, 0,
		      REGION_SIZE - MESSAGE_SIZE / 2);
	await_failure(&loopback);
}

/* The peer is a QP of ours, as any other number may be another process's. */
static void unready_peer(const struct port *port, const struct queue_counts *left)
{
	fail_a_send(port, RECEIVER_IN_INIT, 0, 0);
}

/* Whatever comes of it is the answer. */
static void partition(const struct port *port, const struct queue_counts *left)
{
	struct loopback loopback;

	if (port->other_pkey < 0)
		give_up(OUTCOME_IMPOSSIBLE, "the port has only one partition key");
	loopback_open(&loopback, port, OTHER_PARTITION);
	post_receives(&loopback, 1);
	loopback_post(&loopback, IBV_WR_SEND, MESSAGE_SIZE, 0, 0);
	loopback_poll(loopback.sender, PATIENCE_MS);
}

/*
 * Providers differ in whether a receive that is done but not polled is still in its queue.
 * So the unpolled completions have a connection of their own.
 */
static void fill_queues(const struct port *port, const struct queue_counts *left)
{
	struct loopback first, unpolled, shared;

	loopback_open(&first, port, 0);
	exchange(&first);
	post_receives(&first, left->receives);
	own_outcome.sender = first.sender->qp_num;
	own_outcome.receiver = first.receiver->qp_num;

	loopback_open(&unpolled, port, 0);
	exchange(&unpolled);
	for (int i = 0; i < left->completions; i++)
		deliver(&unpolled, i % 2 ? MESSAGE_SIZE : SMALL_MESSAGE);
	post_receives(&unpolled, 1);
	own_outcome.unpolled_receiver = unpolled.receiver->qp_num;

	if (loopback_open(&shared, port, WITH_SRQ)) {
		exchange(&shared);
		post_receives(&shared, left->srq_receives);
		own_outcome.srq_receiver = shared.receiver->qp_num;
	}
	for (int i = 0; i < left->sends; i++)
		loopback_post(&first, IBV_WR_SEND, MESSAGE_SIZE, 0, 0);
	if (loopback_poll(first.sender, AFTERMATH_MS) != NO_COMPLETION)
		give_up(OUTCOME_IMPOSSIBLE, "the device does not wait for a receive");
}

const struct test_case cases[CASE_COUNT] = {
	[CASE_HEALTHY] = { "healthy", healthy },
	[CASE_LARGE_QP] = { "large-qp", large_qp, "limit-exceeded" },
	[CASE_SHORT_RECEIVE] = { "short-receive", short_receive, "receive-too-small" },
	[CASE_NO_RECEIVE] = { "no-receive", no_receive, "receiver-not-ready" },
	[CASE_LOCAL_RANGE] = { "local-range", local_range, "local-range" },
	[CASE_REMOTE_RANGE] = { "remote-range", remote_range, "remote-range" },
	[CASE_UNREADY_PEER] = { "unready-peer", unready_peer, "peer-qp-missing" },
	[CASE_PARTITION] = { "partition", partition },
	[CASE_IDLE] = { "idle", fill_queues, NULL, { .receives = 5, .srq_receives = 6 } },
	[CASE_HANG] = { "hang",
			fill_queues,
			"receiver-not-ready",
			{ .sends = 4, .completions = 3, .srq_receives = 2 } },
	[CASE_POLLED_ERROR] = { "polled-error", local_range },
};

int run_case(const char *name, char **words)
{
	static struct port port;

	for (const struct test_case *c = cases; c < cases + CASE_COUNT; c++) {
		if (!g_str_equal(c->name, name) || g_strv_length(words) != 4)
			continue;
		/* Yama would keep out a dump, which is a sibling of this process. */
		prctl(PR_SET_PTRACER, getppid());
		own_outcome.is_srd = g_str_equal(words[2], "SRD");
		outcome_set_path(words[3]);
		port_open(&port, words[0], words[1]);
		c->run(&port, &c->left);
		outcome_write(OUTCOME_DONE);
		while (getchar() != EOF)
			;
		/* A failed call is a finding only if the program does not get over it. */
		return c->cause ? EXIT_FAILURE : 0;
	}
	return usage_error("--case is for --self-test alone");
}
