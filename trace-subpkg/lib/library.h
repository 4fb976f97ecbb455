/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Starting up: which mode is wanted, and connecting the shims to a back end. */
#ifndef RDMA_TRACE_LIBRARY_H
#define RDMA_TRACE_LIBRARY_H

#include <stdbool.h>

#include <trace_config.h>

#include <libibverbs/trace_abi.h>
#include <trace-subpkg/backend.h>

/* daemon.c */
bool lttng_daemon_is_running(void);

/* lttng.c. Returns NULL if LTTng cannot be loaded, and if loud says why. */
const struct backend *lttng_load(bool loud);
void lttng_before_fork(void);
void lttng_after_fork_in_parent(void);
void lttng_after_fork_in_child(void);

/* inherited.c. False where /proc cannot tell. */
bool lttng_is_inherited(void);

/* room.c. Returns why LTTng must not be loaded, or NULL. */
const char *make_room_for_lttng(void);

/* recorder.c. Both do nothing unless `rdma-trace record` runs this process. */
void recorder_join(void);
void recorder_untraced(const char *why);

/* bind.c. backend may be NULL. */
void bind_sites(struct rdma_trace_site *const *sites, const struct backend *backend);
void bind_shims(const struct rdma_trace_hooks *hooks, const struct backend *backend);

/* verbs/ */
extern const struct rdma_trace_hooks verbs_hooks;
void verbs_bind(unsigned int mode, const struct backend *backend);

#endif
