/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Subcommands: how one joins the program, and how it reads its options. */
#ifndef RDMA_TRACE_COMMAND_H
#define RDMA_TRACE_COMMAND_H

#include <stdbool.h>

#include <glib.h>

/* As in diff and grep: 1 is an answer, 2 is a failure to give one. */
#define EXIT_FINDINGS 1
#define EXIT_TROUBLE 2

struct command {
	const char *name;
	/* What follows the options, such as "DIR...". NULL if nothing may. */
	const char *operands;
	/* One line, starting in lower case. */
	const char *summary;
	/* Returns the exit status. operands ends with NULL. */
	int (*run)(char **operands);
	/* Ends with {}. Take text as G_OPTION_ARG_FILENAME: it works in any locale. */
	const GOptionEntry *options;
	/* The first operand ends the options: the rest are another program's. */
	bool runs_program;
};

/* COMMAND(report, .operands = "DIR...", .summary = "...", .run = report); */
#define COMMAND(word, ...)                                                           \
	static const struct command word##_command = { .name = #word, __VA_ARGS__ }; \
	static __attribute__((constructor)) void add_##word##_command(void)          \
	{                                                                            \
		command_add(&word##_command);                                        \
	}                                                                            \
	struct command

void command_add(const struct command *command);
/* Of const struct command, by name. */
const GSList *command_list(void);
/* argv[0] is the subcommand's name. Returns the exit status. */
int command_run(const struct command *command, char **argv);

/* Complains, points to the running subcommand's --help, and returns EXIT_TROUBLE. */
int usage_error(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* For a function that says whether options are good. */
#define REFUSE(...) (usage_error(__VA_ARGS__), false)

#endif
