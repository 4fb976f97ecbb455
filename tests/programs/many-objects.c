// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* many-objects COUNT: prints the memory that COUNT live objects of each kind take. */
#include <stdio.h>

#include "common/rc.h"

static size_t resident(void)
{
	FILE *file = must(fopen("/proc/self/smaps_rollup", "r"));
	size_t kib = 0;
	char line[256];

	while (fgets(line, sizeof(line), file) && sscanf(line, "Anonymous: %zu", &kib) != 1)
		;
	fclose(file);
	return kib << 10;
}

#define MEASURE(kind, create)                                         \
	do {                                                          \
		size_t before = resident();                           \
		for (int i = 0; i < count; i++)                       \
			must(create);                                 \
		printf("{\"%s\": %zu}\n", kind, resident() - before); \
	} while (0)

int main(int argc, char **argv)
{
	struct ibv_context *context = open_first_device();
	struct ibv_pd *pd = must(ibv_alloc_pd(context));
	struct ibv_cq *cq = must(ibv_create_cq(context, 1, NULL, NULL, 0));
	struct ibv_ah_attr path = { .dlid = 1, .port_num = 1 };
	int count = atoi(must(argv[1]));

	prepare_pauses();
	MEASURE("pd", ibv_alloc_pd(context));
	MEASURE("mr", ibv_reg_mr(pd, &count, sizeof(count), 0));
	MEASURE("ah", ibv_create_ah(pd, &path));
	MEASURE("cq", ibv_create_cq(context, 1, NULL, NULL, 0));
	MEASURE("qp", create_rc(pd, cq));
	pause_for_signal();
	return 0;
}
