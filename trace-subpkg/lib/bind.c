// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Finds the shims in this process and opens their gates. No pointer to a shim
 * is kept, so the host may unload its library at any time.
 */
#include <trace-subpkg/abi/note.h>

#include "library.h"

static void bind_site(struct rdma_trace_site *site, const struct backend *backend)
{
	static const int never;
	const struct backend_event *event = backend_find(backend, site->name);

	/* A record only ever grows at its end, so a longer one is readable. */
	if (!event || event->record_size > site->record_size)
		return;

	if (event->recording)
		__atomic_store_n(&site->write, event->write, __ATOMIC_RELEASE);
	__atomic_store_n(&site->recording, event->recording ?: &never, __ATOMIC_RELAXED);
	__atomic_store_n(&site->gate.bound, !!event->recording, __ATOMIC_RELEASE);
}

void bind_sites(struct rdma_trace_site *const *sites, const struct backend *backend)
{
	for (; sites && *sites; sites++)
		bind_site(*sites, backend);
}

struct binding {
	const struct backend *backend;
	bool again;
};

static int bind_object(struct dl_phdr_info *object, size_t size, void *data)
{
	struct rdma_trace_shim *shim = shim_in(object);
	const struct rdma_trace_hooks *had, *hooks = &verbs_hooks;
	const struct binding *binding = data;

	if (!shim || !__atomic_load_n(&shim->ready, __ATOMIC_ACQUIRE))
		return 0;
	had = __atomic_load_n(&shim->hooks, __ATOMIC_RELAXED);
	/* A shim stays with the first copy of this library, which knows its objects. */
	if (had && (had != hooks || !binding->again))
		return 0;
	bind_sites(shim->sites, binding->backend);
	__atomic_compare_exchange_n(&shim->hooks, &had, hooks, false, __ATOMIC_RELEASE,
				    __ATOMIC_RELAXED);
	return 0;
}

void bind_shims(const struct backend *backend, bool again)
{
	dl_iterate_phdr(bind_object, &(struct binding){ backend, again });
}
