// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * UCX, libfabric and Open MPI look munmap() and its like up, and overwrite the code that they
 * find. If that were ours, they would miss libc's own calls, and keep stale registrations. So a
 * look-up gives what it would give without us. As in dlsym.c, this may run before all else.
 */
#include <dlfcn.h>
#include <link.h>
#include <stddef.h>
#include <sys/auxv.h>

#include "address_space.h"

static bool bypassed;

bool is_bypassed(void)
{
	return __atomic_load_n(&bypassed, __ATOMIC_RELAXED);
}

#if defined(__x86_64__) || defined(__aarch64__)
static struct function {
	const char *name;
	bool is_patched_by_others;
	void *next;
} functions[] = {
	{ "mmap", true, NULL },	     { "mmap64", true, NULL },	{ "munmap", true, NULL },
	{ "mremap", true, NULL },    { "madvise", true, NULL }, { "shmat", true, NULL },
	{ "shmdt", true, NULL },     { "brk", true, NULL },	{ "sbrk", true, NULL },
	{ "mprotect", false, NULL }, { "free", false, NULL },	{ "realloc", false, NULL },
	{ "syscall", false, NULL },
};

static struct function *function_named(const char *name)
{
	for (size_t i = 0; i < sizeof(functions) / sizeof(*functions); i++)
		if (is_same_name(functions[i].name, name))
			return &functions[i];
	return NULL;
}

/* Only the program itself comes before us. */
static bool is_in_program(const void *address)
{
	const ElfW(Phdr) *headers = (const void *)getauxval(AT_PHDR);
	uintptr_t offset = (uintptr_t)address - _r_debug.r_map->l_addr;

	for (size_t i = 0; headers && i < getauxval(AT_PHNUM); i++)
		if (headers[i].p_type == PT_LOAD &&
		    offset - headers[i].p_vaddr < headers[i].p_memsz)
			return true;
	return false;
}

static __attribute__((noinline)) void *look_up(void *handle, struct function *function)
{
	void *found = NEXT(dlsym)(handle, function->name);

	if (found == own_symbol(function->name)) {
		if (!function->is_patched_by_others)
			return found;
		found = next_symbol(&function->next, function->name);
	}
	if (found && handle != RTLD_DEFAULT)
		__atomic_store_n(&bypassed, true, __ATOMIC_RELAXED);
	return found;
}

/* The last call must be a jump, because glibc goes by the return address. */
EXPORTED void *dlsym(void *handle, const char *name)
{
	struct function *function = function_named(name);

	if (function && (handle != RTLD_NEXT || (function->is_patched_by_others &&
						 is_in_program(__builtin_return_address(0)))))
		return handle == RTLD_NEXT ? next_symbol(&function->next, name) :
					     look_up(handle, function);
	return NEXT(dlsym)(handle, name);
}
#endif
