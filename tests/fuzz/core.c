// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A core file, and the search for objects in it. */
#include "fuzz.h"
#include "providers/queues.h"
#include "scratch.h"
#include "target/core.h"
#include "target/public.h"

static void read_all(struct target *target, FILE *capture)
{
	g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
	struct live_objects objects;
	struct queue_watch *watch;

	g_strfreev(core_environment(target));
	target_find_root(target);
	public_objects_find(target, NULL, &objects);
	watch = queues_watch_once(target, &objects);
	queues_look_again(watch);
	public_objects_add(target, &objects, capture);
	queues_finish(watch, &objects, capture, missing);
	queues_free(watch);
	live_objects_clear(&objects);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *capture = fopen("/dev/null", "w");
	g_autofree char *path = NULL;
	g_auto(Fault) fault = {};
	struct target target;

	write_scratch(STREAM_NAME, data, size);
	path = g_build_filename(scratch, STREAM_NAME, NULL);
	if (core_open(&target, path, &fault)) {
		read_all(&target, capture);
		core_close(&target);
	} else if (!fault.cause) {
		abort();
	}
	fclose(capture);
	return 0;
}
