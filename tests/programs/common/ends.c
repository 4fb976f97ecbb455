// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ends.h"

#define WATCHDOG_SECONDS 3
#define CQ_DEPTH 256

struct end end;
static int peer_socket;

static void run_end(const struct named_case *chosen, const int sockets[2], bool server)
{
	end.server = server;
	peer_socket = sockets[server];
	close(sockets[!server]);
	if (chosen->run())
		exit(1);
	/* Its objects must last until the peer is done with them. */
	end_barrier();
	exit(0);
}

int run_ends(const struct named_case *cases, char **words)
{
	const struct named_case *chosen = find_case(cases, words[0]);
	int sockets[2], status, failed = 0;

	end.fixed = words[1] && !strcmp(words[1], "fixed");
	must(!socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
	/* So that an end that becomes a daemon is waited for too. */
	must(!prctl(PR_SET_CHILD_SUBREAPER, 1));
	for (int server = 0; server < 2; server++) {
		pid_t child = fork();

		must(child >= 0);
		if (!child)
			run_end(chosen, sockets, server);
	}
	close(sockets[0]);
	close(sockets[1]);
	while (wait(&status) > 0) {
		if (WIFSIGNALED(status))
			warnx("%s", strsignal(WTERMSIG(status)));
		failed |= status;
	}
	return !!failed;
}

void end_swap(const void *own, void *peer, size_t size)
{
	if (send(peer_socket, own, size, MSG_NOSIGNAL) != (ssize_t)size ||
	    recv(peer_socket, peer, size, MSG_WAITALL) != (ssize_t)size)
		exit(0);
}

void end_barrier(void)
{
	char byte = 0;

	end_swap(&byte, &byte, 1);
}

void end_watchdog(void)
{
	alarm(end.fixed ? 20 * WATCHDOG_SECONDS : WATCHDOG_SECONDS);
}

void end_register(void)
{
	end.mr = must(ibv_reg_mr(end.pd, end.memory, END_MEMORY, ALL_ACCESS));
}

void end_open(struct ibv_context *context)
{
	end.context = context;
	end.pd = must(ibv_alloc_pd(context));
	end.channel = must(ibv_create_comp_channel(context));
	end.send_cq = must(ibv_create_cq(context, CQ_DEPTH, NULL, end.channel, 0));
	end.recv_cq = must(ibv_create_cq(context, CQ_DEPTH, NULL, end.channel, 0));
	end.memory =
		mmap(NULL, END_MEMORY, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	must(end.memory != MAP_FAILED);
	end_register();
}

struct ibv_qp_init_attr end_qp_attr(void)
{
	return (struct ibv_qp_init_attr){
		.send_cq = end.send_cq,
		.recv_cq = end.recv_cq,
		.cap = default_caps(),
		.qp_type = IBV_QPT_RC,
	};
}

void end_create_qp(void)
{
	struct ibv_qp_init_attr init = end_qp_attr();

	end.qp = must(ibv_create_qp(end.pd, &init));
}

void end_meet(void)
{
	struct remote own = { (uintptr_t)end.memory, end.mr->rkey, end.qp->qp_num };

	end_swap(&own, &end.peer, sizeof(own));
}

void end_connect(void)
{
	if (!end.context)
		end_open(open_first_device());
	end_create_qp();
	end_meet();
	connect_rc_retrying(end.qp, end.peer.qp_num, RETRY_FOREVER);
	end_barrier();
}

struct ibv_sge end_sge(size_t offset, uint32_t length)
{
	return (struct ibv_sge){ (uintptr_t)end.memory + offset, length, end.mr->lkey };
}

void end_receive(unsigned int slot)
{
	struct ibv_sge sge = end_sge(slot * SLOT, SLOT);
	struct ibv_recv_wr *bad, wr = { .wr_id = slot, .sg_list = &sge, .num_sge = 1 };

	must(!ibv_post_recv(end.qp, &wr, &bad));
}

void end_post_to(enum ibv_wr_opcode opcode, unsigned int slot, unsigned int flags, uint64_t addr)
{
	struct ibv_sge sge = end_sge(slot * SLOT, SLOT);
	struct ibv_send_wr *bad, wr = {
		.wr_id = slot,
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = opcode,
		.send_flags = flags,
		.wr.rdma = { addr, end.peer.rkey },
	};

	errno = ibv_post_send(end.qp, &wr, &bad);
	if (errno)
		err(1, "ibv_post_send");
}

void end_post(enum ibv_wr_opcode opcode, unsigned int slot, unsigned int flags)
{
	end_post_to(opcode, slot, flags, end.peer.addr + slot * SLOT);
}

struct ibv_wc end_await(struct ibv_cq *cq)
{
	struct ibv_wc wc = next_completion(cq);

	if (wc.status)
		errx(1, "%s", ibv_wc_status_str(wc.status));
	return wc;
}
