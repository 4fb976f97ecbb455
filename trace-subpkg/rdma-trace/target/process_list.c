// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "process_list.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "system/subprocess.h"
#include "system/process.h"

#define PATIENCE_US (2 * G_TIME_SPAN_SECOND)

enum verdict {
	/* Written before its maps are read, as that may block. */
	LOOKING,
	USES_RDMA,
	HIDDEN
};

struct entry {
	pid_t pid;
	enum verdict verdict;
};

static void put(FILE *results, pid_t pid, enum verdict verdict)
{
	fwrite(&(struct entry){ pid, verdict }, sizeof(struct entry), 1, results);
	subprocess_answer(results);
}

/* /proc lists pids in rising order. */
static void look_at_all(FILE *results, void *after)
{
	g_autoptr(GDir) dir = g_dir_open("/proc", 0, NULL);

	for (const char *name; dir && (name = g_dir_read_name(dir));) {
		pid_t pid = (pid_t)strtol(name, NULL, 10);
		struct process_status status;
		g_autofree char *maps = NULL;

		if (pid <= GPOINTER_TO_INT(after) || pid == getpid() || pid == getppid())
			continue;
		put(results, pid, LOOKING);
		maps = process_file(pid, "maps", NULL);
		if (!maps && process_find(pid, &status))
			put(results, pid, HIDDEN);
		else if (maps &&
			 (strstr(maps, "/libibverbs.so") || strstr(maps, "/infiniband/uverbs")))
			put(results, pid, USES_RDMA);
	}
}

GArray *process_list_find(unsigned int *hidden)
{
	GArray *pids = g_array_new(false, false, sizeof(pid_t));
	bool whole = false;
	pid_t last = 0;

	*hidden = 0;
	while (!whole) {
		struct subprocess_work work = { look_at_all, GINT_TO_POINTER(last) };
		g_autoptr(GBytes) results = NULL;
		g_auto(Fault) fault = {};
		const struct entry *entries;
		struct subprocess subprocess;
		size_t size, count;

		if (!subprocess_start(&subprocess, &work, &fault)) {
			fault_print(&fault, "cannot list the processes");
			break;
		}
		results = subprocess_finish(&subprocess, g_get_monotonic_time() + PATIENCE_US,
					    &whole);
		entries = g_bytes_get_data(results, &size);
		count = size / sizeof(*entries);
		for (size_t i = 0; i < count; i++) {
			last = entries[i].pid;
			*hidden += entries[i].verdict == HIDDEN;
			if (entries[i].verdict == USES_RDMA ||
			    (!whole && i == count - 1 && entries[i].verdict == LOOKING))
				g_array_append_val(pids, last);
		}
	}
	return pids;
}
