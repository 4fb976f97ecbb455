// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * LTTng's destructors are where it harms a host most. They abort if the host
 * has closed LTTng's descriptors or changed its root, they wait on locks that
 * nobody will release in a forked child, and they free what other threads are
 * still tracing with. None of their work is needed: the daemon owns the
 * buffers, and cleans up as it does after a kill. LTTng has no switch for this,
 * so we set the size of the list of destructors to zero.
 */
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "destructors.h"

/* NOLINTBEGIN(performance-no-int-to-ptr) */
static const ElfW(Phdr) *
	find_segment(const struct dl_phdr_info *object, ElfW(Word) type, const void *inside)
{
	const ElfW(Phdr) *segment = object->dlpi_phdr;

	for (; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
		if (segment->p_type == type &&
		    (!inside ||
		     (uintptr_t)inside - (object->dlpi_addr + segment->p_vaddr) < segment->p_memsz))
			return segment;
	return NULL;
}

static void clear_entry(const struct dl_phdr_info *object, ElfW(Dyn) * entry)
{
	const ElfW(Phdr) *relro = find_segment(object, PT_GNU_RELRO, entry);
	const ElfW(Phdr) *load = find_segment(object, PT_LOAD, entry);
	uintptr_t size = sysconf(_SC_PAGESIZE);
	uintptr_t page = (uintptr_t)&entry->d_un & -size;
	/* The dynamic linker protects only the whole pages of that segment. */
	bool protected =
		relro && page + size <= object->dlpi_addr + relro->p_vaddr + relro->p_memsz;

	if (!load || !(load->p_flags & PF_W))
		return;
	if (protected && mprotect((void *)page, size, PROT_READ | PROT_WRITE))
		return;
	entry->d_un.d_val = 0;
	if (protected)
		mprotect((void *)page, size, PROT_READ);
}

static bool is_lttng(const char *path)
{
	return !strncmp(basename(path), "liblttng-ust", strlen("liblttng-ust"));
}

static int skip_in_object(struct dl_phdr_info *object, size_t size, void *of_lttng_too)
{
	static const char here;
	const ElfW(Phdr) *dynamic = find_segment(object, PT_DYNAMIC, NULL);
	ElfW(Dyn) * entry;

	if (!dynamic || !(find_segment(object, PT_LOAD, &here) ||
			  (*(bool *)of_lttng_too && is_lttng(object->dlpi_name))))
		return 0;

	for (entry = (void *)(object->dlpi_addr + dynamic->p_vaddr); entry->d_tag != DT_NULL;
	     entry++)
		if (entry->d_tag == DT_FINI_ARRAYSZ)
			clear_entry(object, entry);
	return 0;
}
/* NOLINTEND(performance-no-int-to-ptr) */

void skip_destructors(bool of_lttng_too)
{
	dl_iterate_phdr(skip_in_object, &of_lttng_too);
}
