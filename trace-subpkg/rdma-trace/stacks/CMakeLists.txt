# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
rdma_trace_add(frame_pointer.c frames.c module.c names.c python.c sampler.c unwind.c)
