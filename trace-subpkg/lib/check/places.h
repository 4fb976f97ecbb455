/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The places in the program from which requests are posted. */
#ifndef RDMA_TRACE_CHECK_PLACES_H
#define RDMA_TRACE_CHECK_PLACES_H

#include <stdint.h>

/* The number of the check_site event that has the caller's stack, or 0. */
uint32_t place_of_caller(void);
void places_forget(void);

#endif
