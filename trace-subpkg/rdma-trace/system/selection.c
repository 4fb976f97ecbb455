// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <pwd.h>
#include <string.h>

#include "command.h"
#include "selection.h"
#include "text.h"

/* A pod's UID may be cut to what a table shows of it. */
#define SHORTEST_POD 8

/* A name comes before a number, as in chown(1). A container's UID may have no name. */
static bool find_user(struct selection *selection)
{
	const struct passwd *entry = getpwnam(selection->user);
	guint64 uid;

	if (entry)
		uid = entry->pw_uid;
	else if (!g_ascii_string_to_unsigned(selection->user, 10, 0, (uid_t)-2, &uid, NULL))
		return false;
	selection->uid = uid;
	return true;
}

bool selection_prepare(struct selection *selection)
{
	if (selection->user && !*g_strstrip(selection->user))
		usage_error("--user is empty: give a user's name or number");
	else if (selection->user && !find_user(selection))
		usage_error("there is no user \"%s\" on this host", selection->user);
	else if (selection->job && !*g_strstrip(selection->job))
		usage_error("--job is empty: give a Slurm job, a launcher's job or a pod's UID");
	else if (selection->job && strlen(selection->job) >= sizeof((struct placement){}.job))
		usage_error("--job is longer than any job's name");
	else
		return true;
	return false;
}

static bool is_job(const char *job, const struct identity *identity)
{
	const char *task = identity->slurm_array_task;
	size_t length = strlen(job);

	if (!g_strcmp0(job, identity->slurm_job) || !strcmp(job, identity->placement.job))
		return true;
	/* 812 is every task of that array, and 812_3 is one. */
	if (task && g_str_has_prefix(task, job) && (!task[length] || task[length] == '_'))
		return true;
	return identity->pod && length >= SHORTEST_POD &&
	       !g_ascii_strncasecmp(identity->pod, job, length);
}

static bool is_user(const struct selection *selection, const struct identity *identity)
{
	return !selection->user || selection->uid == identity->uid;
}

bool selection_matches(const struct selection *selection, const struct identity *identity)
{
	return is_user(selection, identity) &&
	       (!selection->job || is_job(selection->job, identity));
}

bool selection_is_unsure(const struct selection *selection, const struct identity *identity)
{
	return is_user(selection, identity) && !selection_matches(selection, identity) &&
	       !identity->settings && !identity->slurm_job;
}

char *selection_in_words(const struct selection *selection)
{
	g_autofree char *words =
		g_strconcat(selection->user ? " of user " : "", selection->user ?: "",
			    selection->job ? " in job " : "", selection->job ?: "", NULL);

	return text_for_terminal(words);
}
