// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "loaded.h"

enum {
	GO_ON,
	FOUND,
	NOT_FOUND
};

const elf_segment *find_segment(const struct dl_phdr_info *object, ElfW(Word) type,
				const void *inside)
{
	const elf_segment *segment = object->dlpi_phdr;

	for (; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
		if (segment->p_type == type &&
		    (!inside ||
		     (uintptr_t)inside - (object->dlpi_addr + segment->p_vaddr) < segment->p_memsz))
			return segment;
	return NULL;
}

elf_entry *find_dynamic_entry(const struct dl_phdr_info *object, long tag)
{
	const elf_segment *dynamic = find_segment(object, PT_DYNAMIC, NULL);
	elf_entry *entry;

	if (!dynamic)
		return NULL;
	for (entry = (void *)(object->dlpi_addr + dynamic->p_vaddr); entry->d_tag != DT_NULL;
	     entry++)
		if (entry->d_tag == tag)
			return entry;
	return NULL;
}

bool is_this_module(const struct dl_phdr_info *object)
{
	static const char here;

	return find_segment(object, PT_LOAD, &here);
}

/* Its core, and not the helpers that a user may preload. */
bool is_lttng(const struct dl_phdr_info *object)
{
	static const char *const names[] = { "liblttng-ust.so", "liblttng-ust-common.so",
					     "liblttng-ust-tracepoint.so" };
	size_t i;

	for (i = 0; i < sizeof(names) / sizeof(names[0]); i++)
		if (!strncmp(basename(object->dlpi_name), names[i], strlen(names[i])))
			return true;
	return false;
}

static int look_for_name(struct dl_phdr_info *object, size_t size, void *name)
{
	const elf_entry *table = find_dynamic_entry(object, DT_STRTAB);
	const elf_entry *length = find_dynamic_entry(object, DT_STRSZ);
	const char *names;

	if (is_this_module(object))
		return NOT_FOUND;
	if (!table || !length || is_lttng(object))
		return GO_ON;

	/* The dynamic linker relocates the entry only where it is writable. */
	names = (const char *)table->d_un.d_ptr;
	if (!find_segment(object, PT_LOAD, names))
		names += object->dlpi_addr;
	if (!find_segment(object, PT_LOAD, names))
		return GO_ON;
	return memmem(names, length->d_un.d_val, name, strlen(name) + 1) ? FOUND : GO_ON;
}

bool host_calls(const char *function)
{
	return dl_iterate_phdr(look_for_name, (void *)function) == FOUND;
}
