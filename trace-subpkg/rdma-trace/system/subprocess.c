// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "subprocess.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* A child that dies wakes nobody, so the tool looks this often. */
#define CHECK_US (20 * G_TIME_SPAN_MILLISECOND)

enum reply {
	REPLY_NONE,
	REPLY_ANSWERED,
	REPLY_FINISHED
};

/* The start of the shared memory. Each side waits on the futex that the other writes. */
struct subprocess_mailbox {
	/* An enum subprocess_call, and an enum reply. */
	int call, reply;
	pid_t tool;
	/* Of the results, which follow. */
	size_t size;
};

/* In the child. */
static struct subprocess_mailbox *own_mailbox;
/* The process that started the first of a line of subprocesses. */
static pid_t tool;

static void post(int *word, int value)
{
	g_atomic_int_set(word, value);
	syscall(SYS_futex, word, FUTEX_WAKE, 1, NULL);
}

static void wait_while(int *word, int value, int64_t us)
{
	/* Not a struct timespec: on a 32-bit machine this call takes no 64-bit time_t. */
	const long timeout[] = { us / G_USEC_PER_SEC, us % G_USEC_PER_SEC * 1000 };

	syscall(SYS_futex, word, FUTEX_WAIT, value, timeout);
}

/* The standard descriptors too, or a reader of the tool's output would wait for a stuck child. */
static void close_all_but(const int keep[2], int memory)
{
	int nowhere = open("/dev/null", O_RDWR);
	DIR *dir;

	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(nowhere, fd);
	dir = opendir("/proc/self/fd");
	if (!dir)
		return;
	for (const struct dirent *entry; (entry = readdir(dir));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (fd > STDERR_FILENO && fd != dirfd(dir) && fd != memory && fd != keep[0] &&
		    fd != keep[1])
			close(fd);
	}
	closedir(dir);
}

static void hand_over(FILE *results, enum reply reply)
{
	fflush(results);
	g_atomic_pointer_set(&own_mailbox->size,
			     lseek(fileno(results), 0, SEEK_CUR) - sizeof(*own_mailbox));
	post(&own_mailbox->reply, reply);
}

G_NORETURN static void be_child(const struct subprocess_work *work, int memory)
{
	FILE *results = fdopen(memory, "w");

	/* Ctrl-C must not reach the child, as the parent still needs it afterwards. */
	setpgid(0, 0);
	close_all_but(work->keep, memory);
	work->run(results, work->data);
	if (fflush(results) || ferror(results))
		_exit(1);
	hand_over(results, REPLY_FINISHED);
	_exit(0);
}

bool subprocess_start(struct subprocess *subprocess, const struct subprocess_work *work,
		      struct fault *fault)
{
	struct subprocess_mailbox empty = { SUBPROCESS_QUIET, REPLY_NONE, getpid() };
	int memory = memfd_create("rdma-trace-subprocess", MFD_CLOEXEC);

	tool = own_mailbox ? tool : getpid();
	*subprocess =
		(struct subprocess){ .pid = -1, .mailbox = MAP_FAILED, .mapped = sizeof(empty) };
	if (memory >= 0 && write(memory, &empty, sizeof(empty)) == sizeof(empty))
		subprocess->mailbox = mmap(NULL, subprocess->mapped, PROT_READ | PROT_WRITE,
					   MAP_SHARED, memory, 0);
	if (subprocess->mailbox != MAP_FAILED)
		subprocess->pid = fork();
	if (!subprocess->pid) {
		own_mailbox = subprocess->mailbox;
		be_child(work, memory);
	}
	if (subprocess->pid < 0)
		fault_set(fault, "Name fewer processes, or raise the limits that ulimit -a shows.",
			  "cannot start a process to read another: %s", g_strerror(errno));
	close(memory);
	/* A later child that inherited it would keep the results in memory. */
	if (subprocess->pid > 0)
		madvise(subprocess->mailbox, subprocess->mapped, MADV_DONTFORK);
	else if (subprocess->mailbox != MAP_FAILED)
		munmap(subprocess->mailbox, subprocess->mapped);
	return subprocess->pid > 0;
}

bool subprocess_has_ended(struct subprocess *subprocess)
{
	subprocess->has_ended = subprocess->has_ended || waitpid(subprocess->pid, NULL, WNOHANG);
	return subprocess->has_ended;
}

