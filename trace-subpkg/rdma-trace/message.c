// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "message.h"
#include "text.h"

void print_safely(FILE *out, const char *prefix, const char *format, ...)
{
	g_autofree char *text = NULL, *safe = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	safe = text_for_terminal(text);
	if (out != stdout)
		fflush(stdout);
	fprintf(out, "%s%s\n", prefix, safe);
}
