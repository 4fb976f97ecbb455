/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A program clears a ring, or ends, right after it has polled an error, so no sampler can be sure
 * to see it. While recording, the library itself searches the CQs at those moments.
 */
#ifndef RDMA_TRACE_DIRECT_ERRORS_H
#define RDMA_TRACE_DIRECT_ERRORS_H

#include <infiniband/verbs.h>

struct qp;

/* Before a QP is destroyed, and after it was modified. Both take NULL, and keep errno. */
void direct_check_qp(const struct qp *qp);
void direct_note_change(const struct qp *qp, const struct ibv_qp_attr *attr, int mask);

#endif
