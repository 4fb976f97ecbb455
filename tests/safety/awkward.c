// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * awkward SCENARIO [NUMBER]
 *
 * A host that does what tracers tend to break, on the memory-backed mlx5. It
 * prints what it notices, and that must not depend on which rdma-core it has.
 */
#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "awkward.h"
#include "tests/fake/fake.h"

#define MARK 4242
#define POSTERS 2

int argument;
struct endpoint main_endpoint;

static struct poster {
	struct endpoint ep;
	pthread_t thread;
	unsigned long rounds;
} posters[POSTERS];
static bool stopping;

struct ibv_context *open_mlx5(void)
{
	return ibv_open_device(endpoint_find_device("mlx5_0"));
}

static void open_endpoint(struct endpoint *ep)
{
	endpoint_open(ep, open_mlx5(), &(struct endpoint_options){ .depth = 16 });
}

void open_main(void)
{
	open_endpoint(&main_endpoint);
}

void exchange(struct endpoint *ep, uint64_t wr_id)
{
	struct ibv_sge sge = { (uintptr_t)ep->mr->addr, 64, ep->mr->lkey };
	struct ibv_send_wr *bad, wr = { .wr_id = wr_id,
					.sg_list = &sge,
					.num_sge = 1,
					.opcode = IBV_WR_SEND,
					.send_flags = IBV_SEND_SIGNALED };
	struct ibv_wc wc;

	errno = EDOM;
	must(!ibv_post_send(ep->qp, &wr, &bad));
	ibv_wr_start(ep->qp_ex);
	ep->qp_ex->wr_id = ~wr_id;
	ep->qp_ex->wr_flags = IBV_SEND_SIGNALED;
	ibv_wr_send(ep->qp_ex);
	ibv_wr_set_sge_list(ep->qp_ex, 1, &sge);
	must(!ibv_wr_complete(ep->qp_ex));
	must(fake_execute(ep->qp, IBV_WC_SUCCESS, 0) == 2);

	must(ibv_poll_cq(ep->cq, 1, &wc) == 1 && wc.wr_id == wr_id && !wc.status);
	must(!ibv_start_poll(ep->cq_ex, &(struct ibv_poll_cq_attr){}));
	must(ep->cq_ex->wr_id == ~wr_id && ibv_next_poll(ep->cq_ex) == ENOENT);
	ibv_end_poll(ep->cq_ex);
	must(errno == EDOM);
}

void mark(void)
{
	exchange(&main_endpoint, MARK);
}

static void *post(void *data)
{
	struct poster *poster = data;

	while (!__atomic_load_n(&stopping, __ATOMIC_RELAXED)) {
		exchange(&poster->ep, 1);
		/* The pause keeps the trace small. */
		if (__atomic_add_fetch(&poster->rounds, 1, __ATOMIC_RELAXED) % 8 == 0)
			usleep(500);
	}
	return NULL;
}

void start_posters(void)
{
	for (int i = 0; i < POSTERS; i++)
		open_endpoint(&posters[i].ep);
	for (int i = 0; i < POSTERS; i++)
		posters[i].thread = start_thread(post, &posters[i]);
	await_posters();
}

void await_posters(void)
{
	for (int i = 0; i < POSTERS; i++) {
		unsigned long goal = __atomic_load_n(&posters[i].rounds, __ATOMIC_RELAXED) + 100;

		while (__atomic_load_n(&posters[i].rounds, __ATOMIC_RELAXED) < goal)
			usleep(1000);
	}
}

void stop_posters(void)
{
	__atomic_store_n(&stopping, true, __ATOMIC_RELAXED);
	for (int i = 0; i < POSTERS; i++)
		must(!pthread_join(posters[i].thread, NULL));
}

pthread_t start_thread(void *(*function)(void *), void *data)
{
	pthread_t thread;

	must(!pthread_create(&thread, NULL, function, data));
	return thread;
}

int in_child(void (*function)(void))
{
	pid_t child = fork();
	int status;

	if (!child) {
		function();
		exit(0);
	}
	must(child > 0 && waitpid(child, &status, 0) == child);
	return status;
}

void meanwhile(void)
{
	must(!system("eval \"$MEANWHILE\" >/dev/null"));
}

int main(int argc, char **argv)
{
	const struct scenario *tables[] = { fork_scenarios, process_scenarios, fault_scenarios };

	must(argc > 1);
	argument = argc > 2 ? atoi(argv[2]) : 0;
	setlinebuf(stdout);
	/* It is meant for this program, and not for those that it runs. */
	unsetenv("LD_PRELOAD");
	for (size_t i = 0; i < sizeof(tables) / sizeof(tables[0]); i++)
		for (const struct scenario *scenario = tables[i]; scenario->name; scenario++)
			if (!strcmp(scenario->name, argv[1])) {
				scenario->play();
				return 0;
			}
	errx(2, "no scenario '%s'", argv[1]);
}
