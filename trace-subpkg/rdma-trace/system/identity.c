// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <pwd.h>
#include <string.h>

#include "identity.h"
#include "process.h"
#include "text.h"

/* How much of a name goes into a phrase, in bytes. */
#define WORD_LENGTH 40
#define SHORT_POD_LENGTH 8

/* /slurm/uid_1000/job_812/step_0 under cgroup v1, .../slurmstepd.scope/job_812/... under v2. */
#define SLURM_CGROUP "slurm[^\n]*?/job_([0-9]{1,10})(?:/|$)"
/* /kubepods/burstable/podUID, or systemd's kubepods-burstable-podUID.slice with _ for -. */
#define POD_CGROUP "kubepods[^\n]*?[/-]pod([0-9a-f_-]{32,36})(?:[/.]|$)"

static const char *const setting_prefixes[] = { "NCCL_", "UCX_", "FI_" };

/* The unified hierarchy, then systemd's, then any: the first that is not at its root. */
static const char *const cgroup_lines[] = { "^0::(/.+)$", "^[0-9]+:name=systemd:(/.+)$",
					    "^[0-9]+:[^:\n]*:(/.+)$" };

const char *const environment_words[] = {
	[ENVIRONMENT_UNREADABLE] = "unreadable",
	[ENVIRONMENT_BLOCKED] = "blocked",
	[ENVIRONMENT_CUT] = "cut",
	[ENVIRONMENT_WHOLE] = "whole",
};

/* The first group of the first match, or NULL. */
static char *capture(const char *pattern, const char *lines)
{
	g_autoptr(GRegex) regex =
		g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	int start, end;

	if (!g_regex_match(regex, lines, 0, &match) ||
	    !g_match_info_fetch_pos(match, 1, &start, &end))
		return NULL;
	return g_strndup(lines + start, MIN(end - start, IDENTITY_MAX_TEXT));
}

void identity_take_cgroups(struct identity *identity, const char *lines)
{
	for (size_t i = 0; i < G_N_ELEMENTS(cgroup_lines) && !identity->cgroup; i++)
		identity->cgroup = capture(cgroup_lines[i], lines);
	identity->slurm_job = capture(SLURM_CGROUP, lines);
	identity->pod = capture(POD_CGROUP, lines);
	if (identity->pod)
		g_strdelimit(identity->pod, "_", '-');
}

