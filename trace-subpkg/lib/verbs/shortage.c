// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* It only reads files, into the stack: the process may be unable to map anything. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "own_memory.h"
#include "shortage.h"
#include "wrap.h"

#define PIECE 2048

/* The number after a label in the first piece of a file; absent for a word, such as "unlimited". */
static int64_t number_after(const char *path, const char *label)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char text[PIECE], *at, *end;
	ssize_t length;
	int64_t number;

	if (fd < 0)
		return RDMA_ABSENT;
	length = read(fd, text, sizeof(text) - 1);
	close(fd);
	text[length < 0 ? 0 : length] = 0;
	at = strstr(text, label);
	if (!at)
		return RDMA_ABSENT;
	at += strlen(label);
	number = strtoll(at, &end, 10);
	return end != at && *end ? number : RDMA_ABSENT;
}

static int32_t count_mappings(void)
{
	int fd = open(OWN_PROC "/maps", O_RDONLY | O_CLOEXEC);
	char text[PIECE];
	int32_t lines = 0;
	ssize_t length;

	if (fd < 0)
		return RDMA_ABSENT;
	while ((length = read(fd, text, sizeof(text))) > 0)
		for (ssize_t i = 0; i < length; i++)
			lines += text[i] == '\n';
	close(fd);
	return length ? RDMA_ABSENT : lines;
}

static int64_t spare(const char *limit_label, const char *used_label)
{
	int64_t limit = number_after(OWN_PROC "/limits", limit_label);
	int64_t used_kib = limit < 0 ? RDMA_ABSENT : number_after(OWN_PROC "/status", used_label);

	if (used_kib < 0)
		return RDMA_ABSENT;
	return limit > used_kib * 1024 ? limit - used_kib * 1024 : 0;
}

void describe_shortage(int32_t *mappings, int32_t *max_mappings, int64_t *spare_address_space,
		       int64_t *spare_data)
{
	KEEP_ERRNO;
	int cancel_state;

	*mappings = *max_mappings = RDMA_ABSENT;
	*spare_address_space = *spare_data = RDMA_ABSENT;
	/* After ibv_fork_init(), a registration calls madvise(), which says EAGAIN. */
	if ((errno != ENOMEM && errno != EAGAIN) || is_unwatched())
		return;

	/* A verb that makes an object is no cancellation point, and must not become one. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	*mappings = count_mappings();
	*max_mappings = (int32_t)number_after("/proc/sys/vm/max_map_count", "");
	*spare_address_space = spare("\nMax address space", "\nVmSize:");
	*spare_data = spare("\nMax data size", "\nVmData:");
	pthread_setcancelstate(cancel_state, NULL);
}
