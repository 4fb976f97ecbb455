/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The forms of `top`. */
#ifndef RDMA_TRACE_TOP_OUTPUT_H
#define RDMA_TRACE_TOP_OUTPUT_H

#include <json.h>

#include "table.h"

struct top_options {
	double interval;
	pid_t pid;
	enum view view;
	struct order order;
};

struct json_object *sample_as_json(const struct sample *sample, struct order order);
/* Free with g_free(). */
char *sample_for_prometheus(const struct sample *sample);
/* Runs until the user quits. */
bool show_on_screen(struct top_options *options, GError **error);

#endif
