/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Starting up: which mode is wanted, and connecting the shims to a back end. */
#ifndef RDMA_TRACE_LIBRARY_H
#define RDMA_TRACE_LIBRARY_H

#include <stdbool.h>

#include <trace_config.h>

#include <libibverbs/trace_abi.h>
#include <trace-subpkg/backend.h>

/* daemon.c. Of any release that was tested. The first only looks for its socket's file. */
bool lttng_daemon_has_socket(void);
bool lttng_daemon_is_running(void);

/* session.c. Asks a running daemon at most once in a process. */
bool lttng_session_wants_events(void);
void lttng_session_after_fork(void);

/* lttng.c. Returns NULL if LTTng cannot be loaded, and if loud says why. */
const struct backend *lttng_load(bool loud);
void lttng_before_fork(void);
void lttng_after_fork_in_parent(void);
void lttng_after_fork_in_child(void);

/* inherited.c. False where /proc cannot tell. */
bool lttng_is_inherited(void);

/* recorder.c. Without the address of an `rdma-trace record`, nothing is said. */
void recorder_prepare(void);
bool recorder_has_ring(void);
/* Asks to be added to an LTTng session. */
void recorder_join(void);
void recorder_set_address(const char *name);
/* Returns the ring's descriptor, or -1 and why. The recorder must know key, unless that is NULL. */
int recorder_get_ring(const uint8_t *key, uint64_t *room, const char **why);
void recorder_announce_writer(uint32_t writer);
/* Returns whether the recorder was told. */
bool recorder_untraced(const char *why);

/* ring/. The first is for the recorder that started the process, the others for a later one. */
void ring_join(void);
bool ring_attach(const char *recorder, const uint8_t *key);
/* Makes no system call, and so leaves the ring mapped. */
void ring_detach(void);
/* In a forked child: lets go of the ring's memory, and leaves the sites bound. */
void ring_drop(void);
void ring_after_fork(void);

/* routing.c. LTTng stays once it is loaded. */
struct ring_header;
void routing_prepare(void);
void routing_start(unsigned int mode, const struct backend *loaded);
/* ring may be NULL. Returns how many events the recorder would misread. */
unsigned int routing_set_ring(struct ring_header *ring);

/* bind.c. Unless again, only shims that are new. */
void bind_sites(struct rdma_trace_site *const *sites, const struct backend *backend);
void bind_shims(const struct backend *backend, bool again);

/* verbs/. verbs_bind() needs the objects locked. */
RDMA_TRACE_HIDDEN extern const struct rdma_trace_hooks verbs_hooks;
void verbs_bind(unsigned int mode, const struct backend *backend);

#endif
