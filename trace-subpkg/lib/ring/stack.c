// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * backtrace() would load libgcc_s into the host, which may want another one later, and it takes
 * locks that a forked child can inherit. So the compiler's unwinder is linked in, and finds
 * each function's table through glibc's _dl_find_object(), which needs no lock.
 */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>
#include <unwind.h>

#include <trace-subpkg/lib/own_memory.h>

#include "stack.h"

#if defined(DLFO_STRUCT_HAS_EH_DBASE) && defined(__x86_64__) && defined(__LP64__)

/* The .eh_frame_hdr that every linker writes: version 1, with a sorted table of 32-bit offsets. */
struct frame_index {
	uint8_t encodings[4];
	int32_t frames;
	uint32_t count;
	struct {
		int32_t start, entry;
	} table[];
};

struct frame_entry {
	uint32_t length, common;
	/* From this member's own address. */
	int32_t start;
	uint32_t size;
};

struct unwind_bases {
	void *text, *data, *function;
};

struct walk {
	char *at, *end;
	const struct link_map *modules[STACK_MAX_PLACES];
	uint8_t module_count, place_count;
};

/* NULL before glibc 2.35. */
static int (*find_object)(void *address, struct dl_find_object *object);
static const struct link_map *own_module;
static char program[512];

static const struct frame_entry *entry_for(char *address, void **function)
{
	static const uint8_t encodings[] = { 1, 0x1b, 0x03, 0x3b };
	const struct frame_entry *entry;
	const struct frame_index *index;
	struct dl_find_object object;
	uint32_t low = 0, high;
	char *start;

	if (find_object(address, &object))
		return NULL;
	index = object.dlfo_eh_frame;
	if (!index || memcmp(index->encodings, encodings, sizeof(encodings)) != 0 || !index->count)
		return NULL;
	for (high = index->count; high - low > 1;) {
		uint32_t middle = low + (high - low) / 2;

		*((char *)index + index->table[middle].start <= address ? &low : &high) = middle;
	}
	entry = (const void *)((const char *)index + index->table[low].entry);
	start = (char *)index + index->table[low].start;
	if ((const char *)&entry->start + entry->start != start ||
	    (uintptr_t)(address - start) >= entry->size)
		return NULL;
	*function = start;
	return entry;
}

/*
 * The unwinder calls this. Given no entry it would read the code at the address, which on a
 * coroutine's stack may be garbage. So it gets any entry and no function, and visit() stops there.
 */
/* NOLINTNEXTLINE: libgcc's name */
__attribute__((visibility("hidden"))) const void *_Unwind_Find_FDE(void *, struct unwind_bases *);
const void *_Unwind_Find_FDE(void *address, struct unwind_bases *bases) /* NOLINT */
{
	void *unused;

	*bases = (struct unwind_bases){};
	return entry_for(address, &bases->function) ?: entry_for((char *)stack_take, &unused);
}

#ifdef FIRST_GLIBC
/* The unwinder would use these two in a version that only a new glibc has: see old_glibc.h. */
/* NOLINTBEGIN: the linker's names */
const char __wrap___pthread_key_create;
int __wrap_pthread_once(pthread_once_t *once, void (*function)(void));
int __wrap_pthread_once(pthread_once_t *once, void (*function)(void))
{
	return pthread_once(once, function);
}
/* NOLINTEND */
#endif

static bool put(struct walk *walk, const void *bytes, size_t size)
{
	if (size > (size_t)(walk->end - walk->at))
		return false;
	walk->at = mempcpy(walk->at, bytes, size);
	return true;
}

static bool add_place(struct walk *walk, uintptr_t address, const struct dl_find_object *object)
{
	const struct link_map *module = object->dlfo_link_map;
	const char *path = module->l_name[0] ? module->l_name : program;
	struct stack_place place = { address - module->l_addr, 0 };
	uint64_t fingerprint;

	while (place.module < walk->module_count && walk->modules[place.module] != module)
		place.module++;
	if (place.module < walk->module_count)
		return put(walk, &place, sizeof(place));
	walk->modules[walk->module_count++] = module;
	fingerprint = fingerprint_of(object->dlfo_map_start);
	return put(walk, &place, sizeof(place)) && put(walk, &fingerprint, sizeof(fingerprint)) &&
	       put(walk, path, strlen(path) + 1);
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *data)
{
	struct walk *walk = data;
	struct dl_find_object object;
	char *before = walk->at;
	int is_exact;
	uintptr_t address = _Unwind_GetIPInfo(context, &is_exact);

	address -= !is_exact;
	if (find_object((void *)address, &object))
		return _URC_END_OF_STACK;
	if (object.dlfo_link_map != own_module &&
	    (walk->place_count++ == STACK_MAX_PLACES || !add_place(walk, address, &object))) {
		walk->at = before;
		return _URC_END_OF_STACK;
	}
	return _Unwind_GetRegionStart(context) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* A process may join a ring in a signal handler, which is no place for dlsym(). */
static __attribute__((constructor)) void look_up(void)
{
	find_object = dlsym(RTLD_DEFAULT, "_dl_find_object");
	if (!find_object)
		dlerror();
}

void stack_prepare(void)
{
	struct dl_find_object object;

	if (own_module || !find_object || find_object((void *)stack_take, &object))
		return;
	(void)!readlink(OWN_PROC "/exe", program, sizeof(program) - 1);
	__atomic_store_n(&own_module, object.dlfo_link_map, __ATOMIC_RELEASE);
}

size_t stack_take(char to[STACK_MAX_SIZE])
{
	struct walk walk = { .at = to, .end = to + STACK_MAX_SIZE };

	if (__atomic_load_n(&own_module, __ATOMIC_ACQUIRE))
		_Unwind_Backtrace(visit, &walk);
	return walk.at - to;
}

static _Unwind_Reason_Code visit_slot(struct _Unwind_Context *context, void *data)
{
	struct return_slots *slots = data;
	const uintptr_t *at = (const uintptr_t *)_Unwind_GetCFA(context) - 1;
	int is_exact;
	uintptr_t address = _Unwind_GetIPInfo(context, &is_exact);

	/* Beyond a signal's frame lies what may be another stack. */
	if (is_exact || !address || slots->count == STACK_MAX_SLOTS)
		return _URC_END_OF_STACK;
	if ((const void *)at > slots->above) {
		if (*at != address)
			return _URC_END_OF_STACK;
		slots->slot[slots->count++] = (struct return_slot){ at, address };
	}
	return _Unwind_GetRegionStart(context) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void stack_find_slots(struct return_slots *slots)
{
	if (__atomic_load_n(&own_module, __ATOMIC_ACQUIRE))
		_Unwind_Backtrace(visit_slot, slots);
}
#else
void stack_prepare(void)
{
}

size_t stack_take(char to[STACK_MAX_SIZE])
{
	return 0;
}

void stack_find_slots(struct return_slots *slots)
{
}
#endif
