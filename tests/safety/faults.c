// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Scenarios for a world that goes wrong around the host. */
#include <fcntl.h>
#include <sys/resource.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "awkward.h"
#include "tests/fake/fake.h"

#define DESCRIPTOR_LIMIT 256
#define CHURNERS 3

static void nothing(void)
{
}

static void life_cycle(struct ibv_context *context, bool datagram)
{
	struct endpoint ep;

	endpoint_open(
		&ep, context,
		&(struct endpoint_options){ .depth = 16, .datagram = datagram, .srq = datagram });
	if (!datagram)
		exchange(&ep, 2);
	endpoint_close(&ep);
}

/* Pauses NUMBER times. After each, every kind of call must get through. */
static void load(void)
{
	prepare_pauses();
	open_main();
	start_posters();
	for (int i = 0; i < argument; i++) {
		struct ibv_context *context;

		pause_for_signal();
		await_posters();
		context = open_mlx5();
		life_cycle(context, false);
		must(!ibv_close_device(context) && !in_child(nothing));
		mark();
	}
	stop_posters();
}

static void flood(void)
{
	open_main();
	for (int i = 0; i < 20000; i++)
		exchange(&main_endpoint, 1);
	puts("done");
}

static void *make_and_destroy(void *unused)
{
	for (int i = 0; i < argument; i++) {
		struct ibv_context *own = open_mlx5();

		life_cycle(own, i & 1);
		/* No SRQ: mlx5 itself races when two threads destroy them on one context. */
		life_cycle(main_endpoint.context, false);
		must(!ibv_close_device(own));
	}
	return NULL;
}

/* Objects come and go on several threads while others post. */
static void churn(void)
{
	pthread_t threads[CHURNERS];

	open_main();
	start_posters();
	for (int i = 0; i < CHURNERS; i++)
		threads[i] = start_thread(make_and_destroy, NULL);
	meanwhile();
	for (int i = 0; i < CHURNERS; i++)
		must(!pthread_join(threads[i], NULL));
	stop_posters();
	mark();
}

static void *open_and_use(void *device)
{
	struct ibv_context *context = must(ibv_open_device(device));

	life_cycle(context, false);
	must(!ibv_close_device(context));
	return NULL;
}

static void open_together(void)
{
	struct ibv_device *device = endpoint_find_device("mlx5_0");
	pthread_t threads[CHURNERS];

	for (int i = 0; i < CHURNERS; i++)
		threads[i] = start_thread(open_and_use, device);
	for (int i = 0; i < CHURNERS; i++)
		must(!pthread_join(threads[i], NULL));
	open_main();
	mark();
}

/* The binding is only posted: the fake adapter cannot execute one. */
static void join_and_bind(struct ibv_context *context)
{
	struct ibv_send_wr *bad, wr = { .opcode = IBV_WR_BIND_MW };
	struct endpoint ep;

	endpoint_open(&ep, context, &(struct endpoint_options){ .depth = 16 });
	must(!ibv_attach_mcast(ep.qp, &(union ibv_gid){ .raw = { 0xff } }, 0xc001));
	wr.bind_mw.mw = must(ibv_alloc_mw(ep.pd, IBV_MW_TYPE_2));
	wr.bind_mw.bind_info.mr = ep.mr;
	must(!ibv_post_send(ep.qp, &wr, &bad));
	fake_refuse_next(EBUSY);
	must(ibv_destroy_qp(ep.qp) == EBUSY);
	must(!ibv_dealloc_mw(wr.bind_mw.mw));
	endpoint_close(&ep);
}

/* Goes through the places where tracing allocates. */
static void allocate(void)
{
	open_main();
	life_cycle(main_endpoint.context, true);
	join_and_bind(main_endpoint.context);
	mark();
	endpoint_close(&main_endpoint);
	must(!ibv_close_device(main_endpoint.context));
}

static void use_up_descriptors(int spare)
{
	struct rlimit limit = { DESCRIPTOR_LIMIT, DESCRIPTOR_LIMIT };
	int taken[DESCRIPTOR_LIMIT], count = 0;

	must(!setrlimit(RLIMIT_NOFILE, &limit));
	while ((taken[count] = open("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0)
		count++;
	while (spare-- && count)
		close(taken[--count]);
}

/* Opens devices with only NUMBER descriptors free. */
static void few_descriptors(void)
{
	struct ibv_device *device = endpoint_find_device("mlx5_0");
	int count = 0;

	use_up_descriptors(argument);
	while (ibv_open_device(device))
		count++;
	printf("%d devices, then: %m\n", count);
}

static void no_descriptors_later(void)
{
	prepare_pauses();
	open_main();
	use_up_descriptors(0);
	pause_for_signal();
	mark();
	must(!in_child(nothing));
}

/* Opens a device before a pause, and another after it. */
static void open_again(void)
{
	struct endpoint first;

	prepare_pauses();
	open_main();
	first = main_endpoint;
	pause_for_signal();
	open_main();
	mark();
	exchange(&first, 3);
	endpoint_close(&first);
	must(!ibv_close_device(first.context) && !in_child(nothing));
}

static void *make_handles_in_a_sandbox(void *made)
{
	struct ibv_ah_attr path = { .dlid = 1, .port_num = 1 };

	for (int *count = made; *count < 1000; ++*count) {
		/* From here a system call, or on x86 a reading of the clock, ends the thread. */
		if (*count == 100)
			must(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT));
		must(!ibv_destroy_ah(must(ibv_create_ah(main_endpoint.pd, &path))));
	}
	syscall(SYS_exit, 0);
	return NULL;
}

static void address_handles(void)
{
	pthread_t thread;
	int made = 0;

	open_main();
	must(!pthread_create(&thread, NULL, make_handles_in_a_sandbox, &made));
	pthread_join(thread, NULL);
	printf("%d\n", made);
}

const struct scenario fault_scenarios[] = {
	{ "address-handles", address_handles },
	{ "load", load },
	{ "flood", flood },
	{ "churn", churn },
	{ "open-together", open_together },
	{ "allocate", allocate },
	{ "few-descriptors", few_descriptors },
	{ "no-descriptors-later", no_descriptors_later },
	{ "open-again", open_again },
	{},
};
