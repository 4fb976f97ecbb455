// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core.h"
#include "system/environment.h"

#define MOST_NOTES ((size_t)256 << 20)
#define CORE_FIX "Name a core file of a program that ran on this kind of processor."

struct segment {
	uintptr_t start, end;
	uint64_t offset;
};

static int compare_segment(const void *key, const void *item)
{
	const struct segment *segment = item;
	uintptr_t address = *(const uintptr_t *)key;

	return (address >= segment->end) - (address < segment->start);
}

static const struct segment *segment_at(const struct core *core, uintptr_t address)
{
	return core->segments->len ? bsearch(&address, core->segments->data, core->segments->len,
					     sizeof(struct segment), compare_segment) :
				     NULL;
}

static ssize_t read_memory(const struct target *target, uintptr_t address, void *to, size_t size)
{
	const struct segment *segment;
	ssize_t done = 0, some = 1;

	while ((size_t)done < size && some > 0 &&
	       (segment = segment_at(target->core, address + done))) {
		some = pread64(target->memory, (char *)to + done,
			       MIN(size - done, segment->end - (address + done)),
			       (off64_t)(segment->offset + (address + done - segment->start)));
		done += MAX(some, 0);
	}
	return done ?: -1;
}

static GArray *list_mappings(const struct target *target)
{
	return g_array_ref(target->core->mappings);
}

static GArray *list_threads(const struct target *target)
{
	return g_array_ref(target->core->threads);
}

static bool find_resident(const struct target *target, uintptr_t address, size_t pages, bool *each)
{
	size_t page_size = sysconf(_SC_PAGESIZE);

	while (pages--)
		each[pages] = segment_at(target->core, address + pages * page_size);
	return true;
}

static const struct target_ops core_ops = { read_memory, list_mappings, list_threads,
					    find_resident };

static void add_thread(struct core *core, const void *note)
{
	struct elf_prstatus status;

	memcpy(&status, note, sizeof(status));
	if (!core->threads->len)
		core->signal = CLAMP(status.pr_cursig, 0, NSIG);
	g_array_append_vals(core->threads, &(struct thread){ status.pr_pid, '-' }, 1);
	g_hash_table_insert(core->registers, GINT_TO_POINTER(status.pr_pid),
			    g_memdup2(&status.pr_reg, sizeof(status.pr_reg)));
}

static void read_process(struct target *target, const void *note)
{
	struct elf_prpsinfo process;

	memcpy(&process, note, sizeof(process));
	target->traced_pid = target->status.pid = process.pr_pid;
	target->core->uid = process.pr_uid;
	memcpy(target->status.name, process.pr_fname, sizeof(process.pr_fname));
}

static uintptr_t word_at(const char *note, size_t index)
{
	uintptr_t word;

	memcpy(&word, note + index * sizeof(word), sizeof(word));
	return word;
}

/* A count and the page size; a start, an end and a page for each file; and then their names. */
static void add_files(GArray *files, const char *note, size_t size)
{
	size_t words = size / sizeof(uintptr_t), count = words >= 2 ? word_at(note, 0) : 0;
	const char *name, *end = note + size;

	if (!count || count > (words - 2) / 3)
		return;
	name = note + (2 + 3 * count) * sizeof(uintptr_t);
	for (size_t i = 0; i < count && memchr(name, 0, end - name); i++, name += strlen(name) + 1)
		g_array_append_vals(files,
				    &(struct mapping){ word_at(note, 2 + 3 * i),
						       word_at(note, 3 + 3 * i), g_strdup(name),
						       word_at(note, 4 + 3 * i) * word_at(note, 1),
						       .is_code = true },
				    1);
}

static void read_notes(struct target *target, Elf_Data *notes)
{
	size_t name, at;
	GElf_Nhdr note;

	for (size_t next = 0; (next = gelf_getnote(notes, next, &note, &name, &at));) {
		const char *data = (char *)notes->d_buf + at;

		if (note.n_namesz != sizeof("CORE") ||
		    memcmp((char *)notes->d_buf + name, "CORE", sizeof("CORE")) != 0)
			continue;
		if (note.n_type == NT_PRSTATUS && note.n_descsz >= sizeof(struct elf_prstatus))
			add_thread(target->core, data);
		else if (note.n_type == NT_PRPSINFO && note.n_descsz >= sizeof(struct elf_prpsinfo))
			read_process(target, data);
		else if (note.n_type == NT_FILE)
			add_files(target->core->mappings, data, note.n_descsz);
		for (size_t i = 0;
		     note.n_type == NT_AUXV && i + 1 < note.n_descsz / sizeof(uintptr_t); i += 2)
			if (word_at(data, i) == AT_EXECFN)
				target->core->name = word_at(data, i + 1);
	}
}

static int by_start(const void *left, const void *right)
{
	uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;

	return (a > b) - (a < b);
}

