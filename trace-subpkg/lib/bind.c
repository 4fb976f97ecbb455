// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Finds the shims in this process and opens their gates. No pointer to a shim
 * is kept, so the host may unload its library at any time.
 */
#include <link.h>
#include <string.h>

#include "library.h"

struct binding {
	const struct rdma_trace_hooks *hooks;
	const struct backend *backend;
};

static void bind_site(struct rdma_trace_site *site, const struct backend *backend)
{
	const struct backend_event *event = backend_find(backend, site->name);

	/* A record only ever grows at its end, so a longer one is readable. */
	if (!event || event->record_size > site->record_size)
		return;

	__atomic_store_n(&site->write, event->write, __ATOMIC_RELEASE);
	__atomic_store_n(&site->recording, event->recording, __ATOMIC_RELAXED);
	__atomic_store_n(&site->gate.bound, 1, __ATOMIC_RELEASE);
}

void bind_sites(struct rdma_trace_site *const *sites, const struct backend *backend)
{
	for (; backend && sites && *sites; sites++)
		if (!__atomic_load_n(&(*sites)->gate.bound, __ATOMIC_ACQUIRE))
			bind_site(*sites, backend);
}

static void bind_shim(struct rdma_trace_shim *shim, const struct binding *binding)
{
	const struct rdma_trace_hooks *none = NULL;

	if (!__atomic_load_n(&shim->ready, __ATOMIC_ACQUIRE) ||
	    strcmp(shim->upstream, RDMA_TRACE_UPSTREAM) != 0)
		return;
	bind_sites(shim->sites, binding->backend);
	/* A shim stays with the first copy of this library, which knows its objects. */
	__atomic_compare_exchange_n(&shim->hooks, &none, binding->hooks, false, __ATOMIC_RELEASE,
				    __ATOMIC_RELAXED);
}

static size_t padded(size_t size)
{
	return (size + 3) & ~(size_t)3;
}

static void bind_notes(char *notes, size_t size, const struct binding *binding)
{
	while (size >= sizeof(ElfW(Nhdr))) {
		const ElfW(Nhdr) *note = (const void *)notes;
		size_t data = sizeof(*note) + padded(note->n_namesz);
		size_t whole = data + padded(note->n_descsz);
		int32_t distance;

		if (whole > size)
			return;
		if (note->n_type == RDMA_TRACE_NOTE_TYPE &&
		    note->n_namesz == sizeof(RDMA_TRACE_NOTE_NAME) &&
		    note->n_descsz == sizeof(distance) &&
		    !memcmp(note + 1, RDMA_TRACE_NOTE_NAME, note->n_namesz)) {
			memcpy(&distance, notes + data, sizeof(distance));
			bind_shim((void *)(notes + data + distance), binding);
		}
		notes += whole;
		size -= whole;
	}
}

static bool is_mapped(const struct dl_phdr_info *object, const ElfW(Phdr) * notes)
{
	const ElfW(Phdr) *load = object->dlpi_phdr;

	for (; load < object->dlpi_phdr + object->dlpi_phnum; load++)
		if (load->p_type == PT_LOAD && notes->p_vaddr >= load->p_vaddr &&
		    notes->p_vaddr + notes->p_filesz <= load->p_vaddr + load->p_filesz)
			return true;
	return false;
}

static int bind_object(struct dl_phdr_info *object, size_t size, void *binding)
{
	const ElfW(Phdr) *segment = object->dlpi_phdr;

	/* A tool such as patchelf can leave a header that points nowhere. */
	for (; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
		if (segment->p_type == PT_NOTE && segment->p_align == 4 &&
		    is_mapped(object, segment))
			bind_notes((char *)(object->dlpi_addr + segment->p_vaddr),
				   segment->p_filesz, binding);
	return 0;
}

void bind_shims(const struct rdma_trace_hooks *hooks, const struct backend *backend)
{
	struct binding binding = { hooks, backend };

	dl_iterate_phdr(bind_object, &binding);
}
