/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the wrappers that post chains of requests share. */
#ifndef RDMA_TRACE_POST_H
#define RDMA_TRACE_POST_H

#include "batch.h"

/*
 * Returns how many of a chain's requests were accepted, and sets index to the
 * place of the one that was refused, if the provider named one of them.
 */
static inline uint32_t accepted(const struct batch *batch, int ret, const void *bad, int *index)
{
	uint32_t i;

	*index = RDMA_ABSENT;
	if (!ret)
		return batch->count;
	for (i = 0; i < batch->count; i++) {
		if (batch->requests[i].wr == bad) {
			*index = (int)i;
			return i;
		}
	}
	return batch->incomplete ? batch->count : 0;
}

/*
 * Makes the call with a bad_wr of our own, to see whether the provider writes
 * it. Only then is the host's written. bad gets the request named, or NULL.
 */
#define POST(real, queue, wr, bad_wr, bad)                              \
	({                                                              \
		typeof(wr) unwritten_ = (void *)&unwritten_;            \
		typeof(wr) ours_ = unwritten_;                          \
		int ret_ = (real)(queue, wr, (bad_wr) ? &ours_ : NULL); \
                                                                        \
		*(bad) = NULL;                                          \
		if ((bad_wr) && ours_ != unwritten_)                    \
			*(bad_wr) = *(bad) = ours_;                     \
		ret_;                                                   \
	})

static inline bool has_one_entry(const void *next, const struct ibv_sge *sges, int num_sge)
{
	return likely(!next && sges && num_sge == 1);
}

#endif
