// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* It calls nothing, so it works before any constructor or sanitizer is ready, and inside free(). */
#include <link.h>
#include <stdbool.h>
#include <stddef.h>

#include "next.h"

static uint32_t gnu_hash(const char *name)
{
	uint32_t hash = 5381;

	while (*name)
		hash = hash * 33 + (uint8_t)*name++;
	return hash;
}

static const void *dynamic_entry(const struct link_map *object, ElfW(Sxword) tag)
{
	for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag; entry++)
		/* The dynamic linker relocates these only where the section is writable. */
		if (entry->d_tag == tag)
			return (const char *)entry->d_un.d_ptr +
			       (entry->d_un.d_ptr < object->l_addr ? object->l_addr : 0);
	return NULL;
}

bool is_same_name(const char *a, const char *b)
{
	while (*a && *a == *b)
		a++, b++;
	return *a == *b;
}

static void *defined_in(const struct link_map *object, const char *name)
{
	const struct {
		uint32_t buckets, first_symbol, filter_words, filter_shift;
		ElfW(Addr) filter[];
	} *table = dynamic_entry(object, DT_GNU_HASH);
	const ElfW(Sym) *symbols = dynamic_entry(object, DT_SYMTAB);
	const char *names = dynamic_entry(object, DT_STRTAB);
	const uint32_t *buckets, *chain;

	if (!table || !table->buckets || !symbols || !names)
		return NULL;
	buckets = (const uint32_t *)(table->filter + table->filter_words);
	chain = buckets + table->buckets;
	for (uint32_t i = buckets[gnu_hash(name) % table->buckets]; i;
	     i = chain[i - table->first_symbol] & 1 ? 0 : i + 1)
		if (symbols[i].st_shndx != SHN_UNDEF &&
		    is_same_name(names + symbols[i].st_name, name))
			return (char *)object->l_addr + symbols[i].st_value;
	return NULL;
}

static const struct link_map *own_object(void)
{
	const struct link_map *object = _r_debug.r_map;

	while (object->l_ld != _DYNAMIC)
		object = object->l_next;
	return object;
}

void *next_symbol(void **known, const char *name)
{
	void *found = __atomic_load_n(known, __ATOMIC_RELAXED);
	const struct link_map *object;

	if (found)
		return found;
	object = own_object();
	while (!found && (object = object->l_next))
		found = defined_in(object, name);
	__atomic_store_n(known, found, __ATOMIC_RELAXED);
	return found;
}

void *own_symbol(const char *name)
{
	return defined_in(own_object(), name);
}
