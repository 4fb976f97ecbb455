// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <signal.h>

#include <glib.h>

#include "writers.h"

struct writer {
	pid_t pid;
	uint32_t image;
	bool replaced, gone;
};

static GHashTable *writers;

static GHashTable *table(void)
{
	return writers = writers ?: g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void writers_add(uint32_t number, pid_t pid, uint32_t image)
{
	struct writer *writer;
	GHashTableIter all;

	/* The kernel gives no pid for a process outside our namespace. */
	if (pid <= 0)
		return;
	g_hash_table_iter_init(&all, table());
	while (g_hash_table_iter_next(&all, NULL, (void **)&writer))
		writer->replaced |= writer->pid == pid && writer->image != image;
	writer = g_new(struct writer, 1);
	*writer = (struct writer){ pid, image };
	g_hash_table_insert(writers, GUINT_TO_POINTER(number), writer);
}

bool writers_check(void)
{
	struct writer *writer;
	GHashTableIter all;
	bool any = false;

	g_hash_table_iter_init(&all, table());
	while (g_hash_table_iter_next(&all, NULL, (void **)&writer)) {
		/* /proc may hide a process that runs, so ask with kill(). */
		writer->gone = writer->replaced || (kill(writer->pid, 0) && errno == ESRCH);
		any |= writer->gone;
	}
	return any;
}

pid_t writer_pid(uint32_t number)
{
	const struct writer *writer = g_hash_table_lookup(table(), GUINT_TO_POINTER(number));

	return writer ? writer->pid : 0;
}

bool writer_is_gone(uint32_t number)
{
	const struct writer *writer = g_hash_table_lookup(table(), GUINT_TO_POINTER(number));

	return writer && writer->gone;
}

void writers_forget_gone(void (*forget)(uint32_t writer))
{
	struct writer *writer;
	GHashTableIter all;
	void *number;

	g_hash_table_iter_init(&all, table());
	while (g_hash_table_iter_next(&all, &number, (void **)&writer)) {
		if (!writer->gone)
			continue;
		forget(GPOINTER_TO_UINT(number));
		g_hash_table_iter_remove(&all);
	}
}
