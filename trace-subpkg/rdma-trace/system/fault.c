// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "fault.h"
#include "message.h"

bool fault_set(struct fault *fault, const char *fix, const char *format, ...)
{
	va_list args;

	fault_clear(fault);
	va_start(args, format);
	fault->cause = g_strdup_vprintf(format, args);
	va_end(args);
	fault->fix = g_strdup(fix);
	return false;
}

void fault_print(const struct fault *fault, const char *prefix)
{
	complain("%s: %s", prefix, fault->cause);
	advise("%s", fault->fix);
}

void fault_clear(struct fault *fault)
{
	g_clear_pointer(&fault->cause, g_free);
	g_clear_pointer(&fault->fix, g_free);
}
