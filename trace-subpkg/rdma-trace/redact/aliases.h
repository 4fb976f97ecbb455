/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What stands in for each private value. Equal values get equal aliases, in all traces of a run. */
#ifndef RDMA_TRACE_REDACT_ALIASES_H
#define RDMA_TRACE_REDACT_ALIASES_H

#include "catalogue/catalogue.h"

/* Such as "host-2". It lasts as long as the program, as does the next one's. */
const char *alias_of(const char *kind, const char *text);
const char *alias_of_text(const struct field *field, const char *text);
/* A field's number, or an entry of its list. */
uint64_t alias_of_number(const struct field *field, uint64_t number);

#endif
