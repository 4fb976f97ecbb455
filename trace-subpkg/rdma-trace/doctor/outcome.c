// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>

#include "message.h"
#include "outcome.h"

struct outcome own_outcome;
static const char *outcome_path;

void outcome_set_path(const char *path)
{
	outcome_path = path;
}

/* The file appears whole, so the parent may wait for its name. */
void outcome_write(enum outcome_result result)
{
	g_autoptr(GError) error = NULL;

	own_outcome.result = result;
	if (!g_file_set_contents(outcome_path, (char *)&own_outcome, sizeof(own_outcome), &error))
		complain("%s", error->message);
}

void give_up(enum outcome_result result, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_vsnprintf(own_outcome.obstacle, sizeof(own_outcome.obstacle), format, args);
	va_end(args);
	outcome_write(result);
	exit(EXIT_FAILURE);
}
