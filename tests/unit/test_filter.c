// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Our reading of random seccomp filters against the kernel's running of them. */
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "target/filter.h"
#include "unit.h"

#define PROGRAMS 300
#define PRELUDE 5
#define LENGTH 20
#define SMALL 4
#define SCRATCH 2

#define ARGUMENT(i) \
	(offsetof(struct seccomp_data, args[i]) + (G_BYTE_ORDER == G_BIG_ENDIAN ? 4 : 0))

static unsigned int seed = 1;

static uint32_t below(uint32_t limit)
{
	return rand_r(&seed) % limit;
}

static struct sock_filter random_instruction(uint32_t left)
{
	static const uint16_t sums[] = { BPF_AND, BPF_OR, BPF_ADD, BPF_SUB };
	static const uint16_t tests[] = { BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET };
	uint16_t source = below(2) ? BPF_X : BPF_K;
	const struct sock_filter choices[] = {
		BPF_STMT(BPF_LD | BPF_ABS, ARGUMENT(0) + below(2) * sizeof(uint64_t)),
		BPF_STMT((below(2) ? BPF_LD : BPF_LDX) | BPF_IMM, below(SMALL)),
		BPF_STMT((below(2) ? BPF_LD : BPF_LDX) | BPF_MEM, below(SCRATCH)),
		BPF_STMT(below(2) ? BPF_ST : BPF_STX, below(SCRATCH)),
		BPF_STMT(BPF_MISC | (below(2) ? BPF_TAX : BPF_TXA), 0),
		BPF_STMT(BPF_ALU | sums[below(4)] | source, below(SMALL)),
		BPF_STMT(BPF_JMP | BPF_JA, below(left)),
		BPF_JUMP(BPF_JMP | tests[below(4)] | source, below(SMALL), below(left),
			 below(left)),
	};

	return choices[left == 2 ? G_N_ELEMENTS(choices) - 1 : below(G_N_ELEMENTS(choices))];
}

/* It judges getppid() alone. */
static void make_program(struct sock_filter *program)
{
	const struct sock_filter prelude[PRELUDE] = {
		BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_STMT(BPF_ST, 0),
		BPF_STMT(BPF_STX, 1),
		BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_getppid, 0, LENGTH - PRELUDE),
		BPF_STMT(BPF_LD | BPF_ABS, ARGUMENT(0)),
	};

	memcpy(program, prelude, sizeof(prelude));
	for (uint32_t i = PRELUDE; i < LENGTH - 2; i++)
		program[i] = random_instruction(LENGTH - 1 - i);
	program[LENGTH - 2] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS);
	program[LENGTH - 1] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
}

static bool kernel_spares(struct sock_filter *program, long first, long second)
{
	pid_t child = fork();
	int status;

	if (!child) {
		prctl(PR_SET_DUMPABLE, 0);
		if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
		    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
			  &(struct sock_fprog){ LENGTH, program }))
			_exit(1);
		syscall(SYS_getppid, first, second);
		_exit(0);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_false(WIFEXITED(status) && WEXITSTATUS(status));
	return WIFEXITED(status);
}

static bool we_spare(const struct sock_filter *program, long first, long second)
{
	struct attachment_call call = { "getppid", SYS_getppid, false, 2, { first, second } };

	return filter_spares(program, LENGTH, 0, &call);
}

static void agrees_with_the_kernel(void **state)
{
	int spared = 0, spared_unknown = 0;

	for (int i = 0; i < PROGRAMS; i++) {
		long first = below(SMALL), second = below(SMALL);
		struct sock_filter program[LENGTH];
		bool truth;

		make_program(program);
		truth = kernel_spares(program, first, second);
		assert_int_equal(we_spare(program, first, second), truth);
		assert_true(truth || !we_spare(program, first, ANY));
		assert_true(truth || !we_spare(program, ANY, ANY));
		spared += truth;
		spared_unknown += we_spare(program, first, ANY);
	}
	assert_in_range(spared, PROGRAMS / 8, PROGRAMS - PROGRAMS / 8);
	assert_true(spared_unknown > spared / 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(agrees_with_the_kernel) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
