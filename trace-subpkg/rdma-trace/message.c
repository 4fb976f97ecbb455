// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>

#include "message.h"
#include "text.h"

static G_GNUC_PRINTF(2, 0) void say(const char *prefix, const char *format, va_list args)
{
	g_autofree char *text = g_strdup_vprintf(format, args);
	g_autofree char *safe = text_for_terminal(text);

	fflush(stdout);
	fprintf(stderr, "%s%s\n", prefix, safe);
}

void complain(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say("rdma-trace: ", format, args);
	va_end(args);
}

void advise(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say("", format, args);
	va_end(args);
}
