// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "python.h"

#include <signal.h>
#include <sys/prctl.h>

#include <json.h>

#include "names.h"

#define MOST_CALLS 256

bool is_python(const struct module *module)
{
	const char *name = module_name(module);

	return g_str_has_prefix(name, "python") || g_str_has_prefix(name, "libpython");
}

static void end_with_parent(void *unused)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static size_t length_of(struct json_object *list)
{
	return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

static const char *text_in(struct json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key)) ?: "";
}

static GVariant *calls_of(struct json_object *frames)
{
	GVariantBuilder calls;

	g_variant_builder_init(&calls, G_VARIANT_TYPE(CALLS_TYPE));
	for (size_t i = MIN(length_of(frames), MOST_CALLS); i--;) {
		struct json_object *frame = json_object_array_get_idx(frames, i);

		g_variant_builder_add(&calls, "(^ay^ayi)", text_in(frame, "name"),
				      text_in(frame, "filename"),
				      json_object_get_int(json_object_object_get(frame, "line")));
	}
	return g_variant_builder_end(&calls);
}

void python_threads(pid_t pid,
		    void (*see)(uint64_t pthread, bool is_oldest, GVariant *calls, void *data),
		    void *data)
{
	g_autofree char *number = g_strdup_printf("%d", pid);
	const char *words[] = {
		"py-spy", "dump", "--nonblocking", "--json", "--pid", number, NULL
	};
	g_autofree char *output = NULL;
	struct json_object *threads;

	if (!g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH, end_with_parent, NULL,
			  &output, NULL, NULL, NULL))
		return;
	threads = json_tokener_parse(output);
	for (size_t i = 0; i < length_of(threads); i++) {
		struct json_object *thread = json_object_array_get_idx(threads, i);

		see(json_object_get_uint64(json_object_object_get(thread, "thread_id")),
		    i + 1 == length_of(threads), calls_of(json_object_object_get(thread, "frames")),
		    data);
	}
	json_object_put(threads);
}
