# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(doctor.c libraries.c machine.c trial.c verdicts.c rdma-trace-doctor.1)
