// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * LTTng's destructors are where it harms a host most. They abort if the host
 * has closed LTTng's descriptors or changed its root, they wait on locks that
 * nobody will release in a forked child, and they free what other threads are
 * still tracing with. None of their work is needed: the daemon owns the
 * buffers, and cleans up as it does after a kill. LTTng has no switch for this,
 * so we set the size of the list of destructors to zero.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "destructors.h"
#include "../loaded.h"

static void clear_entry(const struct dl_phdr_info *object, elf_entry *entry)
{
	const elf_segment *relro = find_segment(object, PT_GNU_RELRO, entry);
	const elf_segment *load = find_segment(object, PT_LOAD, entry);
	uintptr_t size = sysconf(_SC_PAGESIZE);
	uintptr_t page = (uintptr_t)&entry->d_un & -size;
	/* The dynamic linker protects only the whole pages of that segment. */
	bool protected =
		relro && page + size <= object->dlpi_addr + relro->p_vaddr + relro->p_memsz;

	if (!load || !(load->p_flags & PF_W))
		return;
	if (protected && mprotect((void *)page, size, PROT_READ | PROT_WRITE))
		return;
	__atomic_store_n(&entry->d_un.d_val, 0, __ATOMIC_RELAXED);
	if (protected)
		mprotect((void *)page, size, PROT_READ);
}

static int skip_in_object(struct dl_phdr_info *object, size_t size, void *of_lttng_too)
{
	elf_entry *entry = find_dynamic_entry(object, DT_FINI_ARRAYSZ);

	if (entry && __atomic_load_n(&entry->d_un.d_val, __ATOMIC_RELAXED) &&
	    (is_this_module(object) || (*(bool *)of_lttng_too && is_lttng(object))))
		clear_entry(object, entry);
	return 0;
}

void skip_destructors(bool of_lttng_too)
{
	dl_iterate_phdr(skip_in_object, &of_lttng_too);
}
