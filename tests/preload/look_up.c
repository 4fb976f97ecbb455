// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * look-up plug-in FILE	runs its main(), with libibverbs in the plug-in's scope alone
 * look-up dlvsym VERSION	opens a device and makes a PD, as NCCL does
 * look-up probe		prints what dlsym() finds, before libibverbs is loaded and after
 */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <string.h>

static void *must(void *found)
{
	if (!found)
		errx(1, "%s", dlerror());
	return found;
}

static int use_dlvsym(const char *version)
{
	void *library = must(dlopen("libibverbs.so.1", RTLD_NOW));
	void **(*get_device_list)(int *) = must(dlvsym(library, "ibv_get_device_list", version));
	void *(*open_device)(void *) = must(dlvsym(library, "ibv_open_device", version));
	void *(*alloc_pd)(void *) = must(dlvsym(library, "ibv_alloc_pd", version));
	int count;

	return !alloc_pd(open_device(get_device_list(&count)[0]));
}

static void print_found(void *handle)
{
	static const char *const names[] = { "ibv_open_device", "ibv_reg_mr_ex", "rdma_connect",
					     "ibv_no_such_verb", "printf" };

	for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); i++) {
		const void *found = dlsym(handle, names[i]);

		printf("%s %d %d\n", names[i], !!found, !!dlerror());
	}
}

static int probe(void)
{
	void *library;

	print_found(RTLD_DEFAULT);
	print_found(dlopen(NULL, RTLD_NOW));
	library = must(dlopen("libibverbs.so.1", RTLD_NOW | RTLD_GLOBAL));
	print_found(library);
	print_found(RTLD_DEFAULT);
	/* Only from this program's place is the next one in the preload or in libc. */
	printf("%d\n", dlsym(RTLD_NEXT, "dlsym") == dlsym(RTLD_DEFAULT, "dlsym"));
	return 0;
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "plug-in"))
		return ((int (*)(void))must(dlsym(must(dlopen(argv[2], RTLD_NOW)), "main")))();
	if (argc == 3 && !strcmp(argv[1], "dlvsym"))
		return use_dlvsym(argv[2]);
	return probe();
}
