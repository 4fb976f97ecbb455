/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How the user names events and levels. */
#ifndef RDMA_TRACE_CATALOGUE_SELECT_H
#define RDMA_TRACE_CATALOGUE_SELECT_H

#include <glib.h>

#include "catalogue.h"

/* "warning", "info" or "debug". */
const char *level_name(int level);
/* -1 if it is none of them. */
int level_from_name(const char *name);

/*
 * LTTng's pattern for a provider, an event or PROVIDER:EVENT, where * is a
 * wildcard and "rdma_core_" and "ibv_" may be left out. If it matches no event,
 * says so and returns NULL.
 */
char *event_pattern(const char *word);
bool pattern_matches(const char *pattern, const struct event_type *type);
/* patterns holds strings. */
bool any_pattern_matches(const GPtrArray *patterns, const struct event_type *type);
/* Among the events that a program can fire, of this level and the more severe ones. */
bool pattern_matches_recordable(const char *pattern, int level);

#endif
