// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "ctf/notes.h"
#include "event_files.h"
#include "system/event_files.h"

/* The notes have only so much room for a process. */
#define MOST_FILES 32

void note_event_files(GPtrArray **list, pid_t pid)
{
	g_autoptr(GArray) files = event_files_of(pid);
	g_autoptr(GPtrArray) before = *list;
	uint64_t now = g_get_monotonic_time() * 1000;

	/* An ending process has closed them all, and what counts is how it was before. */
	if (!files->len) {
		before = NULL;
		return;
	}
	*list = g_ptr_array_new();
	g_ptr_array_set_free_func(before, g_free);
	for (guint i = 0; i < files->len && (*list)->len < MOST_FILES; i++) {
		const struct event_file *file = &g_array_index(files, struct event_file, i);
		const struct noted_event_file *old = noted_event_file(before, file->fd);

		if (file->is_unread || file->is_awaited)
			*noted_event_file_add(*list) = (struct noted_event_file){
				file->fd, file->is_unread ? old->unread_ns ?: now : 0,
				file->is_awaited ? old->awaited_ns ?: now : 0
			};
	}
}
