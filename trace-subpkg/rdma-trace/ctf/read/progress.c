// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>
#include <unistd.h>

#include <glib.h>

#include "progress.h"

#define REDRAW_US 200000
#define BAR "########################################"
#define WIDTH ((int)sizeof(BAR) - 1)

void progress_begin(struct progress *progress, uint64_t total)
{
	*progress = (struct progress){
		.total = total,
		.next_draw = g_get_monotonic_time() + REDRAW_US,
		.wanted = isatty(STDERR_FILENO),
	};
}

void progress_step(struct progress *progress)
{
	int percent;

	progress->done++;
	if (!progress->wanted || g_get_monotonic_time() < progress->next_draw)
		return;
	percent = 100 * progress->done / MAX(progress->total, progress->done);
	fprintf(stderr, "\rReading [%-*.*s] %3d%%", WIDTH, percent * WIDTH / 100, BAR, percent);
	progress->next_draw = g_get_monotonic_time() + REDRAW_US;
	progress->shown = true;
}

void progress_end(struct progress *progress)
{
	if (progress->shown)
		fprintf(stderr, "\r%*s\r", WIDTH + (int)sizeof("Reading [] 100%"), "");
}
