// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Loads librdma-core-trace.so.1, if it is there. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include <trace-subpkg/abi/ring.h>

#include "trace_beside.h"
#include "trace_complain.h"
#include "trace_mode.h"
#include "trace_shim.h"

/* Where the trace library is, from the file that this is compiled into. */
#ifndef RDMA_TRACE_FOLDER
#define RDMA_TRACE_FOLDER ""
#endif

#define DLOPEN_NOTE                                                       \
	"[{\"soname\":[\"" RDMA_TRACE_SONAME "\"],\"feature\":\"trace\"," \
	"\"description\":\"Trace RDMA calls\",\"priority\":\"suggested\"}]"

/* Tells packaging tools of the optional library, in systemd's format. */
static const struct {
	uint32_t name_size, text_size, type;
	char name[4];
	char text[(sizeof(DLOPEN_NOTE) + 3) & ~3];
} dlopen_note __attribute__((used, section(".note.dlopen"), aligned(4))) = { 4, sizeof(DLOPEN_NOTE),
									     0x407c0c0a, "FDO",
									     DLOPEN_NOTE };

static const struct rdma_trace_api untraced;
static const struct rdma_trace_api *loaded_api;
static unsigned int loaded_mode;

/* Of several threads that fail together, only one says so. */
static bool first_to_complain(void)
{
	static int complained;

	return !__atomic_exchange_n(&complained, 1, __ATOMIC_RELAXED);
}

static void *open_library(unsigned int mode, bool loud)
{
	char *path = rdma_trace_path_beside(RDMA_TRACE_FOLDER RDMA_TRACE_SONAME);
	bool beside = path && (path[0] != '/' || !access(path, F_OK));
	void *library = NULL;
	const char *why;

	/* Only those who asked for tracing pay for a search. */
	if (!beside && mode == RDMA_TRACE_AUTO && !getenv(RING_VARIABLE))
		goto out;

	library = dlopen(beside ? path : RDMA_TRACE_SONAME, RTLD_NOW);
	if (library)
		goto out;
	why = dlerror();
	if (loud && first_to_complain())
		rdma_trace_complain("not tracing: %s. Install the rdma-core-trace package.", why);
out:
	free(path);
	return library;
}

static const struct rdma_trace_api *load(unsigned int mode, bool loud)
{
	typeof(rdma_core_trace_handshake) *handshake;
	const struct rdma_trace_api *api = NULL;
	void *library = open_library(mode, loud);

	if (!library)
		return &untraced;

	handshake = dlsym(library, RDMA_TRACE_HANDSHAKE);
	if (handshake)
		api = handshake(RDMA_TRACE_ABI, &rdma_trace_shim);
	if (api && api->abi == RDMA_TRACE_ABI)
		return api;

	dlclose(library);
	dlerror();
	if (loud && first_to_complain())
		rdma_trace_complain(
			"not tracing: %s is %s. Install the rdma-core-trace built with rdma-core %s.",
			RDMA_TRACE_SONAME,
			handshake ? "from an incompatible build" : "not a trace library",
			RDMA_TRACE_UPSTREAM);
	return &untraced;
}

static unsigned int read_mode(bool quiet)
{
	const char *text = getenv("RDMA_CORE_TRACE");
	int mode;

	if (getauxval(AT_SECURE))
		return RDMA_TRACE_OFF;

	mode = rdma_trace_parse_mode(text ?: "", RDMA_TRACE_DEFAULT_MODE);
	if (mode >= 0)
		return mode;
	if (!quiet && first_to_complain())
		rdma_trace_complain(
			"not tracing: RDMA_CORE_TRACE=%.80s is not valid. Use auto, off, or any of lttng, usdt and counters with commas.",
			text);
	return RDMA_TRACE_OFF;
}

/*
 * There is no lock: a constructor that opens a device holds the dynamic
 * linker's, and would deadlock against ours. Threads that race get the same
 * library from dlopen() and store the same values.
 */
void rdma_trace_start(bool quiet)
{
	const struct rdma_trace_api *api = __atomic_load_n(&loaded_api, __ATOMIC_ACQUIRE);
	int saved_errno = errno;
	int cancel_state;

	if (api == &untraced)
		return;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	if (!api) {
		unsigned int mode = read_mode(quiet);

		api = mode == RDMA_TRACE_OFF ? &untraced :
					       load(mode, !quiet && mode != RDMA_TRACE_AUTO);
		__atomic_store_n(&loaded_mode, mode, __ATOMIC_RELAXED);
		__atomic_store_n(&loaded_api, api, __ATOMIC_RELEASE);
	}
	if (api->start)
		api->start(__atomic_load_n(&loaded_mode, __ATOMIC_RELAXED));
	pthread_setcancelstate(cancel_state, NULL);
	errno = saved_errno;
}
