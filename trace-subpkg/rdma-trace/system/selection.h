/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The options --user and --job, which choose among a host's processes. */
#ifndef RDMA_TRACE_SELECTION_H
#define RDMA_TRACE_SELECTION_H

#include "identity.h"

struct selection {
	/* As they were given, or NULL. */
	char *user, *job;
	uid_t uid;
};

/* Two rows for a command's table of options. */
/* clang-format off */
#define SELECTION_OPTIONS(selection)                                                  \
	{ "user", 0, 0, G_OPTION_ARG_FILENAME, &(selection).user,                     \
	  "Only the processes of this user", "NAME|UID" },                            \
	{ "job", 0, 0, G_OPTION_ARG_FILENAME, &(selection).job,                       \
	  "Only the processes of this Slurm job, launcher's job or pod", "ID" }
/* clang-format on */

/* Call once the options are read. False after complaining. */
bool selection_prepare(struct selection *selection);
bool selection_matches(const struct selection *selection, const struct identity *identity);
/* True if it does not match, but might if its environment could be read. Tell the user. */
bool selection_is_unsure(const struct selection *selection, const struct identity *identity);
/* " of user ada in job 812", or "". Safe for a terminal. Free with g_free(). */
char *selection_in_words(const struct selection *selection);

#endif
