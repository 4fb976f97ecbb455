// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * steps STEP[=COUNT]...
 *
 * A host for the shim. Takes the steps of the table at the end in the order
 * given, and prints what a program can notice as lines of JSON.
 */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/rc.h"

#define THREADS 8

static struct ibv_context *context;
static struct loop loop;
static pthread_barrier_t barrier;

static int count_entries(const char *path)
{
	DIR *dir = must(opendir(path));
	int count = 0;

	while (readdir(dir))
		count++;
	closedir(dir);
	return count - 2;
}

static int print_library(struct dl_phdr_info *info, size_t size, void *data)
{
	const char *name = basename(info->dlpi_name);

	if (strstr(name, "lttng") || strstr(name, "librdma-core-trace"))
		printf("%s ", name);
	return 0;
}

static void step_state(void)
{
	printf("{\"secure\": %lu, \"threads\": %d, \"descriptors\": %d, \"loaded\": \"",
	       getauxval(AT_SECURE), count_entries("/proc/self/task"),
	       count_entries("/proc/self/fd"));
	dl_iterate_phdr(print_library, NULL);
	puts("\"}");
}

static void step_list(void)
{
	ibv_free_device_list(must(ibv_get_device_list(NULL)));
}

static void step_open(void)
{
	struct ibv_device **devices = must(ibv_get_device_list(NULL));
	int error;

	dlerror();
	errno = EDOM;
	context = ibv_open_device(must(devices[0]));
	error = errno;
	must(context);
	printf("{\"errno\": %d, \"dlerror\": %s}\n", error, dlerror() ? "true" : "false");
	ibv_free_device_list(devices);
}

static void step_pd(void)
{
	must(!ibv_dealloc_pd(must(ibv_alloc_pd(context))));
}

static void *open_together(void *unused)
{
	pthread_barrier_wait(&barrier);
	must(!ibv_close_device(open_first_device()));
	return NULL;
}

static void step_race(void)
{
	pthread_t threads[THREADS];

	pthread_barrier_init(&barrier, NULL, THREADS);
	for (int i = 0; i < THREADS; i++)
		must(!pthread_create(&threads[i], NULL, open_together, NULL));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void *trace_for_ever(void *device)
{
	for (;;) {
		must(!ibv_dealloc_pd(must(ibv_alloc_pd(device))));
		usleep(10);
	}
	return NULL;
}

static void step_busy(void)
{
	pthread_t thread;

	must(!pthread_create(&thread, NULL, trace_for_ever, open_first_device()));
}

/* The child makes a call that no other step does, and leaves through exit(). */
static void step_fork(void)
{
	pid_t child = fork();
	int status;

	if (!child) {
		ibv_close_device(context);
		exit(0);
	}
	must(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void step_connect(void)
{
	loop_open(&loop);
}

static void step_write(void)
{
	static uint64_t wr_id;

	loop_write(&loop, ++wr_id);
}

static void step_disconnect(void)
{
	loop_close(&loop);
}

static const struct step {
	const char *name;
	void (*take)(void);
} steps[] = {
	{ "state", step_state },       { "list", step_list },
	{ "open", step_open },	       { "pd", step_pd },
	{ "race", step_race },	       { "busy", step_busy },
	{ "fork", step_fork },	       { "connect", step_connect },
	{ "write", step_write },       { "disconnect", step_disconnect },
	{ "pause", pause_for_signal }, {},
};

int main(int argc, char **argv)
{
	prepare_pauses();
	for (int i = 1; i < argc; i++) {
		char *count = argv[i];
		const char *name = strsep(&count, "=");
		const struct step *step = steps;

		while (step->name && strcmp(step->name, name) != 0)
			step++;
		if (!step->name)
			errx(2, "no step '%s'", name);
		for (int n = count ? atoi(count) : 1; n > 0; n--)
			step->take();
	}
	return 0;
}