/* The core's mappings are those of files so far. gdb writes no segment for most of them. */
static void add_segment(struct core *core, GArray *anonymous, const GElf_Phdr *load)
{
	struct mapping *file = (struct mapping *)mapping_at(core->mappings, load->p_vaddr);
	struct mapping mapping = { load->p_vaddr, load->p_vaddr + load->p_memsz,
				   .is_private_data = load->p_flags & PF_W,
				   .is_code = load->p_flags & PF_X };

	if (mapping.end <= mapping.start || load->p_filesz > load->p_memsz)
		return;
	if (load->p_filesz)
		g_array_append_vals(core->segments,
				    &(struct segment){ mapping.start,
						       mapping.start + load->p_filesz,
						       load->p_offset },
				    1);
	if (file) {
		file->is_private_data = mapping.is_private_data;
		file->is_code = mapping.is_code;
	} else {
		mapping.path = g_strdup("");
		g_array_append_val(anonymous, mapping);
	}
}

/* Returns how long the file should be. */
static uint64_t read_headers(struct target *target, Elf *elf, uint64_t size)
{
	g_autoptr(GArray) anonymous = g_array_new(false, false, sizeof(struct mapping));
	struct core *core = target->core;
	uint64_t needed = 0;
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
		if (header.p_filesz)
			needed = MAX(needed, header.p_offset + header.p_filesz);
		if (header.p_type == PT_NOTE && header.p_filesz <= MOST_NOTES && needed <= size)
			read_notes(target, elf_getdata_rawchunk(elf, (int64_t)header.p_offset,
								header.p_filesz, ELF_T_NHDR));
	}
	g_array_sort(core->mappings, by_start);
	for (int i = 0; gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			add_segment(core, anonymous, &header);
	g_array_append_vals(core->mappings, anonymous->data, anonymous->len);
	g_array_sort(core->mappings, by_start);
	g_array_sort(core->segments, by_start);
	g_array_sort(core->threads, compare_threads);
	return needed;
}

/* The linker's name for this program's own header. */
extern const ElfW(Ehdr) __ehdr_start; /* NOLINT(bugprone-reserved-identifier) */

static bool is_native(const GElf_Ehdr *header)
{
	return header->e_machine == __ehdr_start.e_machine &&
	       !memcmp(header->e_ident, __ehdr_start.e_ident, EI_VERSION);
}

static bool read_core(struct target *target, const char *path, uint64_t size, struct fault *fault)
{
	Elf *elf = elf_version(EV_CURRENT) ? elf_begin(target->memory, ELF_C_READ, NULL) : NULL;
	GElf_Ehdr header;
	uint64_t needed;

	if (!gelf_getehdr(elf, &header) || header.e_type != ET_CORE)
		fault_set(fault, "If it is compressed, unpack it: `coredumpctl dump` does so.",
			  "%s is no core file", path);
	else if (!is_native(&header))
		fault_set(fault, CORE_FIX, "%s is the core of another kind of processor", path);
	else if ((needed = read_headers(target, elf, size)) > size || !needed)
		fault_set(fault,
			  "Copy it again, or raise `ulimit -c` and make room where cores go.",
			  "%s is cut short, after %" G_GUINT64_FORMAT " bytes", path, size);
	else if (target->status.pid <= 0 || !target->core->threads->len)
		fault_set(fault, CORE_FIX, "%s is damaged: it names no process", path);
	elf_end(elf);
	return !fault->cause;
}

bool core_open(struct target *target, const char *path, struct fault *fault)
{
	struct core *core = g_new(struct core, 1);
	struct stat about;

	*core = (struct core){ mappings_new(), g_array_new(false, false, sizeof(struct segment)),
			       g_array_new(false, false, sizeof(struct thread)),
			       g_hash_table_new_full(NULL, NULL, NULL, g_free) };
	*target = (struct target){ .ops = &core_ops,
				   .status.state = 'X',
				   .folder = -1,
				   .core = core,
				   .memory = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) };
	if (target->memory < 0 || fstat(target->memory, &about)) {
		fault_set(fault, CORE_FIX, "cannot read %s: %s", path, g_strerror(errno));
	} else if (!S_ISREG(about.st_mode)) {
		fault_set(fault, CORE_FIX, "%s is no plain file", path);
	} else if (read_core(target, path, about.st_size, fault)) {
		core->time = about.st_mtim.tv_sec * INT64_C(1000000000) + about.st_mtim.tv_nsec;
		/* It tells the objects of two cores apart. */
		target->status.start_time = about.st_ino;
		return true;
	}
	core_close(target);
	return false;
}

void core_close(struct target *target)
{
	target_close(target);
	g_array_unref(target->core->mappings);
	g_array_unref(target->core->segments);
	g_array_unref(target->core->threads);
	g_hash_table_unref(target->core->registers);
	g_clear_pointer(&target->core, g_free);
}

/* Texts follow each other there: the arguments, and then the variables. An empty one lies before. */
char **core_environment(const struct target *target)
{
	const struct segment *stack = segment_at(target->core, target->core->name);
	size_t size = stack ? MIN(target->core->name - stack->start, ENVIRONMENT_MAX_BYTES) : 0,
	       first = size;
	g_autofree char *block = g_malloc0(size + 1);

	if (!size || !target_read(target, target->core->name - size, block, size))
		return NULL; /* NOLINT(clang-analyzer-unix.Malloc): it misses g_autofree. */
	while (first > 1 && (block[first - 1] || block[first - 2]))
		first--;
	return environment_split(block + first, size - first);
}

const elf_gregset_t *core_registers(const struct target *target, pid_t thread)
{
	return g_hash_table_lookup(target->core->registers, GINT_TO_POINTER(thread));
}
