/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Some functions hang on each object, and differ from one object to the next.
 * To find the real one without a look-up, an idle wrapper comes in many copies,
 * each with a pointer of its own. A process uses only a few of them.
 */
#ifndef RDMA_TRACE_THUNKS_H
#define RDMA_TRACE_THUNKS_H

#define THUNKS 24

/* clang-format off */
#define FOR_EACH_THUNK(X) \
	X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) \
	X(12) X(13) X(14) X(15) X(16) X(17) X(18) X(19) X(20) X(21) X(22) X(23)
/* clang-format on */

typedef void (*any_function)(void);

/* Returns the thunk that stands for real, or real itself if none is left. */
any_function thunk_for(any_function reals[THUNKS], const any_function thunks[THUNKS],
		       any_function real);

#define PUT_THUNK(place, reals, thunks) \
	((place) = (typeof(place))thunk_for(reals, thunks, (any_function)(place)))

#endif
