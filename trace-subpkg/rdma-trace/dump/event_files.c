// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The events that lie unread at both looks. */
#include "ctf/notes.h"
#include "ctf/write/event_files.h"
#include "dumped.h"

void look_at_event_files(struct dumped *dumped)
{
	if (!dumped->event_files)
		dumped->event_files = g_ptr_array_new();
	note_event_files(&dumped->event_files, dumped->look.target.status.pid);
}

void add_event_files(const struct dumped *dumped, struct noted_process *noted)
{
	const GPtrArray *first = dumped->event_files;

	for (guint i = 0; first && i < first->len; i++)
		*noted_event_file_add(noted->event_files) =
			*(struct noted_event_file *)first->pdata[i];
	note_event_files(&noted->event_files, dumped->look.target.status.pid);
	for (guint i = 0; i < noted->event_files->len; i++) {
		struct noted_event_file *file = noted->event_files->pdata[i];

		if (file->unread_ns != noted_event_file(first, (int64_t)file->fd)->unread_ns)
			file->unread_ns = 0;
	}
}

void free_event_files(struct dumped *dumped)
{
	if (!dumped->event_files)
		return;
	g_ptr_array_set_free_func(dumped->event_files, g_free);
	g_ptr_array_unref(dumped->event_files);
}
