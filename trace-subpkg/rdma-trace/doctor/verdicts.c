// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>

#include <glib/gprintf.h>

#include "command.h"
#include "text.h"
#include "verdicts.h"

static struct json_object *checks;
static bool broken;

void verdicts_begin(bool as_json)
{
	checks = as_json ? json_object_new_array() : NULL;
}

static void add(const char *check, const char *status, const char *detail, const char *fix)
{
	g_autofree char *safe_detail = text_for_terminal(detail);
	struct json_object *verdict;

	if (!checks) {
		printf("%-8s %-14s %s\n", status, check, safe_detail);
		if (fix)
			printf("%24s%s\n", "", fix);
		fflush(stdout);
		return;
	}
	verdict = json_object_new_object();
	json_object_object_add(verdict, "check", text_for_json(check));
	json_object_object_add(verdict, "status", text_for_json(status));
	json_object_object_add(verdict, "detail", text_for_json(detail));
	json_object_object_add(verdict, "fix", text_for_json(fix));
	json_object_array_add(checks, verdict);
}

void verdict_ok(const char *check, const char *format, ...)
{
	g_autofree char *detail = NULL;
	va_list args;

	va_start(args, format);
	g_vasprintf(&detail, format, args);
	add(check, "ok", detail, NULL);
	va_end(args);
}

void verdict_skipped(const char *check, const char *why)
{
	add(check, "skipped", why, NULL);
}

void verdict_warning(const char *check, struct fault *fault)
{
	add(check, "warning", fault->cause, fault->fix);
	fault_clear(fault);
}

void verdict_broken(const char *check, struct fault *fault)
{
	broken = true;
	add(check, "broken", fault->cause, fault->fix);
	fault_clear(fault);
}

bool verdicts_any_broken(void)
{
	return broken;
}

int verdicts_end(void)
{
	struct json_object *document;

	if (checks) {
		document = json_object_new_object();
		json_object_object_add(document, "checks", checks);
		print_json(document);
	}
	return broken ? EXIT_FINDINGS : 0;
}
