/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Included by the patched umad.c. */
#ifndef UMAD_TRACE_HOOKS_H
#define UMAD_TRACE_HOOKS_H

#include <infiniband/umad.h>

#include <libibverbs/trace_shim.h>

#ifndef UMAD_TRACED
#define UMAD_TRACED RDMA_TRACE_RENAME
#endif

#if TRACE_HAS_SITES
UMAD_TRACED(umad_open_port);
#ifndef WITHOUT_umad_open_smi_port
UMAD_TRACED(umad_open_smi_port);
#endif
UMAD_TRACED(umad_close_port);
UMAD_TRACED(umad_register);
UMAD_TRACED(umad_register2);
UMAD_TRACED(umad_register_oui);
UMAD_TRACED(umad_unregister);
UMAD_TRACED(umad_send);
UMAD_TRACED(umad_recv);
#endif

#endif
