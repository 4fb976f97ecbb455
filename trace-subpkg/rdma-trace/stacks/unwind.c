// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "unwind.h"

#include <trace-subpkg/abi/stack.h>

#define MOST_FRAMES 256
/* Of a large frame, so much at each end goes into its digest. */
#define DIGESTED 4096
/* And of the last frame, whose end is not known. */
#define DIGESTED_OF_LAST 512

/* The user data of a Dwfl_Module. */
struct mapped_module {
	struct module module;
	const struct target *target;
	/* In the unwinder's modules, or 0. */
	uint32_t index;
};

static int find_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		    char **file_name, Elf **elf)
{
	struct mapped_module *mapped = *data;
	char start[FINGERPRINT_SIZE];

	if (!TARGET_GET(mapped->target, base, &start))
		return -1;
	mapped->module.fingerprint = fingerprint_of(start);
	/* Another class has other registers. */
	return start[EI_CLASS] == ELFCLASS64 ? module_open(&mapped->module) : -1;
}

/* A module's own .eh_frame is enough to unwind by. */
static int find_no_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			     const char *file_name, const char *link, GElf_Word crc, char **found)
{
	return -1;
}

static pid_t next_thread(Dwfl *dwfl, void *unwinder, void **thread)
{
	const struct unwinder *u = unwinder;
	bool is_first = !*thread;

	*thread = unwinder;
	return is_first ? u->target->status.pid : 0;
}

size_t unwinder_reach(const struct unwinder *u, uint64_t address, size_t size)
{
	const struct mapping *mapping;

	for (uint64_t at = address; at - address < size && (mapping = mapping_at(u->mappings, at));
	     at = mapping->end)
		if (mapping->is_shared_data || (g_str_has_prefix(mapping->path, "/dev/") &&
						!mapping->is_code && !is_plain_data(mapping)))
			return at - address;
	return size;
}

bool unwinder_read(const struct unwinder *u, uint64_t address, void *to, size_t size)
{
	uint64_t at = address - u->copy->registers[REGISTER_SP];
	size_t copied = at < u->copy->size ? MIN(size, u->copy->size - at) : 0;

	if (copied)
		memcpy(to, u->copy->stack + at, copied);
	return copied == size ||
	       (unwinder_reach(u, address, size) == size &&
		target_read(u->target, address + copied, (char *)to + copied, size - copied));
}

static bool read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *unwinder)
{
	return unwinder_read(unwinder, address, word, sizeof(*word));
}

static bool set_registers(Dwfl_Thread *thread, void *unwinder)
{
	const struct thread_copy *copy = ((struct unwinder *)unwinder)->copy;

	for (int i = 0; i < (int)G_N_ELEMENTS(copy->registers); i++)
		if (copy->known >> i & 1)
			dwfl_thread_state_registers(thread, i, 1, &copy->registers[i]);
	dwfl_thread_state_register_pc(thread, copy->pc);
	return true;
}

/* Reports the file that is mapped from this mapping on, if it has code. Returns the next index. */
static guint report_module(struct unwinder *u, guint index)
{
	const struct mapping *first = &g_array_index(u->mappings, struct mapping, index);
	const struct mapping *last = first;
	struct mapped_module *mapped;
	bool has_code = first->is_code;
	Dwfl_Module *module;
	void **data;

	while (++index < u->mappings->len && g_str_equal(last[1].path, first->path) &&
	       (last[1].offset || last[1].start == last->end))
		has_code |= (++last)->is_code;
	if (!has_code || first->offset || !*first->path)
		return index;
	module = dwfl_report_module(u->dwfl, first->path, first->start, last->end);
	if (!dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL))
		return index;
	*data = mapped = g_new(struct mapped_module, 1);
	*mapped = (struct mapped_module){ { 0, first->path,
					    u->target->core ? 0 : u->target->status.pid,
					    first->start, first->end },
					  u->target };
	return index;
}

struct unwinder *unwinder_new(const struct target *target)
{
	static const Dwfl_Callbacks files = { find_elf, find_no_debuginfo };
	static const Dwfl_Thread_Callbacks threads = { .next_thread = next_thread,
						       .memory_read = read_word,
						       .set_initial_registers = set_registers };
	static struct module none = { .path = "" };
	struct unwinder *u = g_new(struct unwinder, 1);

