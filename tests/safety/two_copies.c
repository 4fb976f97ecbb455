// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* two-copies LIBRARY...: uses mlx5_0 through the libibverbs of each libmlx5, and forks. */
#include <dlfcn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/programs/common/rc.h"

#define MAX_COPIES 2
#define IN(copy, name) ((typeof(name) *)must(dlsym(libraries[copy], #name)))

int main(int argc, char **argv)
{
	struct ibv_context *contexts[MAX_COPIES];
	void *libraries[MAX_COPIES];
	int status;

	must(argc == 1 + MAX_COPIES);
	for (int i = 0; i < MAX_COPIES; i++) {
		struct ibv_device **device;

		libraries[i] = must(dlopen(argv[1 + i], RTLD_NOW));
		device = must(IN(i, ibv_get_device_list)(NULL));
		while (strcmp(must(*device)->name, "mlx5_0") != 0)
			device++;
		contexts[i] = must(IN(i, ibv_open_device)(*device));
	}
	must(IN(0, ibv_open_device) != IN(1, ibv_open_device));
	for (int i = 0; i < MAX_COPIES; i++) {
		struct ibv_pd *pd = must(IN(i, ibv_alloc_pd)(contexts[i]));

		must(IN(i, ibv_reg_mr_iova2)(pd, &status, 1 + i, 0, 0));
	}
	if (fork())
		must(wait(&status) > 0 && !status);
	for (int i = 0; i < MAX_COPIES; i++)
		must(!IN(i, ibv_close_device)(contexts[i]));
	return 0;
}
