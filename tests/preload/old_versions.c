// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* As a program of 2006, whose structures are not those of today's verbs.h. */
#include <stddef.h>

#define OLD(result, name, ...)          \
	result old_##name(__VA_ARGS__); \
	asm(".symver old_" #name ", ibv_" #name "@IBVERBS_1.0")

OLD(void **, get_device_list, int *count);
OLD(void *, open_device, void *device);
OLD(void *, alloc_pd, void *context);
OLD(int, dealloc_pd, void *pd);
OLD(int, close_device, void *context);

int main(void)
{
	int count;
	void *context = old_open_device(old_get_device_list(&count)[0]);

	return old_dealloc_pd(old_alloc_pd(context)) || old_close_device(context);
}
