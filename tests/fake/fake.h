/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Memory-backed efa, hns and mlx5 devices: efa_0, hns_0 and mlx5_0.
 *
 * A program that links or preloads libfake-rdma sees these three and no real
 * device. libibverbs and the providers run unchanged; only the kernel under
 * ibv_cmd_* and the adapter are ours. The adapter has no thread and moves no
 * payload: it acts when one of the functions below is called. The caller keeps
 * a CQ from overflowing, and from being filled by two threads at once.
 */
#ifndef FAKE_H
#define FAKE_H

#include <infiniband/verbs.h>

/*
 * Execute every posted send request and return the number of completions
 * written. With a failing status, the first request fails and the rest are
 * flushed. On efa, vendor_err is the device's own status and decides the
 * completion's; if it is 0, the code for status is used.
 */
int fake_execute(struct ibv_qp *qp, enum ibv_wc_status status, uint8_t vendor_err);

/*
 * Complete the oldest posted receive request with the status, vendor_err,
 * byte_len, src_qp, slid and immediate data of wc. Returns 0, or ENOBUFS if
 * none is posted. Only mlx5 takes one from an SRQ.
 */
int fake_receive(struct ibv_qp *qp, const struct ibv_wc *wc);

/* Have the kernel refuse the next command with this error number. */
void fake_refuse_next(int error);

#endif
