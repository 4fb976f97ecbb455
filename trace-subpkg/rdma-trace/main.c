// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Picks the subcommand. */
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <libibverbs/trace_catalogue.h>

#include "command.h"
#include "explain/explain.h"
#include "export/tracks.h"
#include "message.h"
#include "worker.h"

/* The commands that hold a whole trace's objects in memory. */
static const char *const readers[] = { "explain", "export", "redact", "report", NULL };

static int help(FILE *out)
{
	const GSList *item;

	fputs("Usage: rdma-trace COMMAND [OPTION...]\n\n"
	      "Record what RDMA programs do, and say why they fail.\n\n"
	      "Commands:\n",
	      out);
	for (item = command_list(); item; item = item->next) {
		const struct command *command = item->data;

		fprintf(out, "  %-10s%s\n", command->name, command->summary);
	}
	fputs("\nStart with:\n"
	      "  rdma-trace record -o my-trace -- ./my-program\n"
	      "  rdma-trace explain my-trace\n\n"
	      "`rdma-trace COMMAND --help` lists a command's options, and\n"
	      "`rdma-trace --version` prints the version. See rdma-trace(1).\n",
	      out);
	return out == stdout ? 0 : EXIT_TROUBLE;
}

static int version(void)
{
	printf("rdma-trace for rdma-core %s, trace format %d\n", RDMA_TRACE_UPSTREAM,
	       RDMA_TRACE_FORMAT);
	return 0;
}

static int dispatch(char **argv)
{
	const GSList *item;

	if (!argv[0])
		return help(stderr);
	if (!strcmp(argv[0], "help") && argv[1])
		return dispatch((char *[]){ argv[1], (char *)"--help", NULL });
	if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help"))
		return help(stdout);
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "-V"))
		return version();

	for (item = command_list(); item; item = item->next) {
		const struct command *command = item->data;

		if (g_ascii_strcasecmp(argv[0], command->name))
			continue;
		if (g_strv_contains(readers, command->name))
			worker_start();
		return command_run(command, argv);
	}
	return usage_error("there is no %s \"%s\"", argv[0][0] == '-' ? "option" : "command",
			   argv[0]);
}

/* If a standard stream is closed, a file of ours would take its number and get what is printed. */
static void hold_standard_streams(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	close(fd);
}

int main(int argc, char **argv)
{
	int status;

	hold_standard_streams();
	/* Characters only: numbers are printed the same everywhere. */
	setlocale(LC_CTYPE, "");
	g_set_prgname("rdma-trace");
	export_diagnose = explain_model;
	status = dispatch(argv + (argc > 0));
	if (fflush(stdout) || ferror(stdout)) {
		complain("cannot write the output: %s", g_strerror(errno));
		return EXIT_TROUBLE;
	}
	return status;
}
