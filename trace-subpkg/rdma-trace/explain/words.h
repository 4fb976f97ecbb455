/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Makes sentences from the facts of a finding. Free each with g_free(). */
#ifndef RDMA_TRACE_WORDS_H
#define RDMA_TRACE_WORDS_H

#include "inquiry.h"

char *summary_of(const struct inquiry *q, const struct finding *finding);
/* NULL if the finding has no fix, or no symptom. */
char *fix_of(const struct inquiry *q, const struct finding *finding);
char *symptom_of(const struct finding *finding);
/* An array of strings, without repeats. */
GPtrArray *notes_in_words(const struct inquiry *q);
/* "ranks 0-2, 7, process 812" */
char *processes_in_words(const struct inquiry *q, const GPtrArray *processes);

#endif
