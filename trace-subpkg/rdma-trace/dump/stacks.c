// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Makes events and frames of what the sampler found. */
#include <stdlib.h>

#include "catalogue/catalogue.h"
#include "dumped.h"
#include "stacks/frames.h"
#include "stacks/python.h"
#include "stacks/sampler.h"

struct sample {
	int32_t thread;
	uint32_t changed;
	GVariant *places;
};

struct sampled {
	/* Of struct module, and of struct sample. */
	GArray *modules, *samples;
	/* A thread's id to its Python calls. */
	GHashTable *python;
};

static void add_modules(GArray *modules, GVariant *list, pid_t pid)
{
	struct module module = { .pid = pid };
	GVariantIter all;

	g_variant_iter_init(&all, list);
	while (g_variant_iter_next(&all, "(ttt^&ay)", &module.fingerprint, &module.start,
				   &module.end, &module.path)) {
		module.path = g_intern_string(module.path);
		g_array_append_val(modules, module);
	}
}

static void read_samples(struct sampled *all, GBytes *results, pid_t pid)
{
	GVariant *result;

	for (size_t at = 0; (result = results_next(results, &at, SAMPLE_TYPE));
	     g_variant_unref(result)) {
		g_autoptr(GVariant) modules = NULL, places = NULL, python = NULL;
		struct sample sample;

		g_variant_get(result, "(iu***)", &sample.thread, &sample.changed, &modules, &places,
			      &python);
		add_modules(all->modules, modules, pid);
		if (g_variant_n_children(python)) {
			g_hash_table_insert(all->python, GINT_TO_POINTER(sample.thread),
					    g_steal_pointer(&python));
			continue;
		}
		sample.places = g_steal_pointer(&places);
		g_array_append_val(all->samples, sample);
	}
}

static const struct module *module_of(const struct sampled *all, GVariant *places, size_t index,
				      uint64_t *offset)
{
	static const struct module none = { .path = "" };
	uint32_t module;

	g_variant_get_child(places, index, "(ut)", &module, offset);
	return module < all->modules->len ? &g_array_index(all->modules, struct module, module) :
					    &none;
}

/* Python's calls take the place of the interpreter's innermost frame, and of all beyond it. */
static uint32_t frame_of(const struct sampled *all, const struct sample *sample)
{
	GVariant *python = g_hash_table_lookup(all->python, GINT_TO_POINTER(sample->thread));
	size_t count = g_variant_n_children(sample->places), native = python ? 0 : count;
	uint32_t frame = 0;
	uint64_t offset;

	while (native < count && !is_python(module_of(all, sample->places, native, &offset)))
		native++;
	for (size_t i = 0; native < count && i < g_variant_n_children(python); i++) {
		const char *function, *file;
		int line;

		g_variant_get_child(python, i, "(^&ay^&ayi)", &function, &file, &line);
		frame = frames_add_named(frame, function, "python", file, line);
	}
	while (native--) {
		const struct module *module = module_of(all, sample->places, native, &offset);

		frame = frames_add(frame, module, offset);
	}
	return frame;
}

static void clear_sample(void *sample)
{
	g_variant_unref(((struct sample *)sample)->places);
}

static int by_thread(const void *left, const void *right)
{
	const struct sample *a = left, *b = right;

	return (a->thread > b->thread) - (a->thread < b->thread);
}

static void add_events(const struct sampled *all, FILE *capture)
{
	struct rdma_core_dump_thread_stack e = {};

	/* The sort is stable. */
	g_array_sort(all->samples, by_thread);
	for (guint i = 0; i < all->samples->len; i++) {
		const struct sample *sample = &g_array_index(all->samples, struct sample, i);
		bool is_new = g_variant_n_children(sample->places);

		if (is_new && e.frame)
			capture_add(capture, EV_DUMP(thread_stack), &e);
		if (is_new)
			e = (typeof(e)){ sample->thread, frame_of(all, sample), 0,
					 sample->changed };
		e.samples++;
	}
	if (e.frame)
		capture_add(capture, EV_DUMP(thread_stack), &e);
}

GBytes *capture_with_stacks(GBytes *results, pid_t pid)
{
	size_t at = 0, size;
	g_autoptr(GVariant) first = results_next(results, &at, "ay");
	g_autoptr(GBytes) samples = first ? g_variant_get_data_as_bytes(first) : NULL;
	struct sampled all;
	FILE *capture;
	char *bytes;

	if (!samples)
		return g_bytes_new(NULL, 0);
	all = (struct sampled){ g_array_new(false, false, sizeof(struct module)),
				g_array_new(false, false, sizeof(struct sample)),
				g_hash_table_new_full(NULL, NULL, NULL,
						      (GDestroyNotify)g_variant_unref) };
	g_array_set_clear_func(all.samples, clear_sample);
	read_samples(&all, samples, pid);
	capture = open_memstream(&bytes, &size);
	add_events(&all, capture);
	fwrite((const char *)g_bytes_get_data(results, NULL) + at, g_bytes_get_size(results) - at,
	       1, capture);
	fclose(capture);
	g_array_unref(all.modules);
	g_array_unref(all.samples);
	g_hash_table_unref(all.python);
	return g_bytes_new_with_free_func(bytes, size, free, bytes);
}
