// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "table.h"

struct soft_table *soft_table;

static void map_table(int flags)
{
	const char *path = getenv("SOFT_MLX5");
	int fd;

	if (!path)
		errx(2, "SOFT_MLX5 is not set: start this program with soft-mlx5");
	fd = open(path, O_RDWR | O_CLOEXEC | flags, 0600);
	if (fd < 0 || ftruncate(fd, sizeof(*soft_table)))
		err(2, "%s", path);
	soft_table = mmap(NULL, sizeof(*soft_table), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (soft_table == MAP_FAILED)
		err(2, "%s", path);
	close(fd);
}

void soft_create_table(void)
{
	pthread_mutexattr_t how;

	map_table(O_CREAT | O_EXCL);
	pthread_mutexattr_init(&how);
	pthread_mutexattr_setpshared(&how, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&how, PTHREAD_MUTEX_ROBUST);
	/* The kernel then hands the lock over, so a busy adapter starves no command. */
	pthread_mutexattr_setprotocol(&how, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&soft_table->lock, &how);
}

static void open_table(void)
{
	if (!soft_table)
		map_table(0);
}

void soft_lock(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, open_table);
	if (pthread_mutex_lock(&soft_table->lock) == EOWNERDEAD)
		pthread_mutex_consistent(&soft_table->lock);
}

void soft_unlock(void)
{
	pthread_mutex_unlock(&soft_table->lock);
}

uint16_t soft_lid(void)
{
	const char *text = getenv("SOFT_MLX5_LID") ?: "1";
	unsigned long lid = strtoul(text, NULL, 10);

	if (!lid || lid >= SOFT_LIDS)
		errx(2, "SOFT_MLX5_LID is '%s', but must be from 1 to %d", text, SOFT_LIDS - 1);
	return (uint16_t)lid;
}

/* Numbers are taken in turn, so that a stale one names nothing for long. */
uint32_t soft_add(struct soft_object object)
{
	object.pid = getpid();
	object.lid = soft_lid();
	for (int tries = 0; tries < SOFT_OBJECTS; tries++) {
		uint32_t number = SOFT_FIRST_NUMBER +
				  soft_table->added++ % (SOFT_OBJECTS - SOFT_FIRST_NUMBER);

		if (soft_table->objects[number].kind == SOFT_FREE) {
			soft_table->objects[number] = object;
			return number;
		}
	}
	errx(2, "the software mlx5 has room for no more objects");
}

struct soft_object *soft_find(uint32_t number, enum soft_kind kind)
{
	return number < SOFT_OBJECTS && soft_table->objects[number].kind == kind ?
		       &soft_table->objects[number] :
		       NULL;
}

void soft_set_state(struct soft_qp *qp, enum ibv_qp_state state)
{
	qp->state = state;
	if (state == IBV_QPS_RESET)
		qp->sq.done = qp->rq.done = qp->waits_for = 0;
}
