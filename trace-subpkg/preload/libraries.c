// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Finds the libraries behind the preload, wherever they were loaded. We adopt the first
 * copy of each that is called. Any other copy gets its callers' calls untouched.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <libibverbs/trace_complain.h>
#include <libibverbs/trace_shim.h>
#include <trace-subpkg/abi/note.h>

#include "preload.h"

enum library_id {
	VERBS,
	VERBS_1_1 = VERBS,
	CM,
	UMAD,
	MLX5,
	MLX5_1_2 = MLX5,
	MLX4,
	HNS,
	EFA
};

static struct library {
	const char *soname;
	/* The adopted copy, which is never unloaded. */
	void *handle;
} libraries[] = {
	[VERBS] = { .soname = "libibverbs.so.1" }, [CM] = { .soname = "librdmacm.so.1" },
	[UMAD] = { .soname = "libibumad.so.3" },   [MLX5] = { .soname = "libmlx5.so.1" },
	[MLX4] = { .soname = "libmlx4.so.1" },	   [HNS] = { .soname = "libhns.so.1" },
	[EFA] = { .soname = "libefa.so.1" },
};

static const struct call {
	const char *name;
	enum library_id library;
	any_function traced;
} calls[] = {
#define CALL(library, result, name, parameters, arguments) \
	{ #name, library, (any_function)name##_traced },
#include "calls.h"
};

struct helpers helpers;
any_function real_calls[CALL_COUNT];
/* For the adopted copies: our wrapper, or the function itself. */
static any_function targets[CALL_COUNT];
static bool has_second_copy;

int call_named(const char *name)
{
	for (int call = 0; name && call < CALL_COUNT; call++)
		for (size_t i = 0; calls[call].name[i] == name[i]; i++)
			if (!name[i])
				return call;
	return -1;
}

/* The loaded object that holds an address, with a reference of its own. */
static void *open_holder(const void *address)
{
	Dl_info holder;

	return dladdr(address, &holder) ? dlopen(holder.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static bool is_ours(const void *address)
{
	Dl_info ours, theirs;

	return dladdr(calls, &ours) && dladdr(address, &theirs) &&
	       ours.dli_fbase == theirs.dli_fbase;
}

/* Takes over the reference. */
static void *find_in(void *handle, const char *name)
{
	void *found = handle ? real_dlsym(handle, name) : NULL;

	if (handle)
		dlclose(handle);
	return found && !is_ours(found) ? found : NULL;
}

/* As the dynamic linker would without us: everyone's libraries, and then the caller's own. */
static void *find_for(const char *name, const void *caller)
{
	return real_dlsym(RTLD_NEXT, name) ?: find_in(open_holder(caller), name);
}

struct shim_search {
	const char *path;
	bool found;
};

static int search_shim(struct dl_phdr_info *object, size_t size, void *data)
{
	struct shim_search *search = data;

	search->found = !strcmp(object->dlpi_name, search->path) && shim_in(object);
	return search->found;
}

static bool has_trace_library_beside(const char *path)
{
	const char *slash = strrchr(path, '/');
	char *beside;
	bool found;

	if (!slash || asprintf(&beside, "%.*s/" RDMA_TRACE_SONAME, (int)(slash - path), path) < 0)
		return false;
	found = !access(beside, F_OK);
	free(beside);
	return found;
}

/* Returns whether it has all that the wrappers need. */
static bool find_helpers(enum library_id id, void *handle, const char *path)
{
	if (id == UMAD) {
		helpers.get_mad = real_dlsym(handle, "umad_get_mad");
		helpers.get_mad_addr = real_dlsym(handle, "umad_get_mad_addr");
		helpers.status = real_dlsym(handle, "umad_status");
		return helpers.get_mad && helpers.get_mad_addr && helpers.status;
	}
	if (id != VERBS)
		return true;
	helpers.query_gid = real_dlsym(handle, "_ibv_query_gid_ex");
	helpers.qp_to_qp_ex = real_dlsym(handle, "ibv_qp_to_qp_ex");
	/* The libibverbs of MLNX_OFED 4, for one, lays its contexts out otherwise. */
	if (!helpers.query_gid || !helpers.qp_to_qp_ex)
		rdma_trace_complain("not tracing: %s is older than rdma-core 32", path);
	return helpers.query_gid && helpers.qp_to_qp_ex;
}

static bool needs_wrappers(enum library_id id, void *handle, const void *function)
{
	struct shim_search search = {};
	Dl_info library;

	dladdr(function, &library);
	search.path = library.dli_fname;
	dl_iterate_phdr(search_shim, &search);
	if (!search.found)
		return find_helpers(id, handle, search.path);
	/* An image may have our base libraries and no subpackage. Then load ours, which binds every shim. */
	if (!has_trace_library_beside(search.path))
		rdma_trace_start(true);
	return false;
}

/* Threads that race for one copy store the same values. Returns whether it is the adopted one. */
static bool adopt(enum call_id first, void *function)
{
	enum library_id id = calls[first].library;
	void *handle, *adopted = NULL;
	bool wraps;

	if (__atomic_load_n(&targets[first], __ATOMIC_ACQUIRE))
		return function == (void *)real_calls[first];
	handle = open_holder(function);
	if (!handle)
		return false;
	if (!__atomic_compare_exchange_n(&libraries[id].handle, &adopted, handle, false,
					 __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
		dlclose(handle);
		if (adopted != handle)
			return false;
	}
	wraps = needs_wrappers(id, handle, function);
	for (enum call_id call = 0; call < CALL_COUNT; call++)
		if (calls[call].library == id)
			__atomic_store_n(&real_calls[call],
					 (any_function)real_dlsym(handle, calls[call].name),
					 __ATOMIC_RELAXED);
	for (enum call_id call = 0; call < CALL_COUNT; call++)
		if (calls[call].library == id && real_calls[call])
			__atomic_store_n(&targets[call],
					 wraps ? calls[call].traced : real_calls[call],
					 __ATOMIC_RELEASE);
	return true;
}

static any_function choose(enum call_id call, void *function)
{
	int saved_errno = errno;
	bool adopted = function && adopt(call, function);

	if (function && !adopted)
		__atomic_store_n(&has_second_copy, true, __ATOMIC_RELAXED);
	/* Clears the error left by looking up functions that an older library lacks. */
	dlerror();
	errno = saved_errno;
	return adopted ? targets[call] : (any_function)function;
}

/* Every use of a library begins with one of these, so only they look for a second copy of it. */
static bool is_a_first_call(enum call_id call)
{
	return call == CALL_ibv_open_device || call == CALL_ibv_import_device ||
	       call == CALL_mlx5dv_open_device || call == CALL_rdma_create_event_channel ||
	       call == CALL_rdma_create_id || call == CALL_umad_open_port ||
	       call == CALL_umad_open_smi_port;
}

any_function target_for(enum call_id call, const void *caller)
{
	any_function target = __atomic_load_n(&targets[call], __ATOMIC_ACQUIRE);
	const char *name = calls[call].name;
	int saved_errno;
	void *found;

	if (target && !is_a_first_call(call) &&
	    !__atomic_load_n(&has_second_copy, __ATOMIC_RELAXED))
		return target;
	saved_errno = errno;
	found = find_for(name, caller);
	/* After a tail call, or a call by pointer, the caller is not the one that links to it. */
	if (!found)
		found = target ? (void *)real_calls[call] :
				 find_in(dlopen(libraries[calls[call].library].soname,
						RTLD_LAZY | RTLD_NOLOAD),
					 name);
	errno = saved_errno;
	return choose(call, found);
}

void *substitute(enum call_id call, void *found, const void *caller)
{
	if (found && is_ours(found)) {
		found = find_for(calls[call].name, caller);
		/* Once more, so that dlerror() has its reason. */
		if (!found)
			return real_dlsym(RTLD_NEXT, calls[call].name);
	}
	/* An old version of a function takes other structures, and itself calls the new one. */
	if (!found || find_in(open_holder(found), calls[call].name) != found)
		return found;
	return (void *)choose(call, found);
}
