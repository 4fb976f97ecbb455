// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * soft-adapter LIBRARY COMMAND...: serves the command and its children, and ends as it does.
 * soft-adapter --drop|--pass FROM TO: tells the one that has $SOFT_MLX5 about a path.
 */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "adapter.h"

#define IDLE_MICROSECONDS 100

static pid_t command;

static unsigned long lid_in(const char *text)
{
	char *end;
	unsigned long lid = strtoul(text, &end, 10);

	if (*end || !lid || lid >= SOFT_LIDS)
		errx(2, "'%s' is no LID from 1 to %d", text, SOFT_LIDS - 1);
	return lid;
}

static int set_path(const char *from, const char *to, bool drops)
{
	soft_lock();
	soft_table->drops[lid_in(from)][lid_in(to)] = drops;
	soft_unlock();
	return 0;
}

/* True if there was anything to do. */
static bool serve(void)
{
	bool did_any = false;

	soft_lock();
	for (uint32_t i = 0; i < MIN(soft_table->added, SOFT_OBJECTS - SOFT_FIRST_NUMBER); i++) {
		struct soft_object *object = &soft_table->objects[SOFT_FIRST_NUMBER + i];

		if (object->kind == SOFT_QP) {
			did_any |= execute_sends(object);
			did_any |= flush_receives(object);
		} else if (object->kind == SOFT_CQ) {
			did_any |= notify(object);
		}
	}
	soft_unlock();
	return did_any;
}

static void pass_on(int number)
{
	kill(command, number);
}

int main(int argc, char **argv)
{
	int status;

	if (argc == 4 && (!strcmp(argv[1], "--drop") || !strcmp(argv[1], "--pass")))
		return set_path(argv[2], argv[3], !strcmp(argv[1], "--drop"));
	if (argc < 3 || *argv[1] == '-' || *argv[2] == '-')
		errx(2, "usage: soft-mlx5 COMMAND... | soft-mlx5 --drop|--pass FROM TO");
	soft_create_table();
	/* Yama lets a process read only its descendants. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	command = fork();
	if (!command) {
		setenv("LD_PRELOAD", argv[1], 1);
		execvp(argv[2], argv + 2);
	}
	if (command <= 0)
		err(127, "%s", argv[2]);
	signal(SIGINT, pass_on);
	signal(SIGTERM, pass_on);
	while (waitpid(-1, &status, WNOHANG) != command)
		if (!serve())
			usleep(IDLE_MICROSECONDS);
	unlink(getenv("SOFT_MLX5") ?: "");
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
