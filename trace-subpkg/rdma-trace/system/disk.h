/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Sizes of files and folders, and the room for them. */
#ifndef RDMA_TRACE_SYSTEM_DISK_H
#define RDMA_TRACE_SYSTEM_DISK_H

#include <stdint.h>
#include <sys/resource.h>

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

/* Bytes free for an ordinary user, or UINT64_MAX if the file system does not say. */
uint64_t room_in(const char *folder);
/* As in "32.0 MiB". Free with g_free(). */
char *size_in_words(uint64_t bytes);
/* Removes a folder of our own, with all that it holds. */
void folder_remove(const char *folder);
/* Of all the files in it; 0 if there is no such folder. */
uint64_t folder_size(const char *folder);

/* The limit of `ulimit -f`, or UINT64_MAX. It holds for a memfd too. */
static inline uint64_t largest_file(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur == RLIM_INFINITY)
		return UINT64_MAX;
	return limit.rlim_cur;
}

#endif
