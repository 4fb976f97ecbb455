// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "errand.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define QUESTION '?'
#define ANSWER '!'
#define FAREWELL '.'

static bool say(int line, char word)
{
	return send(line, &word, 1, MSG_NOSIGNAL) == 1;
}

/* Also the standard ones: whoever reads the tool's output must not wait for the child. */
static void close_all_but(const int *kept, size_t count)
{
	g_autoptr(GDir) dir = g_dir_open("/proc/self/fd", 0, NULL);
	g_autoptr(GArray) others = g_array_new(false, false, sizeof(int));
	int nowhere = open("/dev/null", O_RDWR);

	for (const char *name; dir && (name = g_dir_read_name(dir));) {
		int fd = (int)strtol(name, NULL, 10);
		bool keep = fd <= STDERR_FILENO;

		for (size_t i = 0; i < count; i++)
			keep |= kept[i] == fd;
		if (!keep)
			g_array_append_val(others, fd);
	}
	g_clear_pointer(&dir, g_dir_close);
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(nowhere, fd);
	for (guint i = 0; i < others->len; i++)
		close(g_array_index(others, int, i));
}

G_NORETURN static void be_child(const struct errand_work *work, int line, int results)
{
	int kept[] = { line, results, work->keep[0], work->keep[1] };
	FILE *file = fdopen(results, "w");

	/* Out of the terminal's reach: after Ctrl-C the parent still needs it. */
	setpgid(0, 0);
	close_all_but(kept, G_N_ELEMENTS(kept));
	work->run(file, line, work->data);
	_exit(fclose(file) || !say(line, FAREWELL));
}

bool errand_start(struct errand *errand, const struct errand_work *work, struct fault *fault)
{
	int line[2] = { -1, -1 };

	*errand = (struct errand){ .pid = -1 };
	errand->results = memfd_create("rdma-trace-errand", MFD_CLOEXEC);
	if (errand->results >= 0 && !socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line))
		errand->pid = fork();
	if (errand->pid < 0) {
		fault_set(fault, "Name fewer processes, or raise the limits that ulimit -a shows.",
			  "cannot start a process to read another: %s", g_strerror(errno));
		close(errand->results);
		close(line[0]);
		close(line[1]);
		return false;
	}
	if (!errand->pid)
		be_child(work, line[1], errand->results);
	close(line[1]);
	errand->line = line[0];
	return true;
}

/* 0 if nothing is said by the deadline, and -1 if the other side has gone. */
static int hear(int line, int64_t deadline)
{
	struct pollfd other = { .fd = line, .events = POLLIN };
	int ready;
	char word;

	do
		ready = poll(&other, 1, (int)MAX(0, (deadline - g_get_monotonic_time()) / 1000));
	while (ready < 0 && errno == EINTR);
	if (!ready)
		return 0;
	return read(line, &word, 1) == 1 ? word : -1;
}

static GBytes *read_results(const struct errand *errand)
{
	struct stat status = {};
	ssize_t size;
	char *bytes;

	fstat(errand->results, &status);
	bytes = g_malloc(status.st_size);
	size = pread(errand->results, bytes, status.st_size, 0);
	return g_bytes_new_take(bytes, MAX(size, 0));
}

GBytes *errand_finish(struct errand *errand, int64_t deadline, bool *whole)
{
	GBytes *results;
	int word;

	shutdown(errand->line, SHUT_WR);
	while ((word = hear(errand->line, deadline)) == ANSWER)
		;
	*whole = word == FAREWELL;
	if (!*whole)
		kill(errand->pid, SIGKILL);
	waitpid(errand->pid, NULL, word ? 0 : WNOHANG);
	results = read_results(errand);
	close(errand->results);
	close(errand->line);
	return results;
}

void errand_ask(struct errand *errand)
{
	/* An answer that came too late is out of date. */
	if (!errand->is_asked || hear(errand->line, 0) == ANSWER)
		errand->is_asked = say(errand->line, QUESTION);
}

GBytes *errand_await(struct errand *errand, int64_t deadline)
{
	if (!errand->is_asked || hear(errand->line, deadline) != ANSWER)
		return NULL;
	errand->is_asked = false;
	return read_results(errand);
}

enum errand_call errand_listen(FILE *results, int line, int ms)
{
	int word = hear(line, g_get_monotonic_time() + ms * G_TIME_SPAN_MILLISECOND);

	if (word != QUESTION)
		return word ? ERRAND_DISMISSED : ERRAND_QUIET;
	rewind(results);
	return ftruncate(fileno(results), 0) ? ERRAND_DISMISSED : ERRAND_ASKED;
}

void errand_answer(FILE *results, int line)
{
	fflush(results);
	say(line, ANSWER);
}
