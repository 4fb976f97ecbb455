// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdbool.h>
#include <string.h>

#include "note.h"

static size_t padded(size_t size)
{
	return (size + 3) & ~(size_t)3;
}

static void *search(char *notes, size_t size)
{
	while (size >= sizeof(ElfW(Nhdr))) {
		const ElfW(Nhdr) *note = (const void *)notes;
		size_t data = sizeof(*note) + padded(note->n_namesz);
		size_t whole = data + padded(note->n_descsz);
		int32_t distance;

		if (whole > size)
			return NULL;
		if (note->n_type == RDMA_TRACE_ABI &&
		    note->n_namesz == sizeof(RDMA_TRACE_NOTE_NAME) &&
		    note->n_descsz == sizeof(distance) &&
		    !memcmp(note + 1, RDMA_TRACE_NOTE_NAME, note->n_namesz)) {
			memcpy(&distance, notes + data, sizeof(distance));
			return notes + data + distance;
		}
		notes += whole;
		size -= whole;
	}
	return NULL;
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

struct rdma_trace_shim *shim_in(const struct dl_phdr_info *object)
{
	const ElfW(Phdr) *segment = object->dlpi_phdr;
	struct rdma_trace_shim *shim = NULL;

	/* A tool such as patchelf can leave a header that points nowhere. */
	for (; !shim && segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
		if (segment->p_type == PT_NOTE && segment->p_align == 4 &&
		    is_mapped(object, segment))
			shim = search((char *)(object->dlpi_addr + segment->p_vaddr),
				      segment->p_filesz);
	return shim && shim_is_served(shim) ? shim : NULL;
}
