// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * /proc gives only a sleeping thread's stack pointer, but a function that was built with a
 * frame pointer is unwound by that. It points just below the return address of a call to the
 * function. A call through a pointer proves nothing, so there the stack ends.
 */
#include "unwind.h"

#ifdef __x86_64__
/* How far a function without a symbol is taken to reach. */
#define SHORT_FUNCTION 1024
#define FRAME_ALIGNMENT 16

static int32_t distance_at(const uint8_t *code)
{
	int32_t distance;

	memcpy(&distance, code, sizeof(distance));
	return distance;
}

/* Where a stub of the PLT leads. Any other address stays. */
static uint64_t through_stub(const struct unwinder *u, uint64_t address)
{
	uint8_t code[11];
	size_t at;

	if (!unwinder_read(u, address, &code, sizeof(code)))
		return 0;
	/* endbr64 and bnd may come before jmp *slot(%rip). */
	at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) != 0 ? 0 : 4;
	at += code[at] == 0xf2;
	if (code[at] == 0xff && code[at + 1] == 0x25)
		unwinder_read(u, address + at + 6 + distance_at(code + at + 2), &address,
			      sizeof(address));
	return address;
}

/* What the instruction before the return address calls, or 0. */
static uint64_t callee_of(const struct unwinder *u, uint64_t returned)
{
	uint64_t callee = 0;
	uint8_t code[6];

	if (!unwinder_read(u, returned - sizeof(code), &code, sizeof(code)))
		return 0;
	if (code[1] == 0xe8)
		return through_stub(u, returned + distance_at(code + 2));
	/* call *slot(%rip) */
	if (code[0] == 0xff && code[1] == 0x15)
		unwinder_read(u, returned + distance_at(code + 2), &callee, sizeof(callee));
	return callee;
}

static bool is_code(const GArray *mappings, uint64_t address)
{
	const struct mapping *mapping = mapping_at(mappings, address);

	return mapping && mapping->is_code;
}

uint64_t find_frame_pointer(const struct unwinder *u, const struct unwound *last)
{
	uint64_t first = (last->sp + FRAME_ALIGNMENT - 1) & -FRAME_ALIGNMENT, returned;
	GElf_Sym symbol = {};
	GElf_Off into;

	dwfl_module_addrinfo(dwfl_addrmodule(u->dwfl, last->pc), last->pc, &into, &symbol, NULL,
			     NULL, NULL);
	for (uint64_t at = first; at - first < COPIED_STACK &&
				  unwinder_read(u, at + sizeof(at), &returned, sizeof(returned));
	     at += FRAME_ALIGNMENT) {
		uint64_t callee = is_code(u->mappings, returned) ? callee_of(u, returned) : 0;

		if (symbol.st_size ? last->pc - callee == into : last->pc - callee < SHORT_FUNCTION)
			return at;
	}
	return 0;
}
#else
uint64_t find_frame_pointer(const struct unwinder *u, const struct unwound *last)
{
	return 0;
}
#endif
