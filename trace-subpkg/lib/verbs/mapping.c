// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads /proc/self/maps with no allocation, since the host may be short of memory. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "attach.h"
#include "mapping.h"
#include "own_memory.h"

struct search {
	/* The part of the range that is still to be looked at. */
	uint64_t next, end;
	int32_t worst;
	uint64_t worst_addr;
};

static bool begins(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static enum rdma_trace_mapping kind_of(const char *permissions, const char *path)
{
	if (begins(path, "/dev/") && !begins(path, "/dev/shm/") && !begins(path, "/dev/zero") &&
	    !begins(path, "/dev/hugepages"))
		return MAPPING_DEVICE;
	if (begins(permissions, "--"))
		return MAPPING_NO_ACCESS;
	if (begins(permissions, "r-"))
		return MAPPING_READ_ONLY;
	return *path ? MAPPING_FILE : MAPPING_ANONYMOUS;
}

static void pass(struct search *search, uint64_t until, int32_t kind)
{
	if (search->next >= search->end || until <= search->next)
		return;
	if (kind > search->worst) {
		search->worst = kind;
		search->worst_addr = search->next;
	}
	search->next = until;
}

static bool pass_mapping(const struct mapping *mapping, void *context)
{
	struct search *search = context;

	pass(search, mapping->start, MAPPING_NONE);
	pass(search, mapping->end, kind_of(mapping->permissions, mapping->path));
	return search->next < search->end;
}

/* "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH" */
static bool parse(char *line, struct mapping *mapping)
{
	mapping->start = strtoull(line, &line, 16);
	if (*line != '-')
		return false;
	mapping->end = strtoull(line + 1, &line, 16);
	if (*line != ' ')
		return false;
	mapping->permissions = line + 1;
	mapping->offset = strtoull(strchrnul(line + 1, ' '), &line, 16);
	mapping->device = strtoull(line, &line, 16) << 32;
	if (*line != ':')
		return false;
	mapping->device |= strtoull(line + 1, &line, 16);
	mapping->inode = strtoull(line, &line, 10);
	mapping->path = strchrnul(line, '/');
	return true;
}

/* Only the beginning of a long line is kept. */
static bool read_maps(int fd, mapping_visitor *visit, void *context)
{
	char chunk[1024], line[128];
	struct mapping mapping;
	size_t used = 0;
	ssize_t length;

	while ((length = read(fd, chunk, sizeof(chunk))) > 0) {
		for (ssize_t i = 0; i < length; i++) {
			if (chunk[i] == '\n') {
				line[used] = 0;
				if (parse(line, &mapping) && !visit(&mapping, context))
					return true;
				used = 0;
			} else if (used < sizeof(line) - 1) {
				line[used++] = chunk[i];
			}
		}
	}
	return !length;
}

bool mappings_visit(mapping_visitor *visit, void *context)
{
	int cancel_state, fd;
	bool was_read;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	fd = open(OWN_PROC "/maps", O_RDONLY | O_CLOEXEC);
	was_read = fd >= 0 && read_maps(fd, visit, context);
	if (fd >= 0)
		close(fd);
	pthread_setcancelstate(cancel_state, NULL);
	return was_read;
}

void describe_mapping(struct rdma_core_verbs_reg_mr *e, int error)
{
	struct search search = { e->addr, (uint64_t)e->addr + e->length, .worst = RDMA_ABSENT };

	e->mapping = RDMA_ABSENT;
	e->mapping_addr = RDMA_ABSENT;
	if (error != EFAULT || e->fd != RDMA_ABSENT || e->length <= 0 || is_unwatched() ||
	    !mappings_visit(pass_mapping, &search))
		return;
	pass(&search, search.end, MAPPING_NONE);
	if (search.worst != RDMA_ABSENT) {
		e->mapping = search.worst;
		e->mapping_addr = search.worst_addr;
	}
}
