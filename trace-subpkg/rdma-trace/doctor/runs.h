/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One case, run alone, under record or beside dump; and all that came of it. */
#ifndef RDMA_TRACE_DOCTOR_RUNS_H
#define RDMA_TRACE_DOCTOR_RUNS_H

#include "cases.h"
#include "catalogue/fields.h"
#include "ctf/read/totals.h"
#include "outcome.h"

struct run_settings {
	const char *libibverbs, *device;
	/* "RC" or "SRD". With "" the child tries both, which a trace would show as a failure. */
	const char *transport;
	/* Each run makes a folder in it. */
	const char *folder;
};

struct run {
	const struct test_case *test_case;
	/* Its result and obstacle cover the tool's part too. */
	struct outcome outcome;
	/* Those of all findings and advice, with commas; "" for none. */
	char *causes;
	GPtrArray *events;
	struct trace_totals totals;
};

enum run_way {
	RUN_ALONE,
	RUN_RECORDED,
	RUN_DUMPED
};

void run_make(struct run *run, const struct run_settings *settings, enum case_id id,
	      enum run_way way);
/* Marks it as impossible, with no try. */
void run_skip(struct run *run, enum case_id id, const char *why);
void run_clear(struct run *run);

/* The first event of that kind, or NULL. With a field, that must have the value. */
const struct event *run_event(const struct run *run, enum event_id id,
			      const struct field_name *field, int64_t value);
unsigned int run_count(const struct run *run, enum event_id id);
/* As in "IBV_WC_LOC_PROT_ERR, vendor_err 0x52". Free with g_free(). */
char *run_failure(const struct run *run);

static inline bool run_is_done(const struct run *run)
{
	return run->outcome.result == OUTCOME_DONE;
}

#endif
