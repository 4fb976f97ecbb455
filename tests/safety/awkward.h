/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the scenarios of `awkward` share. */
#ifndef TESTS_AWKWARD_H
#define TESTS_AWKWARD_H

#include <pthread.h>
#include <sys/types.h>

#include "tests/fake/endpoint.h"
#include "tests/programs/common/rc.h"

struct scenario {
	const char *name;
	void (*play)(void);
};

/* Each ends with an empty entry. */
extern const struct scenario fork_scenarios[], process_scenarios[], fault_scenarios[];
/* The number after the scenario's name. */
extern int argument;

/* The main thread's, and NULL until open_main(). */
extern struct endpoint main_endpoint;

struct ibv_context *open_mlx5(void);
void open_main(void);
/* Two sends, one by each interface, and their completions, checked. */
void exchange(struct endpoint *ep, uint64_t wr_id);
/* The exchange that the tests look for in a trace. */
void mark(void);

/* Threads that exchange on endpoints of their own until they are stopped. */
void start_posters(void);
void await_posters(void);
void stop_posters(void);

pthread_t start_thread(void *(*function)(void *), void *data);
/* Runs function in a child, which then exits. Returns the status from waitpid(). */
int in_child(void (*function)(void));
/* Runs $MEANWHILE, through which a test acts at this moment. */
void meanwhile(void);

#endif