static bool is_setting(const char *variable)
{
	if (variable[strspn(variable, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")] != '=')
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(setting_prefixes); i++)
		if (g_str_has_prefix(variable, setting_prefixes[i]))
			return true;
	return false;
}

static gboolean same_name(const void *a, const void *b)
{
	return !strncmp(a, b, strcspn(a, "=") + 1);
}

static void take_settings(struct identity *identity, char **variables)
{
	GPtrArray *settings = g_ptr_array_new_with_free_func(g_free);

	for (; *variables; variables++) {
		/* Of two with one name, getenv() gives the first. */
		if (!is_setting(*variables) ||
		    g_ptr_array_find_with_equal_func(settings, *variables, same_name, NULL))
			continue;
		if (settings->len < IDENTITY_MAX_SETTINGS &&
		    strlen(*variables) <= IDENTITY_MAX_TEXT)
			g_ptr_array_add(settings, g_strdup(*variables));
		else
			identity->environment = ENVIRONMENT_CUT;
	}
	g_ptr_array_sort(settings, by_text);
	identity->settings = settings;
}

void identity_take_variables(struct identity *identity, char **variables)
{
	int job = launcher_number(variables, "SLURM_JOB_ID");
	int array = launcher_number(variables, "SLURM_ARRAY_JOB_ID");
	int task = launcher_number(variables, "SLURM_ARRAY_TASK_ID");

	if (!launcher_placement_in(variables, &identity->placement))
		identity->placement.rank = -1;
	/* The cgroup comes first: a process cannot choose it. */
	if (!identity->slurm_job && job >= 0)
		identity->slurm_job = g_strdup_printf("%d", job);
	if (array >= 0 && task >= 0)
		identity->slurm_array_task = g_strdup_printf("%d_%d", array, task);
	take_settings(identity, variables);
}

static char *user_name(uid_t uid)
{
	struct passwd entry, *found = NULL;
	char texts[16384];

	getpwuid_r(uid, &entry, texts, sizeof(texts), &found);
	return found ? g_strdup(found->pw_name) : NULL;
}

bool identity_start(struct identity *identity, pid_t pid)
{
	g_autofree char *status = process_file(pid, "status", NULL);
	g_autofree char *cgroups = process_file(pid, "cgroup", NULL);
	/* The kernel escapes a newline in the name, which comes before. */
	const char *uids = status ? strstr(status, "\nUid:") : NULL;

	*identity = (struct identity){ .uid = NO_USER, .placement.rank = -1 };
	if (!uids)
		return false;
	identity->environment = ENVIRONMENT_BLOCKED;
	identity->pending = environment_start(pid);
	identity->uid = g_ascii_strtoull(uids + strlen("\nUid:"), NULL, 10);
	identity->user = user_name(identity->uid);
	identity_take_cgroups(identity, cgroups ?: "");
	return true;
}

void identity_finish(struct identity *identity, int64_t deadline)
{
	g_auto(GStrv) variables = NULL;

	if (!identity->pending)
		return;
	identity->environment = environment_wait(identity->pending, deadline, &variables);
	if (identity->environment == ENVIRONMENT_BLOCKED)
		return;
	g_clear_pointer(&identity->pending, environment_end);
	if (identity->environment != ENVIRONMENT_UNREADABLE)
		identity_take_variables(identity, variables);
}

bool identity_read(struct identity *identity, pid_t pid)
{
	bool found = identity_start(identity, pid);

	identity_finish(identity, g_get_monotonic_time() + IDENTITY_PATIENCE_US);
	return found;
}

void identity_clear(struct identity *identity)
{
	g_clear_pointer(&identity->user, g_free);
	g_clear_pointer(&identity->slurm_job, g_free);
	g_clear_pointer(&identity->slurm_array_task, g_free);
	g_clear_pointer(&identity->pod, g_free);
	g_clear_pointer(&identity->cgroup, g_free);
	g_clear_pointer(&identity->settings, g_ptr_array_unref);
	g_clear_pointer(&identity->pending, environment_end);
}

struct json_object *identity_settings_json(const struct identity *identity)
{
	const GPtrArray *settings = identity->settings;
	struct json_object *object = settings ? json_object_new_object() : NULL;

	for (guint i = 0; settings && i < settings->len; i++) {
		g_auto(GStrv) parts = g_strsplit(settings->pdata[i], "=", 2);

		json_object_object_add(object, parts[0], text_for_json(parts[1]));
	}
	return object;
}

void identity_add_to_json(const struct identity *identity, struct json_object *object)
{
	const struct placement *placement = &identity->placement;

	put_count(object, "uid", identity->uid == NO_USER ? -1 : (int64_t)identity->uid);
	put_text(object, "user", identity->user);
	put_count(object, "rank", placement->rank);
	put_count(object, "job_size",
		  placement->rank >= 0 && placement->size ? placement->size : -1);
	put_text(object, "job", placement->job);
	put_text(object, "slurm_job", identity->slurm_job);
	put_text(object, "pod", identity->pod);
	put_text(object, "cgroup", identity->cgroup);
	json_object_object_add(object, "settings", identity_settings_json(identity));
	put_text(object, "environment", environment_words[identity->environment]);
}

static char *phrase(const char *kind, const char *name)
{
	g_autofree char *text = g_strdup_printf("%s %.*s%s", kind, WORD_LENGTH, name,
						strlen(name) > WORD_LENGTH ? "..." : "");

	return text_for_terminal(text);
}

char *identity_group_in_words(const struct identity *identity)
{
	if (identity->slurm_job)
		return phrase("Slurm job", identity->slurm_job);
	if (identity->pod)
		return g_strdup_printf("pod %.*s", SHORT_POD_LENGTH, identity->pod);
	if (*identity->placement.job)
		return phrase("job", identity->placement.job);
	if (identity->cgroup)
		return phrase("cgroup", strrchr(identity->cgroup, '/') + 1);
	return NULL;
}

char *identity_in_words(const struct identity *identity)
{
	g_autofree char *group = identity_group_in_words(identity);
	g_autofree char *uid = g_strdup_printf("%u", identity->uid);
	g_autofree char *user = phrase("user", identity->user			?:
						       identity->uid == NO_USER ? "unknown" :
										  uid);
	GString *words = g_string_new(NULL);

	if (identity->placement.rank >= 0)
		g_string_append_printf(words, "rank %d, ", identity->placement.rank);
	if (group)
		g_string_append_printf(words, "%s, ", group);
	g_string_append(words, user);
	return g_string_free(words, FALSE);
}
