// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <unistd.h>

#include "search.h"

/* What is read at once stays in the cache. */
#define PIECE_SIZE ((size_t)256 << 10)
#define PAGES_AT_ONCE 1024
/* Objects are far likelier in the heap than in another large mapping, which gets 2 parts a round. */
#define HEAP_SHARE 64
/* glibc aligns the heap of each further thread to this, and it is no larger. */
#define THREAD_HEAP ((uintptr_t)64 << 20)

struct search {
	const struct target *target;
	int64_t deadline;
	words_visitor *see;
	void *data;
	uintptr_t *words;
	bool is_over, is_cut;
};

static bool may_hold_objects(const struct mapping *mapping)
{
	return mapping->is_private_data &&
	       (!*mapping->path || g_str_equal(mapping->path, "[heap]") ||
		g_str_has_prefix(mapping->path, "[anon:"));
}

static uintptr_t order_of(const struct mapping *mapping)
{
	uintptr_t size = mapping->end - mapping->start;

	if (!(mapping->start % THREAD_HEAP) && size <= THREAD_HEAP)
		return 0;
	return g_str_equal(mapping->path, "[heap]") ? 1 : size;
}

static int likeliest_first(const void *left, const void *right)
{
	uintptr_t a = order_of(*(const struct mapping *const *)left),
		  b = order_of(*(const struct mapping *const *)right);

	return (a > b) - (a < b);
}

static bool goes_on(struct search *s)
{
	s->is_cut |= !s->is_over && g_get_monotonic_time() > s->deadline;
	return !s->is_over && !s->is_cut;
}

static void search_pages(struct search *s, uintptr_t start, size_t pages, size_t page_size)
{
	bool is_resident[PAGES_AT_ONCE];

	if (!s->target->ops->resident(s->target, start, pages, is_resident))
		return;
	for (size_t first = 0, end; first < pages; first = end) {
		for (end = first;
		     end < pages && is_resident[end] && (end - first) * page_size < PIECE_SIZE;)
			end++;
		if (end == first) {
			end++;
			continue;
		}
		if (!goes_on(s))
			return;
		if (target_read(s->target, start + first * page_size, s->words,
				(end - first) * page_size))
			s->is_over =
				!s->see(start + first * page_size, s->words,
					(end - first) * page_size / sizeof(*s->words), s->data);
	}
}

/*
 * From both ends in turn: a program connects before it loads its data, or after. Returns whether
 * the mapping has more.
 */
static bool search_share(struct search *s, const struct mapping *heap, size_t round,
			 size_t page_size)
{
	size_t size = heap->end - heap->start, pages = size / page_size;
	size_t parts = (pages + PAGES_AT_ONCE - 1) / PAGES_AT_ONCE;
	size_t share = size <= THREAD_HEAP ? parts : *heap->path ? HEAP_SHARE : 2;

	for (size_t i = round * share; i < MIN((round + 1) * share, parts) && goes_on(s); i++) {
		size_t at = (i % 2 ? parts - 1 - i / 2 : i / 2) * PAGES_AT_ONCE;

		search_pages(s, heap->start + at * page_size, MIN(pages - at, PAGES_AT_ONCE),
			     page_size);
	}
	return (round + 1) * share < parts;
}

bool memory_search(const struct target *target, int64_t deadline, words_visitor *see, void *data)
{
	g_autoptr(GArray) mappings = target->ops->mappings(target);
	g_autoptr(GPtrArray) heaps = g_ptr_array_new();
	size_t page_size = sysconf(_SC_PAGESIZE);
	g_autofree uintptr_t *words = g_malloc(PIECE_SIZE + page_size);
	struct search s = { target, deadline, see, data, words };

	for (guint i = 0; i < mappings->len; i++)
		if (may_hold_objects(&g_array_index(mappings, struct mapping, i)))
			g_ptr_array_add(heaps, &g_array_index(mappings, struct mapping, i));
	g_ptr_array_sort(heaps, likeliest_first);
	/* The small ones are done in the first round, and no large one keeps the others waiting. */
	for (size_t round = 0; heaps->len && goes_on(&s); round++) {
		guint left = 0;

		for (guint i = 0; i < heaps->len; i++)
			if (search_share(&s, heaps->pdata[i], round, page_size))
				heaps->pdata[left++] = heaps->pdata[i];
		g_ptr_array_set_size(heaps, (int)left);
	}
	return !s.is_cut; /* NOLINT(clang-analyzer-unix.Malloc): it misses g_autofree. */
}
