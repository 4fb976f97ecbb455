/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a check returns: facts, and the patterns from which words.c makes sentences of them. */
#ifndef RDMA_TRACE_FINDING_H
#define RDMA_TRACE_FINDING_H

#include "model/frames.h"

enum cause {
#define CAUSE(constant, ...) constant,
#include "causes.h"
#undef CAUSE
	NO_CAUSE
};

extern const char *const cause_names[NO_CAUSE];

/* Hosts share no clock, so the root cause is put first by its rank, and only then by time. */
enum rank {
	RANK_FAULT,
	/* It is left out if its process has a fault, which would explain it. */
	RANK_FAILED_CALL,
	/* Often only the effect of another fault. */
	RANK_EFFECT,
	RANK_UNKNOWN,
	RANK_TEARDOWN,
	/* Advice and notes leave the exit status at 0. */
	RANK_ADVICE,
	RANK_NOTE,
	/* Programs probe with this call: a fault if the process gave up, and otherwise a note. */
	RANK_IF_FATAL,
};

enum fact_kind {
	FACT_NONE,
	FACT_INT,
	FACT_HEX,
	FACT_COUNT,
	FACT_DURATION,
	FACT_TIME,
	FACT_STR,
	FACT_PHRASE,
	FACT_ENUM,
	FACT_STATE,
	FACT_BITS,
	/* From here on, each points to something in the model. */
	FACT_PROCESS,
	FACT_CIRCLE,
	FACT_QP,
	FACT_OBJECT,
	FACT_REQUEST,
	FACT_FAILURE,
	FACT_STACK,
};

struct fact {
	enum fact_kind kind;
	int64_t number;
	union {
		const char *text;
		const struct field *field;
		const struct label *labels;
		const struct process *process;
		const GPtrArray *processes;
		const struct connection *connection;
		const struct object *object;
		const struct event *event;
		const struct frame *frame;
	};
};

/* clang-format off */
/* -5, 0x3a1, "2 bytes" and "1.5 ms". An unsigned COUNT needs no noun. */
#define INT(value)		((struct fact){ FACT_INT, (value) })
#define HEX(value)		((struct fact){ FACT_HEX, (value) })
#define COUNT(value, noun)	((struct fact){ FACT_COUNT, (value), .text = (noun) })
#define BYTES(value)		COUNT(value, "byte")
#define DURATION(ns)		((struct fact){ FACT_DURATION, (ns) })
/* "09:41:07.250 UTC" */
#define TIME(ns)		((struct fact){ FACT_TIME, (ns) })
/* Text as it stands, such as a name from the trace; and a piece of pattern, which is our own. */
#define STR(value)		((struct fact){ FACT_STR, .text = (value) })
#define PHRASE(pattern)		((struct fact){ FACT_PHRASE, .text = (pattern) })
/* The label of a field's value; a QP's state; the labels of a mask's bits, from a list that ends with {}. */
#define ENUM(event, name)	((struct fact){ FACT_ENUM, NUMBER(event, name), .field = field_in(event, NUMBER_FIELD(name)) })
#define STATE(value)		((struct fact){ FACT_STATE, (value) })
#define BITS(mask, list)	((struct fact){ FACT_BITS, (mask), .labels = (list) })
/* "process 812", and "QP 17", with its process if that is not the culprit's. */
#define PROCESS(value)		((struct fact){ FACT_PROCESS, .process = (value) })
#define QP(value)		((struct fact){ FACT_QP, .connection = (value) })
#define OBJECT(value)		((struct fact){ FACT_OBJECT, .object = (value) })
/* "rank 0 -> rank 1 -> rank 0" */
#define CIRCLE(value)		((struct fact){ FACT_CIRCLE, .processes = (value) })
/* "QP 17's write, wr_id 9," */
#define REQUEST(of, request)	((struct fact){ FACT_REQUEST, (of)->qp->number, .event = (request)->post })
/* "ibv_reg_mr failed with ENOMEM (Cannot allocate memory)", or the like for a completion. */
#define FAILURE(value)		((struct fact){ FACT_FAILURE, .event = (value) })
/* "pause < main (app.c:14)" */
#define STACK(value)		((struct fact){ FACT_STACK, .frame = (value) })
/* clang-format on */

