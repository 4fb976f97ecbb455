// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Notices a failed allocation in any library of this program. GLib would abort,
 * json-c would print null for the value, and libbabeltrace2 would call the trace
 * damaged. None has a hook for it, so these functions stand in front of the C library's.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "worker.h"

/* A sanitizer has its own functions of these names, and calls them before it is ready for ours. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

/* The next definition may be a preloaded allocator's, whose free() must get its own blocks. */
static void *next(void **slot, const char *name)
{
	/* Before glibc 2.34, dlsym() calls calloc(), and does without if that fails. */
	static __thread volatile bool looking;
	void *function = __atomic_load_n(slot, __ATOMIC_RELAXED);

	if (function || looking)
		return function;
	looking = true;
	function = dlsym(RTLD_NEXT, name);
	looking = false;
	__atomic_store_n(slot, function, __ATOMIC_RELAXED);
	return function;
}

static void *checked(void *block, bool wanted)
{
	if (!block && wanted)
		worker_out_of_memory();
	return block;
}

void *malloc(size_t size)
{
	static void *slot;
	typeof(malloc) *real = next(&slot, "malloc");

	return real ? checked(real(size), size) : NULL;
}

void *calloc(size_t count, size_t size)
{
	static void *slot;
	typeof(calloc) *real = next(&slot, "calloc");

	return real ? checked(real(count, size), count && size) : NULL;
}

void *realloc(void *block, size_t size)
{
	static void *slot;
	typeof(realloc) *real = next(&slot, "realloc");

	return real ? checked(real(block, size), size) : NULL;
}

/* GLib before 2.76 takes the memory for its lists and tables from this. */
int posix_memalign(void **block, size_t alignment, size_t size)
{
	static void *slot;
	typeof(posix_memalign) *real = next(&slot, "posix_memalign");
	int error = real ? real(block, alignment, size) : ENOMEM;

	if (error == ENOMEM)
		worker_out_of_memory();
	return error;
}

/* libbabeltrace2 maps a trace's files. An allocator may get over a failed mapping of its own. */
static void *checked_mapping(void *start, int fd)
{
	if (start == MAP_FAILED && errno == ENOMEM && fd >= 0)
		worker_out_of_memory();
	return start;
}

/* By their symbols: the header may turn the one name into the other. */
void *map_short(void *at, size_t size, int access, int flags, int fd, long offset) asm("mmap");
void *map_long(void *at, size_t size, int access, int flags, int fd, off64_t offset) asm("mmap64");

void *map_short(void *at, size_t size, int access, int flags, int fd, long offset)
{
	return map_long(at, size, access, flags, fd, offset);
}

void *map_long(void *at, size_t size, int access, int flags, int fd, off64_t offset)
{
	static void *slot;
	typeof(map_long) *real = next(&slot, "mmap64");

	return real ? checked_mapping(real(at, size, access, flags, fd, offset), fd) : MAP_FAILED;
}

#endif