static bool await_reply(struct subprocess *subprocess, enum reply wanted, int64_t deadline)
{
	int *reply = &subprocess->mailbox->reply;

	for (;;) {
		int64_t left = deadline - g_get_monotonic_time();
		/* Asked first, as the child may reply just before it ends. */
		bool is_over = left <= 0 || subprocess_has_ended(subprocess);
		int seen = g_atomic_int_get(reply);

		if (seen == wanted || is_over)
			return seen == wanted;
		wait_while(reply, seen, MIN(left, CHECK_US));
	}
}

/* A mapping can grow with its file, and needs no descriptor for that. */
static GBytes *read_results(struct subprocess *subprocess)
{
	size_t size = g_atomic_pointer_get(&subprocess->mailbox->size);
	size_t needed = sizeof(*subprocess->mailbox) + size;

	if (needed > subprocess->mapped) {
		subprocess->mailbox =
			mremap(subprocess->mailbox, subprocess->mapped, needed, MREMAP_MAYMOVE);
		if (subprocess->mailbox == MAP_FAILED)
			g_error("failed to allocate %zu bytes", needed);
		subprocess->mapped = needed;
	}
	return g_bytes_new(subprocess->mailbox + 1, size);
}

GBytes *subprocess_finish(struct subprocess *subprocess, int64_t deadline, bool *whole)
{
	GBytes *results;

	post(&subprocess->mailbox->call, SUBPROCESS_DISMISSED);
	*whole = await_reply(subprocess, REPLY_FINISHED, deadline);
	if (!subprocess_has_ended(subprocess)) {
		if (!*whole)
			kill(subprocess->pid, SIGKILL);
		waitpid(subprocess->pid, NULL, *whole ? 0 : WNOHANG);
	}
	results = read_results(subprocess);
	munmap(subprocess->mailbox, subprocess->mapped);
	return results;
}

bool subprocess_ask(struct subprocess *subprocess)
{
	/* An answer that came too late is out of date. */
	if (subprocess->is_asked && !await_reply(subprocess, REPLY_ANSWERED, 0))
		return false;
	subprocess->is_asked = true;
	g_atomic_int_set(&subprocess->mailbox->reply, REPLY_NONE);
	post(&subprocess->mailbox->call, SUBPROCESS_ASKED);
	return true;
}

GBytes *subprocess_await(struct subprocess *subprocess, int64_t deadline)
{
	if (!subprocess->is_asked || !await_reply(subprocess, REPLY_ANSWERED, deadline))
		return NULL;
	subprocess->is_asked = false;
	return read_results(subprocess);
}

enum subprocess_call subprocess_listen(FILE *results, int ms)
{
	int *call = &own_mailbox->call;

	wait_while(call, SUBPROCESS_QUIET, ms * G_TIME_SPAN_MILLISECOND);
	if (subprocess_is_orphan() || g_atomic_int_get(call) == SUBPROCESS_DISMISSED)
		return SUBPROCESS_DISMISSED;
	if (!g_atomic_int_compare_and_exchange(call, SUBPROCESS_ASKED, SUBPROCESS_QUIET))
		return SUBPROCESS_QUIET;
	fflush(results);
	lseek(fileno(results), sizeof(*own_mailbox), SEEK_SET);
	return SUBPROCESS_ASKED;
}

bool subprocess_is_orphan(void)
{
	return getppid() != own_mailbox->tool || (kill(tool, 0) && errno == ESRCH);
}

void subprocess_answer(FILE *results)
{
	hand_over(results, REPLY_ANSWERED);
}

void results_add(FILE *results, GVariant *value)
{
	g_autoptr(GVariant) own = g_variant_ref_sink(value);
	size_t size = g_variant_get_size(own);

	fwrite(&size, sizeof(size), 1, results);
	fwrite(g_variant_get_data(own), size, 1, results);
}

GVariant *results_next(GBytes *results, size_t *at, const char *type)
{
	g_autoptr(GBytes) part = NULL;
	size_t total, size;
	const char *bytes = g_bytes_get_data(results, &total);

	if (total - *at < sizeof(size))
		return NULL;
	memcpy(&size, bytes + *at, sizeof(size));
	if (size > total - *at - sizeof(size))
		return NULL;
	part = g_bytes_new(bytes + *at + sizeof(size), size);
	*at += sizeof(size) + size;
	return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type), part, false));
}
