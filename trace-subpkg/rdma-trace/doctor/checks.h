/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Doctor's checks, in the order in which an event meets them. Each gives its verdicts. */
#ifndef RDMA_TRACE_CHECKS_H
#define RDMA_TRACE_CHECKS_H

#include <stdbool.h>

/* program is a path, or NULL for any. Returns the libibverbs in use, or NULL. */
char *examine_libraries(const char *program);
void examine_machine(void);

/* Records a process that opens a device through this libibverbs. */
void examine_by_trial(const char *libibverbs);
/* That process. Returns its exit status. */
int open_a_device(const char *libibverbs);
/* lttng.c, for the two above. */
void examine_module(const char *trace_library);
void examine_lttng(void);

/* In place of all those. device may be NULL. may_alert allows what a port may report to others. */
void self_test(const char *device, bool may_alert);

#endif
