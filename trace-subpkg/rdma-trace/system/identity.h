/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Who a process is, from /proc. No state is shared, so any thread may call these. */
#ifndef RDMA_TRACE_IDENTITY_H
#define RDMA_TRACE_IDENTITY_H

#include <json.h>

#include "environment.h"
#include "launcher.h"

#define NO_USER ((uid_t)-1)
#define IDENTITY_PATIENCE_US G_USEC_PER_SEC
#define IDENTITY_MAX_SETTINGS 256
/* Of one NAME=VALUE, and of a cgroup's path. */
#define IDENTITY_MAX_TEXT 1024

/* The texts are any bytes, and NULL if there is none. */
struct identity {
	/* The real user. */
	uid_t uid;
	char *user;
	/* Its rank is negative if the process is no rank, or its job's only one. */
	struct placement placement;
	/* A task of a job array has a second name, such as 812_3. */
	char *slurm_job, *slurm_array_task;
	/* The pod's UID. */
	char *pod;
	char *cgroup;
	/* Of NAME=VALUE, sorted: NCCL_*, UCX_* and FI_*. NULL if the environment was not read. */
	GPtrArray *settings;
	/* ENVIRONMENT_CUT also if settings past the limits were left out. */
	enum environment_state environment;
	struct environment_read *pending;
};

/*
 * Waits at most IDENTITY_PATIENCE_US for the environment. False if there is no
 * such process. The identity is filled in either way, and must be cleared.
 */
bool identity_read(struct identity *identity, pid_t pid);
void identity_clear(struct identity *identity);

/*
 * The same in two steps, so that many processes share one deadline, on
 * g_get_monotonic_time(). A later identity_finish() takes what has come since.
 */
bool identity_start(struct identity *identity, pid_t pid);
void identity_finish(struct identity *identity, int64_t deadline);

/* What the two take from the text of /proc/PID/cgroup, and from the environment. */
void identity_take_cgroups(struct identity *identity, const char *lines);
void identity_take_variables(struct identity *identity, char **variables);

/* By enum environment_state. */
extern const char *const environment_words[];
/* A map from names to values, or NULL. */
struct json_object *identity_settings_json(const struct identity *identity);
/* Adds uid, user, rank, job, job_size, slurm_job, pod, cgroup, settings and environment. */
void identity_add_to_json(const struct identity *identity, struct json_object *object);

/* These are safe for a terminal. Free with g_free(). */
/* "rank 3, Slurm job 812, user ada" */
char *identity_in_words(const struct identity *identity);
/* "Slurm job 812", "pod 5f0c2a1e", "job 29500" or "cgroup web.service". NULL if none is known. */
char *identity_group_in_words(const struct identity *identity);

#endif
