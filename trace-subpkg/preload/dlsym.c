// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A look-up on a library's handle passes a preload by, and that is how NCCL finds verbs.
 * So we stand in for dlsym() and dlvsym() too. They must behave as ever for every other
 * name, in every process, before any constructor or sanitizer is ready.
 */
#include <dlfcn.h>
#include <link.h>

#include "preload.h"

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

static bool is_same(const char *a, const char *b)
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
		if (symbols[i].st_shndx != SHN_UNDEF && is_same(names + symbols[i].st_name, name))
			return (char *)object->l_addr + symbols[i].st_value;
	return NULL;
}

__attribute__((noinline)) void *next_symbol(void **known, const char *name)
{
	const struct link_map *object = _r_debug.r_map;
	void *found = __atomic_load_n(known, __ATOMIC_RELAXED);

	if (found)
		return found;
	while (object->l_ld != _DYNAMIC)
		object = object->l_next;
	while (!found && (object = object->l_next))
		found = defined_in(object, name);
	__atomic_store_n(known, found, __ATOMIC_RELAXED);
	return found;
}

static void *known_dlsym, *known_dlvsym;

#define REAL(name) ((typeof(name) *)next_symbol(&known_##name, #name))

void *real_dlsym(void *handle, const char *name)
{
	/* volatile, so that this is no tail call: RTLD_NEXT must be the one after us. */
	void *volatile found = REAL(dlsym)(handle, name);

	return found;
}

/*
 * glibc takes RTLD_NEXT and RTLD_DEFAULT to be relative to the return address, so the
 * plain calls must be jumps. These are the processors on which compilers make them so.
 */
#if defined(__x86_64__) || defined(__aarch64__)
__attribute__((visibility("default"))) void *dlsym(void *handle, const char *name)
{
	int call = handle == RTLD_NEXT ? -1 : call_named(name);

	if (call < 0)
		return REAL(dlsym)(handle, name);
	return substitute(call, REAL(dlsym)(handle, name), __builtin_return_address(0));
}

__attribute__((visibility("default"))) void *dlvsym(void *handle, const char *name,
						    const char *version)
{
	int call = handle == RTLD_NEXT ? -1 : call_named(name);

	if (call < 0)
		return REAL(dlvsym)(handle, name, version);
	return substitute(call, REAL(dlvsym)(handle, name, version), __builtin_return_address(0));
}
#endif
