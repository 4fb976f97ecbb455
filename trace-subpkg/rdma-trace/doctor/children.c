// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <signal.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "children.h"
#include "message.h"

#define PATIENCE_US (20 * G_TIME_SPAN_SECOND)
#define GRACE_US (3 * G_TIME_SPAN_SECOND)
#define NAP_US (5 * G_TIME_SPAN_MILLISECOND)

static volatile sig_atomic_t interruption;
static bool timed_out;

/* There the dynamic linker is run as the program, by a script beside its folder. */
bool is_in_bundle(void)
{
	return !getauxval(AT_BASE);
}

const char *own_program(void)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *script = g_canonicalize_filename("../../rdma-trace", self ?: "/");

	return g_intern_string(self && !is_in_bundle() ? self : script);
}

static void note_signal(int number)
{
	interruption = number;
}

void children_catch_signals(void)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM };

	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		if (signal(numbers[i], note_signal) == SIG_IGN)
			signal(numbers[i], SIG_IGN);
}

int children_interruption(void)
{
	return interruption;
}

bool children_timed_out(void)
{
	return timed_out;
}

/* A child with a launcher's rank would be taken for a part of a job whose rest is missing. */
static void forget_ranks(GSubprocessLauncher *launcher)
{
	g_auto(GStrv) names = g_listenv();

	for (char **name = names; *name; name++)
		if (g_str_has_suffix(*name, "RANK") || g_str_has_suffix(*name, "_PROCID"))
			g_subprocess_launcher_unsetenv(launcher, *name);
}

GSubprocess *child_start(const char *folder, const char *name, const char *const *words)
{
	g_autoptr(GSubprocessLauncher) launcher =
		g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_PIPE);
	g_autofree char *out = g_strdup_printf("%s/%s.out", folder, name);
	g_autofree char *err = g_strdup_printf("%s/%s.err", folder, name);
	g_autoptr(GPtrArray) argv = g_ptr_array_new();
	g_autoptr(GError) error = NULL;
	GSubprocess *child;

	g_ptr_array_add(argv, (char *)own_program());
	do
		g_ptr_array_add(argv, (char *)*words);
	while (*words++);
	g_subprocess_launcher_set_environ(launcher, environ);
	forget_ranks(launcher);
	g_subprocess_launcher_set_stdout_file_path(launcher, out);
	g_subprocess_launcher_set_stderr_file_path(launcher, err);
	child = g_subprocess_launcher_spawnv(launcher, (const char **)argv->pdata, &error);
	if (!child)
		complain("%s", error->message);
	return child;
}

/* GLib's own thread reaps it. */
static bool is_running(GSubprocess *child)
{
	return g_subprocess_get_identifier(child);
}

/* Waits for the child's end, or for the file if there is one. */
static void await(GSubprocess *child, const char *path)
{
	int64_t deadline = g_get_monotonic_time() + PATIENCE_US;

	while (is_running(child) && (!path || access(path, F_OK)) && !interruption && !timed_out) {
		g_usleep(NAP_US);
		timed_out = g_get_monotonic_time() > deadline;
	}
}

bool child_await_file(GSubprocess *child, const char *path)
{
	await(child, path);
	return !access(path, F_OK);
}

/* A process that is stuck in a driver outlives any signal, so it is not waited for. */
static void end_by_force(GSubprocess *child)
{
	int64_t deadline = g_get_monotonic_time() + GRACE_US;

	g_subprocess_send_signal(child, SIGTERM);
	while (is_running(child) && g_get_monotonic_time() < deadline)
		g_usleep(NAP_US);
	g_subprocess_force_exit(child);
}

int child_finish(GSubprocess *child)
{
	int status = -1;

	if (!child)
		return status;
	g_output_stream_close(g_subprocess_get_stdin_pipe(child), NULL, NULL);
	await(child, NULL);
	if (is_running(child))
		end_by_force(child);
	else if (g_subprocess_get_if_exited(child))
		status = g_subprocess_get_exit_status(child);
	g_object_unref(child);
	return status;
}
