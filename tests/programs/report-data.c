// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* report-data NAME [fixed]: every request succeeds, and the wrong bytes arrive. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/ends.h"

#define CHUNKS 4
#define MESSAGE_SLOT 32

static void fill(unsigned int slot, char value)
{
	memset(end.memory + slot * SLOT, value, SLOT);
}

static void expect(unsigned int slot, char value)
{
	for (size_t i = 0; i < SLOT; i++)
		if (end.memory[slot * SLOT + i] != value)
			errx(1, "wrong data");
}

static void send_slot(unsigned int slot)
{
	end_post(IBV_WR_SEND, slot, IBV_SEND_SIGNALED);
	end_await(end.send_cq);
}

/* The allocator gives pages back with madvise(), which the registration cache does not see. */
static int discarded_pages(void)
{
	end_connect();
	for (int round = 0; round < CHUNKS; round++) {
		if (end.server)
			end_receive(0);
		end_barrier();
		if (end.server) {
			end_await(end.recv_cq);
			expect(0, (char)('a' + round));
			continue;
		}
		if (round == CHUNKS - 1) {
			if (end.fixed)
				must(!ibv_dereg_mr(end.mr));
			must(!madvise(end.memory, END_MEMORY, MADV_DONTNEED));
			if (end.fixed)
				end_register();
		}
		fill(0, (char)('a' + round));
		send_slot(0);
	}
	return 0;
}

/*
 * The client gives up on a request and returns its buffer to a registered pool, where the
 * next user fills it. The slow server then reads the request from it.
 */
static int freed_before_read(void)
{
	end_connect();
	end_receive(MESSAGE_SLOT);
	end_barrier();
	if (end.server) {
		end_await(end.recv_cq);
		end_barrier();
		end_post(IBV_WR_RDMA_READ, 0, IBV_SEND_SIGNALED);
		end_await(end.send_cq);
		expect(0, 'a');
		send_slot(MESSAGE_SLOT + 1);
		return 0;
	}
	fill(0, 'a');
	send_slot(MESSAGE_SLOT + 1);
	usleep(100000);
	if (!end.fixed)
		fill(0, 'b');
	end_barrier();
	if (end.fixed) {
		end_await(end.recv_cq);
		fill(0, 'b');
	}
	return 0;
}

/* The client offers several buffers, and the server writes every chunk to the first. */
static int first_descriptor(void)
{
	end_connect();
	if (!end.server)
		end_receive(MESSAGE_SLOT);
	end_barrier();
	if (!end.server) {
		end_await(end.recv_cq);
		for (int i = 0; i < CHUNKS; i++)
			expect(i, (char)('a' + i));
		return 0;
	}
	for (int i = 0; i < CHUNKS; i++) {
		fill(i, (char)('a' + i));
		end_post_to(IBV_WR_RDMA_WRITE, i, 0, end.peer.addr + (end.fixed ? i : 0) * SLOT);
	}
	send_slot(MESSAGE_SLOT);
	return 0;
}

/* clang-format off */
static const struct named_case cases[] = {
	CASE(discarded_pages), CASE(freed_before_read), CASE(first_descriptor), {},
};
/* clang-format on */

int main(int argc, char **argv)
{
	return run_ends(cases, argv + 1);
}
