# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(doctor.c libraries.c machine.c trial.c verdicts.c rdma-trace-doctor.1)
rdma_trace_add(assumptions.c cases.c children.c comparisons.c loopback.c outcome.c port.c runs.c
  self_test.c)
if (TRACE_HAS_LTTNG)
  rdma_trace_add(lttng.c)
  trace_add_internals(rdma-trace-core releases.c)
else()
  rdma_trace_add(no_lttng.c)
endif()