	*u = (struct unwinder){ target, dwfl_begin(&files), target->ops->mappings(target),
				g_ptr_array_new() };
	g_ptr_array_add(u->modules, &none);
	for (guint i = 0; i < u->mappings->len;)
		i = report_module(u, i);
	dwfl_report_end(u->dwfl, NULL, NULL);
	dwfl_attach_state(u->dwfl, NULL, target->status.pid, &threads, u);
	return u;
}

static void locate(struct unwinder *u, struct unwound *frame)
{
	Dwfl_Module *module = dwfl_addrmodule(u->dwfl, frame->pc);
	struct mapped_module *mapped;
	Dwarf_Addr bias, start, end;
	void **data;

	if (!dwfl_module_info(module, &data, &start, &end, NULL, NULL, NULL, NULL) ||
	    frame->pc < start || frame->pc >= end)
		return;
	if (!dwfl_module_getelf(module, &bias))
		bias = start;
	mapped = *data;
	if (!mapped->index) {
		mapped->index = u->modules->len;
		g_ptr_array_add(u->modules, &mapped->module);
	}
	frame->module = mapped->index;
	frame->offset = frame->pc - bias;
}

static int add_frame(Dwfl_Frame *state, void *unwinder)
{
	struct unwinder *u = unwinder;
	struct unwound frame = {};
	Dwarf_Word value;
	bool is_exact;

	if (!dwfl_frame_pc(state, &frame.pc, &is_exact))
		return DWARF_CB_ABORT;
	frame.pc -= !is_exact;
	frame.digest = frame.pc;
	dwfl_frame_reg(state, REGISTER_SP, &frame.sp);
	frame.has_fp = !dwfl_frame_reg(state, REGISTER_FP, &value);
	/* A loop's counter may live in a register. */
	for (unsigned int i = 0; i < G_N_ELEMENTS(u->copy->registers); i++)
		if (KEPT_BY_CALLEES >> i & 1 && !dwfl_frame_reg(state, i, &value))
			frame.digest = digest_add(frame.digest, value);
	locate(u, &frame);
	if (frame.module || !u->frames->len)
		g_array_append_val(u->frames, frame);
	/* Beyond code that has no table, libdwfl would guess. */
	return frame.module && u->frames->len < MOST_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static uint64_t digest_memory(const struct unwinder *u, uint64_t digest, uint64_t address,
			      size_t size)
{
	char bytes[DIGESTED];

	return unwinder_read(u, address, bytes, size) ? digest_of(digest, bytes, size) : digest;
}

static void add_digests(const struct unwinder *u)
{
	uint64_t digest = 0;

	for (guint i = u->frames->len; i--;) {
		struct unwound *frame = &g_array_index(u->frames, struct unwound, i);
		/* Where the stack is whole, a thread's own data lies beyond its last frame. */
		uint64_t size = i + 1 < u->frames->len ? frame[1].sp - frame->sp :
				frame->has_fp	       ? 0 :
							 DIGESTED_OF_LAST;

		digest = digest_memory(u, digest, frame->sp, MIN(size, DIGESTED));
		if (size > DIGESTED)
			digest = digest_memory(u, digest, frame->sp + size - DIGESTED, DIGESTED);
		frame->digest = digest = digest_add(digest, frame->digest);
	}
}

GArray *unwind(struct unwinder *u, struct thread_copy *copy)
{
	u->copy = copy;
	u->frames = g_array_new(false, false, sizeof(struct unwound));
	dwfl_getthread_frames(u->dwfl, u->target->status.pid, add_frame, u);
	/* No inner frame has saved the frame pointer, so the thread still has that value. */
	if (u->frames->len && !(copy->known >> REGISTER_FP & 1)) {
		const struct unwound *last =
			&g_array_index(u->frames, struct unwound, u->frames->len - 1);

		copy->registers[REGISTER_FP] = last->has_fp ? 0 : find_frame_pointer(u, last);
		if (copy->registers[REGISTER_FP]) {
			copy->known |= 1 << REGISTER_FP;
			g_array_set_size(u->frames, 0);
			dwfl_getthread_frames(u->dwfl, u->target->status.pid, add_frame, u);
		}
	}
	add_digests(u);
	return u->frames;
}
