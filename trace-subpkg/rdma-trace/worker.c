// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command.h"
#include "system/disk.h"
#include "worker.h"

/* A reader has one output, and one temporary folder. */
#define MOST_PATHS 4
/* Removing a folder takes a buffer for each level. */
#define RESERVE_SIZE (256 << 10)

/* Shared between the worker and its parent. */
static struct {
	bool out_of_memory;
	unsigned int count;
	char paths[MOST_PATHS][PATH_MAX];
} * shared;
static void *reserve;
static bool is_worker, has_parent, owns_output;

/* Whether standard output is an empty file that nobody else appends to. */
static bool output_is_new_file(void)
{
	struct stat status;

	return !fstat(STDOUT_FILENO, &status) && S_ISREG(status.st_mode) && !status.st_size &&
	       !(fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND);
}

static void remove_paths(void)
{
	g_clear_pointer(&reserve, g_free);
	for (unsigned int i = 0; shared && i < shared->count; i++)
		if (unlink(shared->paths[i]))
			folder_remove(shared->paths[i]);
}

/* It needs no memory, unlike complain(). */
static G_GNUC_NORETURN void give_up(const char *what)
{
	remove_paths();
	if (owns_output && !ftruncate(STDOUT_FILENO, 0))
		lseek(STDOUT_FILENO, 0, SEEK_SET);
	fprintf(stderr,
		"rdma-trace: %s\n"
		"Give it more memory (see `ulimit -v`, and the limit of the job or container), "
		"or read fewer traces at once.\n",
		what);
	_exit(EXIT_TROUBLE);
}

static G_GNUC_NORETURN void end_like(pid_t worker)
{
	int status = 0;

	TEMP_FAILURE_RETRY(waitpid(worker, &status, 0));
	if (shared->out_of_memory)
		give_up("out of memory");
	if (WIFEXITED(status))
		_exit(WEXITSTATUS(status));
	if (WTERMSIG(status) == SIGKILL)
		give_up("the reader was killed, most likely by the kernel for lack of memory");
	remove_paths();
	/* The worker's core file is the one of use. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	signal(WTERMSIG(status), SIG_DFL);
	raise(WTERMSIG(status));
	_exit(EXIT_TROUBLE);
}

void worker_start(void)
{
	pid_t parent = getpid(), worker;

	owns_output = output_is_new_file();
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	reserve = g_try_malloc(RESERVE_SIZE);
	if (shared == MAP_FAILED || !reserve) {
		shared = NULL;
		give_up("out of memory");
	}
	/* If this is ignored, a child's status is thrown away. */
	signal(SIGCHLD, SIG_DFL);
	worker = fork();
	if (worker > 0)
		end_like(worker);
	is_worker = true;
	has_parent = !worker;
	if (has_parent && !prctl(PR_SET_PDEATHSIG, SIGKILL) && getppid() != parent)
		_exit(EXIT_TROUBLE);
}

void worker_remove_on_failure(const char *path)
{
	if (is_worker && shared->count < MOST_PATHS &&
	    g_strlcpy(shared->paths[shared->count], path, PATH_MAX) < PATH_MAX)
		shared->count++;
}

void worker_out_of_memory(void)
{
	if (!is_worker)
		return;
	if (!has_parent) {
		/* Removing a folder allocates, and may fail too. */
		is_worker = false;
		give_up("out of memory");
	}
	shared->out_of_memory = true;
	_exit(EXIT_TROUBLE);
}
