// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Which memory is glibc's allocator's: the heap, and its large pieces elsewhere. No working program
 * unmaps that but through free() and its like, which this preload sees. Any other mapping can go by
 * an inline system call.
 */
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "address_space.h"

#define LARGE (64 << 10)

/* A piece that finds no slot is not known, which is safe. */
static struct piece {
	uintptr_t start, end;
} pieces[256];

static uintptr_t heap_start = UINTPTR_MAX;

#define PIECES_END (pieces + sizeof(pieces) / sizeof(*pieces))

static __attribute__((constructor)) void find_heap(void)
{
	heap_start = (uintptr_t)NEXT(sbrk)(0);
}

static bool is_in_heap(uintptr_t start, uintptr_t end)
{
	return heap_start <= start && end <= (uintptr_t)heap_end();
}

void *allocation_add(void *memory, size_t size)
{
	uintptr_t start = (uintptr_t)memory;

	if (size < LARGE || !memory || is_in_heap(start, start + size) || !has_glibc_allocator())
		return memory;
	for (struct piece *piece = pieces; piece < PIECES_END; piece++) {
		uintptr_t none = 0;

		if (__atomic_compare_exchange_n(&piece->start, &none, start, false,
						__ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
			__atomic_store_n(&piece->end, start + size, __ATOMIC_SEQ_CST);
			break;
		}
	}
	return memory;
}

void allocation_remove(void *memory, size_t size)
{
	if (size < LARGE)
		return;
	for (struct piece *piece = pieces; piece < PIECES_END; piece++) {
		if (__atomic_load_n(&piece->start, __ATOMIC_SEQ_CST) == (uintptr_t)memory) {
			__atomic_store_n(&piece->end, 0, __ATOMIC_SEQ_CST);
			__atomic_store_n(&piece->start, 0, __ATOMIC_SEQ_CST);
		}
	}
}

bool is_allocated(uintptr_t start, uintptr_t end)
{
	for (struct piece *piece = pieces; piece < PIECES_END; piece++) {
		uintptr_t first = __atomic_load_n(&piece->start, __ATOMIC_SEQ_CST);

		/* The slot may have gone to another piece between the loads. */
		if (first && first <= start &&
		    end <= __atomic_load_n(&piece->end, __ATOMIC_SEQ_CST) &&
		    first == __atomic_load_n(&piece->start, __ATOMIC_SEQ_CST))
			return true;
	}
	return is_in_heap(start, end);
}

EXPORTED void *malloc(size_t size)
{
	return allocation_add(NEXT(malloc)(size), size);
}

EXPORTED void *calloc(size_t count, size_t size)
{
	return allocation_add(NEXT(calloc)(count, size), count * size);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
	return allocation_add(NEXT(memalign)(alignment, size), size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
	return allocation_add(NEXT(aligned_alloc)(alignment, size), size);
}

EXPORTED int posix_memalign(void **memory, size_t alignment, size_t size)
{
	int error = NEXT(posix_memalign)(memory, alignment, size);

	if (!error)
		allocation_add(*memory, size);
	return error;
}
