// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Preloaded, it refuses tracing's allocation number $REFUSE, or with a plus sign
 * that and all later ones, and prints "refused".
 */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TRACING "librdma-core-trace"

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
int __asprintf_chk(char **ptr, int flag, const char *fmt, ...);

static bool refuse(void)
{
	static long count;
	const char *text = getenv("REFUSE");
	char *end;
	long first;

	if (!text)
		return false;
	first = strtol(text, &end, 10);
	if (++count < first || (count > first && *end != '+'))
		return false;
	if (count == first && write(STDERR_FILENO, "refused\n", 8) < 0)
		abort();
	errno = ENOMEM;
	return true;
}

/* dladdr() would wait for a lock that LTTng's constructor holds. */
static bool is_tracing(void *address)
{
	struct dl_find_object found;

	return !_dl_find_object(address, &found) && strstr(found.dlfo_link_map->l_name, TRACING);
}

#define REFUSED (is_tracing(__builtin_return_address(0)) && refuse())

void *malloc(size_t size)
{
	return REFUSED ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
	return REFUSED ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	return REFUSED ? NULL : __libc_realloc(ptr, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return REFUSED ? NULL : __libc_memalign(alignment, size);
}

void *shmat(int shmid, const void *shmaddr, int shmflg)
{
	return (void *)(REFUSED ? -1 : syscall(SYS_shmat, shmid, shmaddr, shmflg));
}

int shmget(key_t key, size_t size, int shmflg)
{
	return REFUSED ? -1 : syscall(SYS_shmget, key, size, shmflg);
}

static void *(*next_mmap)(void *addr, size_t len, int prot, int flags, int fd, off_t offset);

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
	if (!next_mmap)
		next_mmap = dlsym(RTLD_NEXT, "mmap");
	return REFUSED ? MAP_FAILED : next_mmap(addr, len, prot, flags, fd, offset);
}

/* The shim's one allocation is made from within libibverbs, and is known by its text. */
static __attribute__((format(printf, 2, 0))) int print(char **ptr, const char *fmt, va_list args)
{
	int length = vasprintf(ptr, fmt, args);

	if (length < 0 || !strstr(*ptr, TRACING) || !refuse())
		return length;
	free(*ptr);
	return -1;
}

#define PRINT                                   \
	({                                      \
		va_list args;                   \
		int length;                     \
                                                \
		va_start(args, fmt);            \
		length = print(ptr, fmt, args); \
		va_end(args);                   \
		length;                         \
	})

int asprintf(char **ptr, const char *fmt, ...)
{
	return PRINT;
}

__attribute__((format(printf, 3, 4))) int __asprintf_chk(char **ptr, int flag, const char *fmt, ...)
{
	return PRINT;
}
