/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Writes events straight into a model, as a trace of two hosts would. */
#ifndef TESTS_MODEL_SCRIPT_H
#define TESTS_MODEL_SCRIPT_H

#include "ctf/notes.h"
#include "model/model.h"

/* End N has QP 17 + N, on host N % 2, and these ids. */
enum {
	CONTEXT_ID = 1,
	PD_ID,
	MR_ID,
	CQ_ID,
	SRQ_ID,
	QP_ID,
	CHANNEL_ID,
	IDS_PER_END = 8
};
#define ID(end, which) ((end)*IDS_PER_END + (which))

struct script {
	struct model *model;
	/* The vpid context of the next events; 0 for none. */
	int32_t pid;
	struct host hosts[2];
	struct source sources[2];
	struct notes *notes[2];
	/* The second host's clock is `skew` ahead. */
	int64_t now, skew;
	/* Of the ends that are opened next. */
	const char *provider;
	enum ibv_qp_type type;
	/* The second host uses another device, with an address of its own. */
	bool other_device;
	/* The CQs of the ends that are opened next have a completion channel. */
	bool has_channel;
};

struct field_value {
	const char *name;
	int64_t number;
	const char *text;
};

void script_begin(struct script *script);
/* EMIT(script, end, EV(post_send), N(wr_id, 1), T(dev, "rxe0")); one microsecond passes first. */
#define EMIT(script, end, id, ...) \
	script_emit(script, end, id, (struct field_value[]){ __VA_ARGS__, {} })
#define N(field, value)                   \
	{                                 \
#field, .number = (value) \
	}
#define T(field, value)                 \
	{                               \
#field, .text = (value) \
	}
/* The list ends with {}. */
void event_set(struct event *event, const struct field_value *settings);
void script_emit(struct script *script, int end, enum event_id id,
		 const struct field_value *settings);
/* Makes an end's objects, and connects its QP to that of end ^ 1. */
void script_open(struct script *script, int end, bool signals_all, bool shared);
/* The entry of an end in its host's notes. The first use makes both. */
struct noted_process *script_noted(struct script *script, int end);
void script_free_notes(struct script *script);

#endif
