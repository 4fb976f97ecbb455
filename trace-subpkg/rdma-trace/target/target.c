// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "target.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include <trace-subpkg/abi/live.h>

/* Limits on a library: the size of its headers or of a segment of notes, and where that starts. */
#define PART_SIZE 4096
#define IMAGE_SIZE (4 << 20)
#define MOST_SEGMENTS 64

bool target_read(const struct target *target, uintptr_t address, void *to, size_t size)
{
	return address && target->ops->read(target, address, to, size) == (ssize_t)size;
}

bool target_read_ring(const void *target, uint64_t address, void *to, size_t size)
{
	return target_read(target, address, to, size);
}

void target_read_text(const struct target *target, uintptr_t address, char *to, size_t size)
{
	ssize_t length = address ? target->ops->read(target, address, to, size - 1) : 0;

	to[MAX(length, 0)] = '\0';
}

/* Our note holds the distance from its own data to the root. start is the notes' address. */
static uintptr_t root_in_notes(Elf_Data *notes, uintptr_t start)
{
	size_t name, data;
	int32_t distance;
	GElf_Nhdr note;

	for (size_t at = 0; (at = gelf_getnote(notes, at, &note, &name, &data));) {
		if (note.n_type != LIVE_VERSION || note.n_descsz != sizeof(distance) ||
		    note.n_namesz != sizeof(LIVE_NOTE_NAME) ||
		    memcmp((char *)notes->d_buf + name, LIVE_NOTE_NAME, note.n_namesz) != 0)
			continue;
		memcpy(&distance, (char *)notes->d_buf + data, sizeof(distance));
		return start + data + distance;
	}
	return 0;
}

/*
 * The library's file may be replaced, or in another mount namespace. So libelf gets an image
 * of its memory, in which only the headers and the notes are filled in.
 */
static uintptr_t root_of_library(const struct target *target, uintptr_t base)
{
	char *image = g_malloc0(IMAGE_SIZE + PART_SIZE);
	uintptr_t root = 0;
	GElf_Phdr segment;
	Elf *elf = NULL;

	if (elf_version(EV_CURRENT) != EV_NONE && target_read(target, base, image, PART_SIZE))
		elf = elf_memory(image, IMAGE_SIZE + PART_SIZE);
	for (int i = 0; !root && i < MOST_SEGMENTS && gelf_getphdr(elf, i, &segment); i++) {
		uint64_t at = segment.p_vaddr, size = segment.p_memsz;

		if (segment.p_type == PT_NOTE && at <= IMAGE_SIZE && size <= PART_SIZE &&
		    target_read(target, base + at, image + at, size))
			root = root_in_notes(elf_getdata_rawchunk(elf, at, size, ELF_T_NHDR),
					     base + at);
	}
	elf_end(elf);
	g_free(image);
	return root;
}

/* A write through /proc/PID/mem ignores a page's protection, so the root must be plain data. */
static bool is_private_data(const GArray *mappings, uintptr_t start, size_t size)
{
	uintptr_t end = start + size;

	for (guint i = 0; i < mappings->len && start < end; i++) {
		const struct mapping *mapping = &g_array_index(mappings, struct mapping, i);

		if (mapping->is_private_data && mapping->start <= start && start < mapping->end) {
			start = mapping->end;
			if (start >= end)
				return true;
		}
	}
	return false;
}

enum target_library target_find_root(struct target *target)
{
	g_autoptr(GArray) mappings = target->ops->mappings(target);
	enum target_library found = TARGET_NO_VERBS;

	for (guint i = 0; i < mappings->len; i++) {
		const struct mapping *mapping = &g_array_index(mappings, struct mapping, i);
		struct live_root root;
		uintptr_t address;

		if (found == TARGET_NO_VERBS && strstr(mapping->path, "/libibverbs.so"))
			found = TARGET_NO_LIBRARY;
		if (mapping->offset || !strstr(mapping->path, "/" RDMA_TRACE_SONAME))
			continue;
		found = TARGET_OTHER_LIBRARY;
		address = root_of_library(target, mapping->start);
		if (is_private_data(mappings, address, sizeof(root)) &&
		    TARGET_GET(target, address, &root) && root.layout == live_layout()) {
			target->root = address;
			return TARGET_HAS_LIBRARY;
		}
	}
	return found;
}

static void clear_mapping(void *mapping)
{
	g_free(((struct mapping *)mapping)->path);
}

GArray *mappings_new(void)
{
	GArray *mappings = g_array_new(false, false, sizeof(struct mapping));

	g_array_set_clear_func(mappings, clear_mapping);
	return mappings;
}

static int compare_address(const void *key, const void *item)
{
	const struct mapping *mapping = item;
	uintptr_t address = *(const uintptr_t *)key;

	return (address >= mapping->end) - (address < mapping->start);
}

const struct mapping *mapping_at(const GArray *mappings, uintptr_t address)
{
	return mappings->len ? bsearch(&address, mappings->data, mappings->len,
				       sizeof(struct mapping), compare_address) :
			       NULL;
}

bool is_plain_data(const struct mapping *mapping)
{
	const char *path = mapping->path;

	if (!mapping->is_private_data && !mapping->is_shared_data)
		return false;
	if (g_str_has_prefix(path, "/dev/"))
		return g_str_has_prefix(path, "/dev/shm/") || g_str_has_prefix(path, "/dev/zero") ||
		       g_str_has_prefix(path, "/dev/hugepages/");
	return !g_str_has_prefix(path, "/sys/");
}

bool maps_verbs_device(const struct mapping *mapping)
{
	return strstr(mapping->path, "/infiniband/uverbs");
}

int compare_threads(const void *left, const void *right)
{
	return ((const struct thread *)left)->id - ((const struct thread *)right)->id;
}
