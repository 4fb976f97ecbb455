// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "stack_words.h"

#include <inttypes.h>
#include <string.h>

#define FRAMES_SHOWN 4

static void write_frame(GString *out, const struct frame *frame)
{
	const char *slash = strrchr(frame->file, '/');

	g_string_append(out, *frame->function ? frame->function :
			     *frame->module   ? frame->module :
						"unknown code");
	if (frame->offset)
		g_string_append_printf(out, "+%#" PRIx64, frame->offset);
	/* A library's own lines do not help to mend a program. */
	if (!*frame->file || frame->library)
		return;
	g_string_append_printf(out, " (%s", slash ? slash + 1 : frame->file);
	if (frame->line)
		g_string_append_printf(out, ":%" PRIu64, frame->line);
	g_string_append_c(out, ')');
}

void write_stack(GString *out, const struct frame *frame)
{
	for (int shown = 0; frame && shown < FRAMES_SHOWN; frame = frame->caller, shown++) {
		g_string_append(out, shown ? " < " : "");
		write_frame(out, frame);
	}
	g_string_append(out, frame ? " < ..." : "");
}

const char *activity_in_words(enum activity activity)
{
	static const char *const words[] = {
		[ACTIVITY_BLOCKED] = "waiting",
		[ACTIVITY_POLLING] = "polling",
		[ACTIVITY_RUNNING] = "running",
		[ACTIVITY_IO] = "doing I/O",
		[ACTIVITY_LOCKED] = "blocked on a lock",
		[ACTIVITY_ASLEEP] = "asleep",
		[ACTIVITY_RESTING] = "asleep",
		[ACTIVITY_IN_KERNEL] = "blocked in the kernel",
		[ACTIVITY_STOPPED] = "stopped",
		[ACTIVITY_ENDED] = "ended",
	};

	return words[activity];
}
