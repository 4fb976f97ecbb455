// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "command.h"
#include "message.h"

static GSList *commands;

static int by_name(const void *a, const void *b)
{
	const struct command *left = a, *right = b;

	return strcmp(left->name, right->name);
}

void command_add(const struct command *command)
{
	commands = g_slist_insert_sorted(commands, (void *)command, by_name);
}

const GSList *command_list(void)
{
	return commands;
}

int usage_error(const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	complain("%s", text);
	advise("Run `%s --help`.", g_get_prgname());
	return EXIT_TROUBLE;
}

int command_run(const struct command *command, char **argv)
{
	g_autofree char *name = g_strconcat("rdma-trace ", command->name, NULL);
	g_autofree char *summary = g_strdup_printf("%c%s.", g_ascii_toupper(command->summary[0]),
						   command->summary + 1);
	g_autofree char *more = g_strdup_printf("See rdma-trace-%s(1).", command->name);
	g_autoptr(GOptionContext) parser = g_option_context_new(command->operands);
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) operands = NULL;
	const GOptionEntry rest[] = {
		{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, NULL }, {}
	};
	int argc = g_strv_length(argv);

	g_set_prgname(name);
	g_option_context_set_summary(parser, summary);
	g_option_context_set_description(parser, more);
	g_option_context_set_strict_posix(parser, command->runs_program);
	if (command->options)
		g_option_context_add_main_entries(parser, command->options, NULL);
	g_option_context_add_main_entries(parser, rest, NULL);
	if (!g_option_context_parse(parser, &argc, &argv, &error))
		return usage_error("%s", error->message);

	if (!operands)
		operands = g_new0(char *, 1);
	if (operands[0] && !command->operands)
		return usage_error("%s takes no operand, but got \"%s\"", command->name,
				   operands[0]);
	return command->run(operands);
}
