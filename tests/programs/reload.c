// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* reload COUNT: loads libibverbs, uses a device and unloads it, as a plug-in's host does. */
#include <dlfcn.h>

#include "common/rc.h"

#define find(name) ((typeof(name) *)must(dlsym(library, #name)))

int main(int argc, char **argv)
{
	must(argc == 2);
	must(!dlopen("libibverbs.so.1", RTLD_NOW | RTLD_NOLOAD));
	for (int n = atoi(argv[1]); n > 0; n--) {
		void *library = must(dlopen("libibverbs.so.1", RTLD_NOW));
		struct ibv_device **devices = must(find(ibv_get_device_list)(NULL));
		struct ibv_context *context = must(find(ibv_open_device)(must(devices[0])));
		struct ibv_pd *pd = must(find(ibv_alloc_pd)(context));

		must(!find(ibv_dealloc_pd)(pd));
		must(!find(ibv_close_device)(context));
		find(ibv_free_device_list)(devices);
		must(!dlclose(library));
	}
	return 0;
}
