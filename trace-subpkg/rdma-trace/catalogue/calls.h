/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the well-known functions and libraries in a stack mean. */
#ifndef RDMA_TRACE_CATALOGUE_CALLS_H
#define RDMA_TRACE_CATALOGUE_CALLS_H

enum call_kind {
	CALL_UNKNOWN,
	/* It blocks until other ranks act. The same call at those would be enough, or would not. */
	CALL_MEETS,
	CALL_AWAITS,
	/* It looks for a peer's message, or yields, and may be one turn of a loop that waits. */
	CALL_POLLS,
	/* It is work, even inside one of those. */
	CALL_COPIES,
	CALL_IO,
	CALL_LOCKS,
	/* It waits for a time; or for another thread or a descriptor. */
	CALL_SLEEPS,
	CALL_RESTS,
	/* The loop of a library's own thread. */
	CALL_HELPS,
	/* What a stack begins with, before the program's first function; and main(). */
	CALL_STARTS,
	CALL_MAIN,
};

enum library_kind {
	LIBRARY_UNKNOWN,
	LIBRARY_C,
	LIBRARY_RUNTIME,
	LIBRARY_MESSAGING,
	LIBRARY_GPU,
};

enum call_kind call_kind_of(const char *function);
/* module is a file's name without its folder. */
enum library_kind library_kind_of(const char *module);

#endif
