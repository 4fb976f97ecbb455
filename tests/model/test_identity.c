// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Who a process is, from the cgroups and the variables that Slurm and Kubernetes give it. */
#include <unistd.h>

#include "tests/unit/unit.h"
#include "system/selection.h"

#define POD "5f0c2a1e-7b3d-4c58-9e21-0a6d8f4b7c13"
#define SYSTEMD_POD "5f0c2a1e_7b3d_4c58_9e21_0a6d8f4b7c13"

static struct identity made_of(const char *cgroups, const char *variables)
{
	struct identity identity = { .uid = 1000, .environment = ENVIRONMENT_WHOLE };
	g_auto(GStrv) list = g_strsplit(variables, " ", 0);

	identity_take_cgroups(&identity, cgroups);
	identity_take_variables(&identity, list);
	return identity;
}

static void words(void **state)
{
	static const struct {
		const char *cgroups, *variables, *words;
	} cases[] = {
		{ "0::/\n", "", "user 1000" },
		{ "0::/system.slice/web.service\n", "", "cgroup web.service, user 1000" },
		{ "3:cpu:/a\n1:name=systemd:/b/c\n0::/\n", "", "cgroup c, user 1000" },
		{ "0::/batch/job_7\n", "", "cgroup job_7, user 1000" },
		{ "0::/system.slice/slurmstepd.scope/job_812/step_0/user/task_3\n",
		  "SLURM_JOB_ID=1 PMIX_RANK=3", "rank 3, Slurm job 812, user 1000" },
		{ "5:freezer:/slurm_n1/uid_1000/job_812/step_0\n0::/slurmd.service\n", "",
		  "Slurm job 812, user 1000" },
		{ "", "SLURM_JOB_ID=812 SLURM_PROCID=0", "Slurm job 812, user 1000" },
		{ "4:cpu:/kubepods/burstable/pod" POD "/0123\n", "", "pod 5f0c2a1e, user 1000" },
		{ "0::/kubepods.slice/kubepods-pod" SYSTEMD_POD ".slice/cri-0123.scope\n",
		  "RANK=0 WORLD_SIZE=2 MASTER_PORT=29500", "rank 0, pod 5f0c2a1e, user 1000" },
		{ "0::/a\n", "PMI_RANK=1 PMI_JOBID=\x1b[2J\xff",
		  "rank 1, job \\x1b[2J\\xff, user 1000" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct identity identity = made_of(cases[i].cgroups, cases[i].variables);
		g_autofree char *said = identity_in_words(&identity);

		assert_string_equal(said, cases[i].words);
		identity_clear(&identity);
	}
}

static bool is_in(const char *job, const struct identity *identity)
{
	return selection_matches(&(struct selection){ .job = (char *)job }, identity);
}

static void jobs(void **state)
{
	struct identity identity =
		made_of("0::/kubepods.slice/kubepods-pod" SYSTEMD_POD ".slice\n",
			"SLURM_JOB_ID=815 SLURM_STEP_ID=2 SLURM_PROCID=1 SLURM_ARRAY_JOB_ID=812 "
			"SLURM_ARRAY_TASK_ID=31");
	const char *const its[] = { "815", "815.2", "812", "812_31", POD, "5F0C2A1E" };
	const char *const others[] = { "81", "8150", "815.1", "812_3", "5f", "5f0c2a1f" };

	for (size_t i = 0; i < G_N_ELEMENTS(its); i++)
		assert_true(is_in(its[i], &identity));
	for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
		assert_false(is_in(others[i], &identity));
	identity_clear(&identity);
}

static void this_process_and_none(void **state)
{
	struct identity identity;

	assert_true(identity_read(&identity, getpid()));
	assert_int_equal(identity.uid, getuid());
	assert_int_equal(identity.environment, ENVIRONMENT_WHOLE);
	identity_clear(&identity);

	assert_false(identity_read(&identity, G_MAXINT));
	assert_int_equal(identity.environment, ENVIRONMENT_UNREADABLE);
	assert_true(selection_is_unsure(&(struct selection){ .job = (char *)"1" }, &identity));
	identity_clear(&identity);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(words),
		cmocka_unit_test(jobs),
		cmocka_unit_test(this_process_and_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
