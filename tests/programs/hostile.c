// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * hostile scribble|sweep|huge|circle|format|redirect|block
 *
 * Makes some objects, turns the trace library's memory against whoever reads it, and pauses.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <linux/fuse.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <trace-subpkg/abi/live.h>

#include "common/rc.h"

#define PAGE 4096
#define MOST_READ 512
/* The most that an object ends with. */
#define LAST_ZEROES 64

struct device {
	struct object object;
	struct rdma_core_verbs_open_device e;
	struct device_state state;
};

static int32_t *distance;
static struct live_root *root;

static int find_note(struct dl_phdr_info *info, size_t size, void *unused)
{
	for (int i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *header = &info->dlpi_phdr[i];
		char *name =
			header->p_type != PT_NOTE ?
				NULL :
				memmem((char *)info->dlpi_addr + header->p_vaddr, header->p_memsz,
				       LIVE_NOTE_NAME, sizeof(LIVE_NOTE_NAME));

		if (name)
			distance = (int32_t *)(name + ((sizeof(LIVE_NOTE_NAME) + 3) & ~3UL));
	}
	return 0;
}

static void *scribble(void *unused)
{
	struct map_slot *slots = map_slots(root->objects.table);
	size_t count = map_size(root->objects.table);
	uintptr_t *objects[16];
	unsigned int seed = 1;
	size_t found = 0;

	for (size_t i = 0; i < count && found < 16; i++)
		if (slots[i].key)
			objects[found++] = (uintptr_t *)slots[i].value;
	/* Each word is put back, so that a reader meets every mix of good and bad. */
	if (!found)
		errx(1, "there is no object");
	for (;;) {
		volatile uintptr_t *word = objects[rand_r(&seed) % found] + rand_r(&seed) % 10;
		uintptr_t before = *word;

		*word = rand_r(&seed) % 2 ? (uintptr_t)rand_r(&seed) * 0x100000001 :
					    (uintptr_t)root;
		sched_yield();
		*word = before;
	}
}

/* At least. The pool that an object lies in is zeroes after its last. */
static size_t size_of(const char *object)
{
	size_t size = MOST_READ;

	while (size > LAST_ZEROES && !object[size - LAST_ZEROES - 1])
		size--;
	return size;
}

/* Pauses with each word of each object spoilt in turn, as far as a reader looks. */
static void sweep(void)
{
	const uintptr_t values[] = { 0, 0x7fffffff7fffffff, UINTPTR_MAX, (uintptr_t)root };
	struct map_slot *slot;

	map_for_each(&root->objects, slot)
	{
		volatile uintptr_t *word = (uintptr_t *)slot->value;
		size_t size = slot->key ? size_of((const char *)slot->value) : 0;

		for (size_t at = 0; at < size; at += sizeof(*word), word++) {
			uintptr_t before = *word;

			for (size_t i = 0; i < sizeof(values) / sizeof(*values); i++) {
				*word = values[i];
				pause_for_signal();
			}
			*word = before;
		}
	}
	puts("swept");
}

static struct device *the_device(void)
{
	struct map_slot *slot;

	map_for_each(&root->objects, slot)
	{
		if (slot->key && ((struct object *)slot->value)->kind == OBJECT_DEVICE)
			return (struct device *)slot->value;
	}
	errx(1, "there is no device");
}

static void make_circle(void)
{
	struct gid_entry *first = the_device()->state.gids;

	first->next = first;
}

/* The note now leads to a copy of the root, in a page that may not be written. */
static const struct live_root *redirect(void)
{
	char *note_page = (char *)((uintptr_t)distance & ~(uintptr_t)(PAGE - 1));
	char *near = note_page;

	do
		near -= (size_t)256 * PAGE;
	while (mmap(near, PAGE, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != near);
	memcpy(near, root, sizeof(*root));
	if (mprotect(near, PAGE, PROT_READ) || mprotect(note_page, PAGE, PROT_READ | PROT_WRITE))
		err(1, "mprotect");
	*distance = (int32_t)(near - (char *)distance);
	return (struct live_root *)near;
}

/* A file system of one file, which never answers a read. */
static void *serve_file(void *fuse)
{
	static char buffer[FUSE_MIN_READ_BUFFER];
	const struct fuse_in_header *in = (void *)buffer;
	int fd = *(int *)fuse;

	while (read(fd, buffer, sizeof(buffer)) > 0) {
		struct fuse_init_out init = { .major = 7, .minor = 23, .max_write = PAGE };
		struct fuse_attr_out attr = { .attr = { .size = PAGE, .mode = S_IFREG | 0444 } };
		struct fuse_out_header out = { .unique = in->unique };
		struct fuse_open_out opened = {};
		struct iovec parts[2] = { { &out, sizeof(out) } };

		if (in->opcode == FUSE_READ || in->opcode == FUSE_INTERRUPT)
			continue;
		if (in->opcode == FUSE_INIT)
			parts[1] = (struct iovec){ &init, sizeof(init) };
		else if (in->opcode == FUSE_GETATTR)
			parts[1] = (struct iovec){ &attr, sizeof(attr) };
		else if (in->opcode == FUSE_OPEN)
			parts[1] = (struct iovec){ &opened, sizeof(opened) };
		else
			out.error = -ENOSYS;
		out.len = sizeof(out) + parts[1].iov_len;
		if (writev(fd, parts, 2) < 0)
			break;
	}
	return NULL;
}

static void block(void)
{
	static const char place[] = "/etc/passwd";
	static int fuse;
	struct stat status;
	char options[64];
	pthread_t server;
	void *page;
	int file;

	fuse = open("/dev/fuse", O_RDWR);
	snprintf(options, sizeof(options), "fd=%d,rootmode=100000,user_id=0,group_id=0", fuse);
	if (unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
	    mount("hostile", place, "fuse", 0, options))
		err(1, "mount");
	pthread_create(&server, NULL, serve_file, &fuse);
	file = open(place, O_RDONLY);
	page = fstat(file, &status) ? MAP_FAILED :
				      mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, file, 0);
	if (page == MAP_FAILED)
		err(1, "mmap");
	close(file);
	root->objects.table = (uintptr_t)page + 4;
}

int main(int argc, char **argv)
{
	struct ibv_context *context = open_first_device();
	const char *how = must(argv[1]);
	const struct live_root *watched;
	struct attachment before;
	pthread_t thread;

	prepare_pauses();
	must(create_rc(must(ibv_alloc_pd(context)),
		       must(ibv_create_cq(context, 1, NULL, NULL, 0))));
	dl_iterate_phdr(find_note, NULL);
	watched = root = (struct live_root *)((char *)must(distance) + *distance);
	if (!strcmp(how, "scribble"))
		pthread_create(&thread, NULL, scribble, NULL);
	else if (!strcmp(how, "sweep"))
		sweep();
	else if (!strcmp(how, "format"))
		the_device()->e.format_version = RDMA_TRACE_FORMAT + 1;
	else if (!strcmp(how, "huge"))
		root->objects.table |= MAP_BITS_MASK;
	else if (!strcmp(how, "circle"))
		make_circle();
	else if (!strcmp(how, "redirect"))
		watched = redirect();
	else
		block();
	before = watched->attachment;
	pause_for_signal();
	printf("{\"written\": %d}\n", memcmp(&before, &watched->attachment, sizeof(before)) != 0);
	fflush(stdout);
	_exit(0);
}
