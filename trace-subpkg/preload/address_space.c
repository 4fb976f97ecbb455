// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The preload of `record --check`. It tells the trace library of each call that may take pages
 * away, and passes the call on to the next library. UCX and libfabric patch libc's own functions
 * for their caches, so they still see it.
 */
/* mmap() and mmap64() are both defined here, each under its own name. */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <trace-subpkg/abi/check.h>

#include "address_space.h"

/* Linux's numbers, which older headers lack. */
#define ADVICE_DONTNEED_LOCKED 24
#define ADVICE_GUARD_INSTALL 102

EXPORTED extern struct memory_hooks MEMORY_HOOKS;

struct call {
	struct memory_change change;
	bool is_watched;
};

static const struct memory_watcher *watcher(void)
{
	return __atomic_load_n(&MEMORY_HOOKS.watcher, __ATOMIC_ACQUIRE);
}

static struct call begin(const char *name, enum change_kind kind, const void *start, size_t length)
{
	struct call call = { .change = { .call = name,
					 .kind = kind,
					 .start = (uintptr_t)start,
					 .end = (uintptr_t)start + length } };

	call.is_watched = length && watcher() && watcher()->before(&call.change);
	return call;
}

/* For a call that is not told how much it affects. */
static struct call begin_unbounded(const char *name, enum change_kind kind, const void *start)
{
	struct call call = { .change = { .call = name, .kind = kind, .start = (uintptr_t)start } };

	call.is_watched = watcher() && watcher()->before(&call.change);
	return call;
}

static long end(struct call *call, long result)
{
	if (call->is_watched && result != -1)
		watcher()->after(&call->change);
	return result;
}

static struct call begin_mmap(void *start, size_t length, long flags)
{
	return begin("mmap", CHANGE_UNMAPS, start, flags & MAP_FIXED ? length : 0);
}

static void *end_mmap(struct call *call, long flags, void *result)
{
	end(call, (long)result);
	if (result != MAP_FAILED && flags & MAP_SHARED && watcher())
		watcher()->mapped_shared((uintptr_t)result);
	return result;
}

static struct call begin_madvise(void *start, size_t length, long advice)
{
	bool discards = advice == MADV_DONTNEED || advice == MADV_REMOVE ||
			advice == ADVICE_DONTNEED_LOCKED || advice == ADVICE_GUARD_INSTALL;

	return begin("madvise", CHANGE_MAY_DISCARD, start, discards ? length : 0);
}

struct remap {
	struct call from, to;
	uintptr_t start, new_length;
};

static struct remap begin_mremap(void *start, size_t length, size_t new_length, long flags,
				 void *to)
{
	return (struct remap){ begin("mremap", CHANGE_UNMAPS, start, length),
			       begin("mremap", CHANGE_UNMAPS, to,
				     flags & MREMAP_FIXED ? new_length : 0),
			       (uintptr_t)start, new_length };
}

static void *end_mremap(struct remap *remap, void *result)
{
	uintptr_t in_page = getpagesize() - 1;

	/* What stayed in its place has lost only its tail. */
	if ((uintptr_t)result == remap->start)
		remap->from.change.start = (remap->start + remap->new_length + in_page) & ~in_page;
	end(&remap->from, (long)result);
	end(&remap->to, (long)result);
	return result;
}

static int our_munmap(void *start, size_t length)
{
	struct call call = begin("munmap", CHANGE_UNMAPS, start, length);

	return end(&call, NEXT(munmap)(start, length));
}

EXPORTED int munmap(void *start, size_t length) __attribute__((alias("our_munmap")));

EXPORTED void *mmap(void *start, size_t length, int protection, int flags, int fd, off_t offset)
{
	struct call call = begin_mmap(start, length, flags);

	return end_mmap(&call, flags, NEXT(mmap)(start, length, protection, flags, fd, offset));
}

EXPORTED void *mmap64(void *start, size_t length, int protection, int flags, int fd, off64_t offset)
{
	struct call call = begin_mmap(start, length, flags);

	return end_mmap(&call, flags, NEXT(mmap64)(start, length, protection, flags, fd, offset));
}

EXPORTED void *mremap(void *start, size_t length, size_t new_length, int flags, ...)
{
	struct remap remap;
	va_list rest;
	void *to;

	va_start(rest, flags);
	to = flags & ~MREMAP_MAYMOVE ? va_arg(rest, void *) : NULL;
	va_end(rest);
	remap = begin_mremap(start, length, new_length, flags, to);
	return end_mremap(&remap, NEXT(mremap)(start, length, new_length, flags, to));
}

