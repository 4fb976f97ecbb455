// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend.h"
#include "ctf/read/recording.h"
#include "message.h"

/* Local to the host, short enough for a socket's path, and LTTng needs it anyway. */
#define PRIVATE_HOME "/dev/shm/rdma-trace-daemon."
/* From LTTng 2.14: where a daemon is, where it waits for programs, and where they look. */
#define RUNDIR "LTTNG_RUNDIR"
#define CTL_PATH "LTTNG_UST_CTL_PATH"
#define APP_PATH "LTTNG_UST_APP_PATH"
#define STOP_PATIENCE_US (20 * G_USEC_PER_SEC)

/* The lock's file holds the struct process_status of a daemon that we started. */
static int lock = -1;
/* A daemon that we started, for as long as no other recording can have come to it. */
static volatile sig_atomic_t unshared;

static bool daemon_is_running(void)
{
	return CTL(lttng_session_daemon_alive)() == 1;
}

bool daemon_is_available(struct fault *fault)
{
	g_autofree char *program = g_find_program_in_path("lttng-sessiond");

	if (lttng_ctl_load(fault) && (program || daemon_is_running()))
		return true;
	if (!program)
		fault_set(fault, FIX_LTTNG_TOOLS,
			  "--backend lttng, --relay and --pid need lttng-sessiond");
	return false;
}

bool daemon_choose_home(struct fault *fault)
{
	char home[] = PRIVATE_HOME "XXXXXX";

	if (!getuid() || daemon_is_running())
		return true;
	if (!g_mkdtemp(home))
		return fault_set(fault, "Run `rdma-trace doctor`.", "cannot make %s: %s", home,
				 g_strerror(errno));
	g_setenv("LTTNG_HOME", home, TRUE);
	return true;
}

static const char *lttng_home(void)
{
	return g_getenv("LTTNG_HOME") ?: g_get_home_dir();
}

static bool home_is_private(void)
{
	const char *home = lttng_home();

	return getuid() && g_str_has_prefix(home, PRIVATE_HOME) &&
	       !strchr(home + strlen(PRIVATE_HOME), '/');
}

static char *run_folder(void)
{
	if (g_getenv(RUNDIR))
		return g_strdup(g_getenv(RUNDIR));
	return getuid() ? g_build_filename(lttng_home(), ".lttng", NULL) :
			  g_strdup("/var/run/lttng");
}

/* LTTng uses only the first of several folders. */
static bool has_socket(const char *folders, const char *prefix)
{
	g_autofree char *first = folders ? g_strndup(folders, strcspn(folders, ":")) : NULL;
	g_autoptr(GDir) files = first ? g_dir_open(first, 0, NULL) : NULL;
	const char *name;

	while (files && (name = g_dir_read_name(files)))
		if (g_str_has_prefix(name, prefix))
			return true;
	return false;
}

/* NULL if the daemon that runs waits for programs in the usual place. */
static char *find_app_path(void)
{
	static const char *const variables[] = { RUNDIR, CTL_PATH, APP_PATH };
	g_autofree char *folder = run_folder();

	if (!g_getenv(RUNDIR) && has_socket(folder, "lttng-ust-sock-"))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
		if (has_socket(g_getenv(variables[i]), "lttng-ust-sock-"))
			return g_strdup(g_getenv(variables[i]));
	return NULL;
}

void daemon_set_paths(void)
{
	g_autofree char *app_path = NULL;

	if (!daemon_is_running() || !has_socket(g_getenv(RUNDIR), "client-lttng-sessiond"))
		g_unsetenv(RUNDIR);
	if (daemon_is_running())
		app_path = find_app_path();
	g_unsetenv(CTL_PATH);
	if (app_path)
		g_setenv(APP_PATH, app_path, TRUE);
	else
		g_unsetenv(APP_PATH);
}

static char *lock_path(void)
{
	g_autofree char *folder = run_folder();

	return g_build_filename(folder, "rdma-trace.lock", NULL);
}

/* The last recording removes the lock file, so retry if the file that we locked is gone. */
static bool take_lock(int flags)
{
	g_autofree char *path = lock_path();
	struct stat file;

	while (lock < 0) {
		lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
		if (lock < 0)
			return false;
		if (flock(lock, LOCK_EX | flags) || fstat(lock, &file)) {
			daemon_unlock();
			return false;
		}
		if (!file.st_nlink)
			daemon_unlock();
	}
	recorder_say_busy();
	return true;
}

void daemon_unlock(void)
{
	if (lock >= 0)
		close(lock);
	lock = -1;
	if (!home_is_private())
		unshared = 0;
}

void daemon_kill_if_unshared(int number)
{
	/* It leads a process group, with its consumer. */
	if (unshared)
		kill(-unshared, SIGKILL);
}

static void detach(void *unused)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setsid();
}

