// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <glib.h>

#include "environment.h"
#include "launcher.h"
#include "process.h"

/* One launcher may start another, whose ranks inherit both sets. So the inner ones come first. */
static const struct launcher {
	/* `proof` is set only in a real rank: a batch script has SLURM_PROCID too. */
	const char *rank, *proof, *size, *job[2];
} launchers[] = {
	{ "RANK", "WORLD_SIZE", "WORLD_SIZE", { "TORCHELASTIC_RUN_ID", "MASTER_PORT" } },
	{ "OMPI_COMM_WORLD_RANK", NULL, "OMPI_COMM_WORLD_SIZE", { "PMIX_NAMESPACE" } },
	{ "PMI_RANK", NULL, "PMI_SIZE", { "PMI_JOBID", "PMI_KVSNAME" } },
	{ "PMIX_RANK", NULL, "SLURM_STEP_NUM_TASKS", { "PMIX_NAMESPACE" } },
	{ "SLURM_PROCID",
	  "SLURM_STEP_ID",
	  "SLURM_STEP_NUM_TASKS",
	  { "SLURM_JOB_ID", "SLURM_STEP_ID" } },
};

int launcher_number(char **variables, const char *name)
{
	const char *text = g_environ_getenv(variables, name);
	guint64 number;

	return text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &number, NULL) ?
		       (int)number :
		       -1;
}

static void name_job(char **variables, const struct launcher *launcher, struct placement *placement)
{
	for (size_t i = 0; i < G_N_ELEMENTS(launcher->job) && launcher->job[i]; i++) {
		const char *part = g_environ_getenv(variables, launcher->job[i]);

		if (part && *placement->job)
			g_strlcat(placement->job, ".", sizeof(placement->job));
		g_strlcat(placement->job, part ?: "", sizeof(placement->job));
	}
}

bool launcher_placement_in(char **variables, struct placement *placement)
{
	for (size_t i = 0; i < G_N_ELEMENTS(launchers); i++) {
		const struct launcher *launcher = &launchers[i];
		int rank = launcher_number(variables, launcher->rank), size;

		if (rank < 0 ||
		    (launcher->proof && launcher_number(variables, launcher->proof) < 0))
			continue;
		size = launcher_number(variables, launcher->size);
		*placement = (struct placement){ rank, size > rank ? size : 0 };
		name_job(variables, launcher, placement);
		return placement->size != 1;
	}
	return false;
}

bool launcher_placement(pid_t pid, struct placement *placement)
{
	size_t length = 0;
	g_autofree char *block = process_file(pid, "environ", &length);
	g_auto(GStrv) variables = environment_split(block, length);

	return launcher_placement_in(variables, placement);
}
