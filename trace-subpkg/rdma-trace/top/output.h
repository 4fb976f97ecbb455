/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The forms of `top`. */
#ifndef RDMA_TRACE_TOP_OUTPUT_H
#define RDMA_TRACE_TOP_OUTPUT_H

#include <json.h>

#include "sampler.h"
#include "table.h"

struct layout {
	enum view view;
	struct order order;
};

struct json_object *sample_as_json(const struct sample *sample, struct order order);
/* Free with g_free(). */
char *sample_for_prometheus(const struct sample *sample);
/* Runs until the user quits, or a signal comes. */
bool show_on_screen(struct sampler *sampler, struct layout layout, GError **error);

/* Replaces the file in one step, with the sample for Prometheus. */
bool textfile_write(const char *path, const struct sample *sample, GError **error);
/* Does so after each interval until a signal comes, and then removes the file. */
bool textfile_keep_fresh(const char *path, struct sampler *sampler, GError **error);

#endif