struct loss {
	const struct connection *sender;
	enum {
		LOST_EITHER_WAY,
		LOST_ON_THE_WAY,
		/* The requests arrive, and the answers do not. */
		LOST_ON_THE_WAY_BACK
	} way;
};

#define MAX_FACTS 10
#define MAX_VARIANTS 8

struct finding {
	/* The event at fault. There is one finding for each. NULL only if nothing was recorded. */
	const struct event *culprit;
	GPtrArray *evidence;
	struct fact facts[MAX_FACTS];
	/*
	 * Patterns. {2} stands for facts[2]. A part in [brackets] is left out if a fact in it
	 * is NULL, empty or RDMA_ABSENT. The summary starts in lower case and has no full stop.
	 */
	const char *summary, *fix;
	/* Patterns that follow the summary and precede the fix, or NULL. */
	const char *more, *first_fix;
	/* A last sentence, on what the program did next; or NULL. */
	const char *ending;
	/* The finding is left out if this process has an earlier fault, which would explain it. */
	const struct process *follows;
	/* It may be only an effect of another fault. `explains` is a finding that is its effect. */
	bool is_effect;
	struct finding *explains;
	/* The program got over it, so it is only a note. */
	bool overcome;
	/* It names a place in the network, so it is no repeat of one about another place. */
	bool is_located;
	/* If its packets are lost, and the place is still to be found: see locate.h. */
	struct loss loss;
	/* It accounts for its events, but is not shown. */
	bool is_silent;
	/* The same for findings of one mistake: the check, and which of its variants this is. */
	unsigned int kind;
	/* Arrays of processes, or NULL: those that fail or wait because of it; a circle of waits. */
	GPtrArray *affected, *circle;
	/* The line to blame, where that is not the culprit's or its process's: see stack_to_blame(). */
	const struct frame *stack;
	/* The one rank that it is about, if that left no trace; from 1. */
	int32_t absent_rank;

	/* judge() fills in the rest. */
	bool filed;
	enum cause cause;
	enum rank rank;
	const char *host;
	struct process *process;
	/* What the program saw: a failure, or the post of a request that never completed. */
	const struct event *symptom;
	/* If the same mistake is made again, the first finding lists the other processes. */
	GPtrArray *alike;
	/* How often it was made again, by any of them. */
	uint64_t repeats;
	bool is_repeat;
};

/* found(culprit, "summary", "Fix.", facts...). A note has no fix; a silent one has no summary. */
#define found(...) found_variant(0, __VA_ARGS__)
/* A check that tells several mistakes apart gives each a number below MAX_VARIANTS. */
#define found_variant(variant, culprit, summary, fix, ...) \
	finding_new(variant, culprit, summary, fix, (struct fact[MAX_FACTS]){ __VA_ARGS__ })
struct finding *finding_new(unsigned int variant, const struct event *culprit, const char *summary,
			    const char *fix, const struct fact facts[MAX_FACTS]);
void finding_free(void *finding);
void finding_add_affected(struct finding *finding, struct process *process);
void finding_add_alike(struct finding *finding, struct process *process);
/* Whether it says what holds a job up. Notes and odd settings do not. */
bool finding_blames(const struct finding *finding);

/* Adds evidence, and returns the finding. An event that is NULL, or there already, is passed over. */
#define cite(finding, ...)                                            \
	cite_events(finding, (const struct event *[]){ __VA_ARGS__ }, \
		    G_N_ELEMENTS(((const struct event *[]){ __VA_ARGS__ })))
struct finding *cite_events(struct finding *finding, const struct event **events, size_t count);

#endif