EXPORTED int madvise(void *start, size_t length, int advice)
{
	struct call call = begin_madvise(start, length, advice);

	return end(&call, NEXT(madvise)(start, length, advice));
}

EXPORTED int mprotect(void *start, size_t length, int protection)
{
	begin("mprotect", CHANGE_PROTECTS, start, protection & PROT_READ ? 0 : length);
	return NEXT(mprotect)(start, length, protection);
}

EXPORTED int pkey_mprotect(void *start, size_t length, int protection, int key)
{
	begin("pkey_mprotect", CHANGE_PROTECTS, start, length);
	return NEXT(pkey_mprotect)(start, length, protection, key);
}

EXPORTED void *shmat(int id, const void *start, int flags)
{
	return end_mmap(&(struct call){}, MAP_SHARED, NEXT(shmat)(id, start, flags));
}

EXPORTED int shmdt(const void *start)
{
	struct call call = begin_unbounded("shmdt", CHANGE_UNMAPS, start);

	return end(&call, NEXT(shmdt)(start));
}

static struct call begin_shrinking(const char *name, enum change_kind kind, char *from, char *to)
{
	return begin(name, kind, to, to && to < from ? from - to : 0);
}

EXPORTED int brk(void *to)
{
	struct call call = begin_shrinking("brk", CHANGE_MAY_DISCARD, heap_end(), to);

	return end(&call, NEXT(brk)(to));
}

EXPORTED void *sbrk(intptr_t more)
{
	char *from = heap_end();
	struct call call = begin_shrinking("sbrk", CHANGE_MAY_DISCARD, from, from + more);

	return (void *)end(&call, (long)NEXT(sbrk)(more));
}

static struct call begin_release(const char *name, void *memory)
{
	size_t size = memory && has_glibc_allocator() ? NEXT(malloc_usable_size)(memory) : 0;

	allocation_remove(memory, size);
	return begin(name, CHANGE_MAY_DISCARD, memory, size);
}

/* The heap may also give back what was freed earlier. */
static void end_release(struct call *call, char *old_end)
{
	struct call trim;

	end(call, 0);
	trim = begin_shrinking(call->change.call, CHANGE_HAS_DISCARDED, old_end, heap_end());
	end(&trim, 0);
}

static void our_free(void *memory)
{
	char *old_end = heap_end();
	struct call call = begin_release("free", memory);

	NEXT(free)(memory);
	end_release(&call, old_end);
}

EXPORTED void free(void *memory) __attribute__((alias("our_free")));

EXPORTED void *realloc(void *memory, size_t size)
{
	char *old_end = heap_end();
	struct call call = begin_release("realloc", memory);
	void *result = NEXT(realloc)(memory, size);

	end_release(&call, old_end);
	return allocation_add(result, size);
}

EXPORTED int malloc_trim(size_t pad)
{
	char *old_end = heap_end();
	struct call call = begin_unbounded("malloc_trim", CHANGE_TRIMS, NULL);
	int result = NEXT(malloc_trim)(pad);

	end_release(&call, old_end);
	return result;
}

EXPORTED long syscall(long number, ...)
{
	struct call call = {};
	struct remap remap;
	va_list rest;
	long a[6];

	va_start(rest, number);
	for (int i = 0; i < 6; i++)
		a[i] = va_arg(rest, long);
	va_end(rest);
#define PASS_ON NEXT(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5])
	switch (number) {
#if defined(SYS_mmap) && !defined(SYS_mmap2) && !defined(__s390__)
	case SYS_mmap:
		call = begin_mmap((void *)a[0], a[1], a[3]);
		return (long)end_mmap(&call, a[3], (void *)PASS_ON);
#endif
	case SYS_mremap:
		remap = begin_mremap((void *)a[0], a[1], a[2], a[3], (void *)a[4]);
		return (long)end_mremap(&remap, (void *)PASS_ON);
	case SYS_munmap:
		call = begin("munmap", CHANGE_UNMAPS, (void *)a[0], a[1]);
		break;
	case SYS_madvise:
		call = begin_madvise((void *)a[0], a[1], (int)a[2]);
		break;
	case SYS_mprotect:
		begin("mprotect", CHANGE_PROTECTS, (void *)a[0], a[2] & PROT_READ ? 0 : a[1]);
		break;
	default:
		break;
	}
	return end(&call, PASS_ON);
}

/* A program may have a free() of its own, which comes before ours. */
static bool guards(uintptr_t start, uintptr_t end)
{
	void (*volatile first)(void *) = free;

	return first == our_free && !is_bypassed() && has_glibc_allocator() &&
	       is_allocated(start, end);
}

struct memory_hooks MEMORY_HOOKS = { .guards = guards, .munmap = our_munmap };
