// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <unistd.h>

#include <glib.h>

#include "launcher.h"

struct launcher {
	/* `proof` is set only in a real rank: a batch script has SLURM_PROCID too. */
	const char *rank, *proof, *size, *job[2], *local_size;
};

/* One launcher may start another, whose ranks inherit both sets. So the inner ones come first. */
static const struct launcher launchers[] = {
	{ "OMPI_COMM_WORLD_RANK",
	  NULL,
	  "OMPI_COMM_WORLD_SIZE",
	  { "PMIX_NAMESPACE" },
	  "OMPI_COMM_WORLD_LOCAL_SIZE" },
	{ "PMI_RANK", NULL, "PMI_SIZE", { "PMI_JOBID", "PMI_KVSNAME" }, "MPI_LOCALNRANKS" },
	{ "PMIX_RANK", NULL, "SLURM_STEP_NUM_TASKS", { "PMIX_NAMESPACE" } },
	{ "SLURM_PROCID",
	  "SLURM_STEP_ID",
	  "SLURM_STEP_NUM_TASKS",
	  { "SLURM_JOB_ID", "SLURM_STEP_ID" } },
};

/* Containers and batch scripts set these too, so they may be from outside any of the others. */
static const struct launcher pytorch = { "RANK",
					 "WORLD_SIZE",
					 "WORLD_SIZE",
					 { "TORCHELASTIC_RUN_ID", "MASTER_PORT" },
					 "LOCAL_WORLD_SIZE" };

/* What sets one of these may run a command line again, or many times at once. */
static const char *const supervisors[] = {
	"SLURM_JOB_ID",	    "PBS_JOBID",      "LSB_JOBID",
	"FLUX_JOB_ID",	    "SGE_TASK_ID",    "_CONDOR_JOB_AD",
	"AWS_BATCH_JOB_ID", "NOMAD_ALLOC_ID", "KUBERNETES_SERVICE_HOST",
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

static bool read_placement(char **variables, const struct launcher *launcher,
			   struct placement *placement)
{
	int rank = launcher_number(variables, launcher->rank);
	int size = launcher_number(variables, launcher->size);

	if (rank < 0 || (launcher->proof && launcher_number(variables, launcher->proof) < 0))
		return false;
	*placement = (struct placement){ rank, size > rank ? size : 0 };
	name_job(variables, launcher, placement);
	if (launcher->local_size)
		placement->local_size = MAX(launcher_number(variables, launcher->local_size), 0);
	return true;
}

/* A job of one counts too. */
static bool find_placement(char **variables, struct placement *placement)
{
	struct placement torch;
	bool found = false;

	for (size_t i = 0; !found && i < G_N_ELEMENTS(launchers); i++)
		found = read_placement(variables, &launchers[i], placement);
	if (!read_placement(variables, &pytorch, &torch))
		return found;
	if (!found || (torch.size > 1 && (torch.size > placement->size ||
					  g_environ_getenv(variables, "TORCHELASTIC_RUN_ID"))))
		*placement = torch;
	return true;
}

static int count_in(char **variables, const char *name)
{
	return CLAMP(launcher_number(variables, name), 0, G_MAXINT / 2);
}

bool launcher_placement_in(char **variables, struct placement *placement)
{
	if (!find_placement(variables, placement))
		return false;
	placement->restarts = count_in(variables, "TORCHELASTIC_RESTART_COUNT") +
			      count_in(variables, "SLURM_RESTART_COUNT");
	return placement->size != 1;
}

bool launcher_supervises_us(void)
{
	struct placement placement;

	for (size_t i = 0; i < G_N_ELEMENTS(supervisors); i++)
		if (g_getenv(supervisors[i]))
			return true;
	/* A container's first process, its child, or a service of systemd. */
	return getppid() <= 1 || launcher_number(environ, "SYSTEMD_EXEC_PID") == getpid() ||
	       find_placement(environ, &placement);
}
