/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The like threads of a dump, the odd ones first; and stacks in JSON. */
#ifndef RDMA_TRACE_EXPLAIN_STACK_GROUPS_H
#define RDMA_TRACE_EXPLAIN_STACK_GROUPS_H

#include <json.h>

#include "inquiry.h"

void print_stack_groups(struct inquiry *q, unsigned int most);
struct json_object *stack_groups_json(struct inquiry *q);
/* The frames from this one outwards, which may be NULL. */
struct json_object *stack_json(const struct frame *frame);

#endif
