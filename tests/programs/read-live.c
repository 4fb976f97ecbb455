// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * read-live PID: prints the live objects of another process, from its memory
 * alone, as a line of JSON each.
 */
#include <err.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <trace-subpkg/lib/live.h>

static int memory;

static void fetch(void *to, uintptr_t from, size_t size)
{
	if (pread(memory, to, size, (off_t)from) != (ssize_t)size)
		err(1, "cannot read %zu bytes at %#lx", size, (unsigned long)from);
}

static uintptr_t find_library(const char *pid)
{
	char line[4096];
	FILE *maps;

	snprintf(line, sizeof(line), "/proc/%s/maps", pid);
	maps = fopen(line, "r");
	while (maps && fgets(line, sizeof(line), maps))
		if (strstr(line, "/" RDMA_TRACE_SONAME))
			return strtoul(line, NULL, 16);
	errx(1, "process %s has no trace library", pid);
}

static uintptr_t find_in_notes(uintptr_t at, uintptr_t end)
{
	struct {
		ElfW(Nhdr) head;
		char name[(sizeof(LIVE_NOTE_NAME) + 3) & ~3];
		int32_t distance;
	} note;

	for (; at < end; at += sizeof(note.head) + ((note.head.n_namesz + 3) & ~3) +
			       ((note.head.n_descsz + 3) & ~3)) {
		fetch(&note, at, sizeof(note));
		if (note.head.n_type == LIVE_VERSION &&
		    !memcmp(note.name, LIVE_NOTE_NAME, sizeof(LIVE_NOTE_NAME)))
			return at + offsetof(typeof(note), distance) + note.distance;
	}
	return 0;
}

static uintptr_t find_root(uintptr_t library)
{
	uintptr_t root = 0;
	ElfW(Ehdr) header;
	ElfW(Phdr) segment;

	fetch(&header, library, sizeof(header));
	for (size_t i = 0; !root && i < header.e_phnum; i++) {
		fetch(&segment, library + header.e_phoff + i * sizeof(segment), sizeof(segment));
		if (segment.p_type == PT_NOTE && segment.p_align == 4)
			root = find_in_notes(library + segment.p_vaddr,
					     library + segment.p_vaddr + segment.p_memsz);
	}
	if (!root)
		errx(1, "the library has no note");
	return root;
}

static void print_object(uintptr_t address)
{
	struct {
		struct object object;
		struct rdma_core_verbs_create_qp e;
		struct qp_state state;
	} qp;
	char dev[8] = "";

	fetch(&qp.object, address, sizeof(qp.object));
	printf("{\"kind\": %u, \"sequence\": %u", qp.object.kind, qp.object.sequence);
	if (qp.object.kind == OBJECT_QP) {
		fetch(&qp, address, sizeof(qp));
		fetch(dev, (uintptr_t)qp.e.dev, sizeof(dev) - 1);
		printf(", \"dev\": \"%s\", \"qp_num\": %u, \"state\": %d", dev, qp.e.qp_num,
		       qp.state.attr.qp_state);
	}
	printf("}\n");
}

int main(int argc, char **argv)
{
	struct live_root root;
	struct map_slot slot;
	char path[64];

	if (argc != 2)
		errx(2, "usage: read-live PID");
	snprintf(path, sizeof(path), "/proc/%s/mem", argv[1]);
	memory = open(path, O_RDONLY);
	fetch(&root, find_root(find_library(argv[1])), sizeof(root));
	if (root.sequence & 1)
		errx(1, "the table is being changed");
	for (size_t i = 0; i < map_size(root.objects.table); i++) {
		fetch(&slot, (uintptr_t)(map_slots(root.objects.table) + i), sizeof(slot));
		if (slot.key)
			print_object(slot.value);
	}
	return 0;
}
