// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Preloaded first, this has a linked program find each verb on libibverbs's handle, as NCCL does. */
#include <dlfcn.h>

#include <infiniband/verbs.h>

#undef ibv_reg_mr
#undef ibv_reg_mr_iova

struct ibv_mr_init_attr;

static void *find(const char *name)
{
	void *library = dlopen("libibverbs.so.1", RTLD_NOW);

	return dlvsym(library, name, "IBVERBS_1.1") ?: dlsym(library, name);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CALL_VERBS(result, name, parameters, arguments)        \
	result name parameters                                 \
	{                                                      \
		return ((typeof(name) *)find(#name))arguments; \
	}
/* NOLINTEND(bugprone-macro-parentheses) */
#define CALL_VERBS_1_1 CALL_VERBS
#define CALL_CM(...)
#define CALL_UMAD(...)
#define CALL_MLX5(...)
#define CALL_MLX4(...)
#define CALL_HNS(...)
#define CALL_EFA(...)
#define CALL_MLX5_1_2 CALL_MLX5
#define CALL(library, ...) CALL_##library(__VA_ARGS__)
#include <trace-subpkg/preload/calls.h>