static bool failed_to_start(int log, struct fault *fault)
{
	char text[256] = "";

	if (pread(log, text, sizeof(text) - 1, 0) <= 0)
		strcpy(text, "it said nothing");
	return fault_set(fault, "Run `lttng-sessiond --verbose` to see more.",
			 "lttng-sessiond did not start: %s",
			 g_strstrip(g_strdelimit(text, "\n", ' ')));
}

static bool start_daemon(const char *folder, int log, struct fault *fault)
{
	/*
	 * --load of a folder without sessions keeps saved ones from starting.
	 * --group keeps out users who could not stop it after us.
	 */
	const char *argv[] = { "lttng-sessiond", "--no-kernel", "--sig-parent", "--load", folder,
			       "--group=root",	 NULL };
	/* By default it drops for good a program that is stopped for five seconds. */
	g_auto(GStrv) variables =
		g_environ_setenv(g_get_environ(), "LTTNG_APP_SOCKET_TIMEOUT", "20", FALSE);
	struct process_status daemon = {};
	g_autoptr(GError) error = NULL;
	sigset_t news;
	GPid pid;

	sigemptyset(&news);
	sigaddset(&news, SIGUSR1);
	sigaddset(&news, SIGCHLD);
	if (!g_spawn_async_with_fds("/", (char **)argv, variables,
				    G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, detach, NULL,
				    &pid, -1, log, log, &error))
		return fault_set(fault, FIX_LTTNG_TOOLS, "%s", error->message);

	unshared = pid;
	while (sigwaitinfo(&news, NULL) != SIGUSR1) {
		if (waitpid(pid, NULL, WNOHANG)) {
			unshared = 0;
			return failed_to_start(log, fault);
		}
	}
	if (process_find(pid, &daemon) && pwrite(lock, &daemon, sizeof(daemon), 0) > 0)
		return true;
	kill(pid, SIGTERM);
	return fault_set(fault, "Make room there.", "cannot write in %s: %s", folder,
			 g_strerror(errno));
}

bool daemon_enter(const char *session, struct fault *fault)
{
	g_autofree char *folder = run_folder();
	bool started;
	int log;

	/* A tracee of the tracing group uses root's daemon, and has no folder to lock. */
	if (!take_lock(0)) {
		if (daemon_is_running())
			return true;
		g_mkdir_with_parents(folder, getuid() ? 0700 : 0755);
		if (!take_lock(0))
			return fault_set(fault, "Make that folder writable.",
					 "cannot start an LTTng daemon in %s: %s", folder,
					 g_strerror(errno));
	}
	stale_sweep(folder);
	stale_claim(folder, session);
	if (daemon_is_running())
		return true;

	log = memfd_create("lttng-sessiond", MFD_CLOEXEC);
	started = start_daemon(folder, log, fault);
	close(log);
	/* Someone else may have started one at the same moment. */
	return started || daemon_is_running();
}

/* Returns the number of recordings. others may be NULL. */
static int count_sessions(int *others)
{
	struct lttng_session *sessions = NULL;
	int ours = 0, count = CTL(lttng_list_sessions)(&sessions);

	for (int i = 0; i < count; i++)
		ours += g_str_has_prefix(sessions[i].name, RECORDING_PREFIX);
	free(sessions);
	if (others)
		*others = MAX(count, 0) - ours;
	return ours;
}

unsigned int daemon_count_others(void)
{
	glob_t homes = {};
	size_t count;

	glob(PRIVATE_HOME "*", GLOB_NOSORT, NULL, &homes);
	count = homes.gl_pathc - (homes.gl_pathc && home_is_private());
	globfree(&homes);
	return count + count_sessions(NULL);
}

static void stop_daemon(const struct process_status *daemon)
{
	gint64 deadline = g_get_monotonic_time() + STOP_PATIENCE_US;

	kill(daemon->pid, SIGTERM);
	while (process_still_runs(daemon)) {
		if (g_get_monotonic_time() > deadline)
			kill(daemon->pid, SIGKILL);
		g_usleep(2000);
	}
	unshared = 0;
	waitpid(daemon->pid, NULL, 0);
}

void daemon_leave(void)
{
	g_autofree char *folder = run_folder(), *path = lock_path();
	struct process_status daemon;
	int ours = 0, others = 0;

	stale_disclaim();
	/* Waiting for the lock may take long. If another recording runs, it will clean up. */
	if (!take_lock(LOCK_NB) && count_sessions(NULL))
		return;
	if (take_lock(0))
		stale_sweep(folder);
	if (pread(lock, &daemon, sizeof(daemon), 0) == sizeof(daemon) &&
	    process_still_runs(&daemon)) {
		ours = count_sessions(&others);
		if (!ours && !others)
			stop_daemon(&daemon);
		else if (!ours)
			complain("lttng-sessiond (process %d) stays: another session now uses it",
				 daemon.pid);
	}
	if (lock >= 0 && !ours)
		unlink(path);
	if (!ours && !others && home_is_private())
		folder_remove(lttng_home());
	daemon_unlock();
}
