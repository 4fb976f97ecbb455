/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Requests and completions fill a trace, and most of their numbers are small or absent. So
 * each has further event classes with its name and fields, but narrower integers. An event
 * is written in the first that holds its values, or else in full.
 */
#ifndef RDMA_TRACE_CTF_WRITE_SHORT_FORMS_H
#define RDMA_TRACE_CTF_WRITE_SHORT_FORMS_H

#include "catalogue/payload.h"

/* short_form_write() may store this much past the end of what it writes. */
#define SHORT_FORM_SLACK sizeof(uint64_t)

struct short_field {
	/* The catalogue's, with the size and sign that it has here. A list's count takes a byte. */
	struct field field;
	uint8_t full_size;
	/* A value fits if these bits of it are as wanted. */
	uint64_t bits, wanted;
};

struct short_form {
	/* Of its event class. These follow the catalogue's. */
	uint16_t id;
	const struct short_form *next;
	/* Ends with {}. */
	struct short_field fields[];
};

/* The event's first, or NULL. */
const struct short_form *short_form_of(enum event_id id);

/* Writes a valid payload, and sets id to the class. Returns its size, at most the event's. */
size_t short_form_write(char *to, const struct drained *event, uint16_t *id);

#endif
