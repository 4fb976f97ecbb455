/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Which process is behind each writer's number, so that what a dead one holds is taken back. */
#ifndef RDMA_TRACE_RECORD_RING_WRITERS_H
#define RDMA_TRACE_RECORD_RING_WRITERS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* image differs after an exec, which ends the process's earlier writers. */
void writers_add(uint32_t writer, pid_t pid, uint32_t image);
/* Looks for those that have ended. Returns whether there are any. */
bool writers_check(void);
/* As of that check. */
/* As the recorder sees it; 0 if it is not known. */
pid_t writer_pid(uint32_t number);
bool writer_is_gone(uint32_t writer);
void writers_forget_gone(void (*forget)(uint32_t writer));

#endif
