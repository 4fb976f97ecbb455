// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <gio/gunixsocketaddress.h>

#include <libibverbs/trace_mode.h>
#include <trace-subpkg/abi/ring.h>

#include "tracees.h"
#include "notes.h"
#include "ctf/write/event_files.h"
#include "system/namespaces.h"

#define LTTNG_VARIABLE "RDMA_CORE_TRACE_RECORDER"
/* Each exec adds a writer. Readers need the list only if the pid is not unique. */
#define WRITERS_LISTED 16
/* A process may have thousands of descriptors, so looks at them get one part in this of the time. */
#define LOOKS_SHARE 100

struct tracee {
	struct process_status process;
	struct noted_process *note;
	int64_t next_look;
};

/* A connection whose line has not fully arrived. */
struct caller {
	pid_t pid;
	char line[512];
	size_t length;
};

/* struct tracee by pid, and the names of all that ever ran by their own pids. */
static GHashTable *running, *names;
/* By pid, the notes of those that have the ring and have not named their writer yet. */
static GHashTable *joining;
static GPtrArray *listeners;
static pid_t foreground_pid;
static struct noted_process *command_note;
static const struct tracee_hooks *hooks;

void tracees_set_variables(const char *name, bool ring)
{
	int asked = rdma_trace_parse_mode(g_getenv("RDMA_CORE_TRACE") ?: "", RDMA_TRACE_OFF);
	int kept = MAX(asked, 0) | (ring ? 0 : RDMA_TRACE_LTTNG);
	g_autofree char *mode = g_strconcat(kept & RDMA_TRACE_LTTNG ? ",lttng" : "",
					    kept & RDMA_TRACE_USDT ? ",usdt" : "",
					    kept & RDMA_TRACE_COUNTERS ? ",counters" : "", NULL);
	g_autofree char *socket = g_strconcat("@", name, NULL);

	g_setenv("RDMA_CORE_TRACE", *mode ? mode + 1 : "auto", TRUE);
	g_setenv(ring ? RING_VARIABLE : LTTNG_VARIABLE, socket, TRUE);
	/* Of two recordings around one command, the inner one gets it. */
	g_unsetenv(ring ? LTTNG_VARIABLE : RING_VARIABLE);
}

static bool is_stopped(const struct tracee *tracee)
{
	return g_ascii_toupper(tracee->process.state) == 'T';
}

/* A launcher resumes its ranks before it kills them, so the times of a stop are noted too. */
static void note_state(struct tracee *tracee, bool was_stopped)
{
	struct noted_process *note = tracee->note;

	if (!note)
		return;
	note->state = tracee->process.state == 'R' ? "running" : "sleeping";
	if (is_stopped(tracee))
		note->state = "stopped";
	if (is_stopped(tracee) == was_stopped)
		return;
	note->resumed_ns = was_stopped ? notes_now() : 0;
	if (!was_stopped)
		note->stopped_ns = notes_now();
}

static void look_at_event_files(struct tracee *tracee)
{
	int64_t begun = g_get_monotonic_time();

	if (!tracee->note || begun < tracee->next_look)
		return;
	note_event_files(&tracee->note->event_files, tracee->process.pid);
	tracee->next_look = begun + (g_get_monotonic_time() - begun) * LOOKS_SHARE *
					    (int64_t)g_hash_table_size(running);
}

static void note_end(struct tracee *tracee)
{
	if (!tracee->note)
		return;
	tracee->note->ended_ns = notes_now();
	tracee->note->running = false;
}

void tracees_add(const struct process_status *process, pid_t own_pid, bool attached)
{
	struct tracee *tracee = g_hash_table_lookup(running, GINT_TO_POINTER(process->pid));
	const char *refusal;

	/* One that has called exec joins again. */
	if (tracee && process->start_time && tracee->process.start_time == process->start_time)
		return;
	if (tracee)
		note_end(tracee);
	refusal = hooks->admit ? hooks->admit(process->pid) : NULL;
	if (refusal) {
		notes_add_untraced(own_pid, refusal);
		return;
	}

	tracee = g_new0(struct tracee, 1);
	tracee->process = *process;
	tracee->process.state = 0;
	tracee->note = notes_add_process(process, own_pid);
	if (tracee->note)
		tracee->note->attached = attached;
	if (process->parent == foreground_pid && !attached)
		command_note = tracee->note;
	g_hash_table_insert(running, GINT_TO_POINTER(process->pid), tracee);
	g_hash_table_insert(names, GINT_TO_POINTER(own_pid), g_strdup(process->name));
}

static struct noted_process *note_of(pid_t pid)
{
	const struct tracee *tracee = g_hash_table_lookup(running, GINT_TO_POINTER(pid));

	return tracee ? tracee->note : NULL;
}

static void add_writer(struct noted_process *note, uint32_t writer)
{
	if (note && note->writers->len < WRITERS_LISTED)
		g_ptr_array_add(note->writers, GUINT_TO_POINTER(writer));
}

void tracees_add_stand_in(pid_t pid, uint32_t writer)
{
	add_writer(note_of(pid), writer);
}

void tracees_join_ring(const struct request *request)
{
	struct process_status process = { .pid = request->pid };

	process_find(request->pid, &process);
	tracees_add(&process, request->own_pid, false);
	g_hash_table_insert(joining, GINT_TO_POINTER(request->pid), note_of(request->pid));
}

void tracees_add_writer(const struct request *request, uint32_t writer, const char *name)
{
	struct process_status process = { .pid = request->pid };
	void *note = NULL;
	bool has_joined =
		g_hash_table_steal_extended(joining, GINT_TO_POINTER(request->pid), NULL, &note);

	/* The process may have ended already. A forked child sent no "ring" line, so add it now. */
	g_strlcpy(process.name, name, sizeof(process.name));
	if (process_find(request->pid, &process) || !has_joined) {
		tracees_add(&process, request->own_pid, false);
		note = note_of(request->pid);
	}
	add_writer(note, writer);
}

static gboolean forget_if_ended(void *key, void *value, void *unused)
{
	struct tracee *tracee = value;
	bool was_stopped = is_stopped(tracee);

	if (process_refresh(&tracee->process)) {
		note_state(tracee, was_stopped);
		look_at_event_files(tracee);
		return FALSE;
	}
	note_end(tracee);
	if (hooks->release)
		hooks->release(tracee->process.pid);
	return TRUE;
}

bool tracees_check(void)
{
	g_hash_table_foreach_remove(running, forget_if_ended, NULL);
	return g_hash_table_size(running);
}

void tracees_end_command(int status)
{
	tracees_check();
	if (command_note)
		notes_split_status(status, &command_note->exit_status, &command_note->signal);
}

const char *tracees_name(pid_t own_pid)
{
	return g_hash_table_lookup(names, GINT_TO_POINTER(own_pid));
}

char *tracees_failure_in(pid_t own_pid)
{
	return g_strdup_printf("a failure in process %d (%s)", own_pid,
			       tracees_name(own_pid) ?: "unknown");
}

static void handle_line(struct caller *caller, GSocket *socket)
{
	bool is_library = g_str_has_prefix(g_strchomp(caller->line), RING_MAGIC " ");
	g_auto(GStrv) words =
		g_strsplit(caller->line + (is_library ? sizeof(RING_MAGIC) : 0), " ", 3);
	gint64 own_pid;

	if (g_strv_length(words) < 2 || is_library == !strcmp(words[0], "snapshot") ||
	    !g_ascii_string_to_signed(words[1], 10, 1, G_MAXINT, &own_pid, NULL))
		return;
	if (!strcmp(words[0], "untraced") && words[2])
		notes_add_untraced(own_pid, words[2]);
	else
		hooks->hear(&(struct request){ socket, caller->pid, own_pid, words[0],
					       words[2] ?: "" });
}

static gboolean on_readable(GSocket *socket, GIOCondition condition, void *data)
{
	struct caller *caller = data;
	gssize count = g_socket_receive(socket, caller->line + caller->length,
					sizeof(caller->line) - 1 - caller->length, NULL, NULL);

	caller->length += MAX(count, 0);
	if (strchr(caller->line, '\n'))
		handle_line(caller, socket);
	else if (count > 0 && caller->length < sizeof(caller->line) - 1)
		return G_SOURCE_CONTINUE;
	g_free(caller);
	return G_SOURCE_REMOVE;
}

static void admit_caller(GSocket *socket)
{
	g_autoptr(GCredentials) peer = g_socket_get_credentials(socket, NULL);
	g_autoptr(GSource) source = NULL;
	struct caller *caller;

	/* Any user can reach an abstract socket, but a command may change its user. */
	if (!peer ||
	    (!g_hash_table_contains(running,
				    GINT_TO_POINTER(g_credentials_get_unix_pid(peer, NULL))) &&
	     g_credentials_get_unix_user(peer, NULL) != getuid() &&
	     g_credentials_get_unix_user(peer, NULL) != 0 &&
	     !process_descends_from(g_credentials_get_unix_pid(peer, NULL), foreground_pid)))
		return;

	caller = g_new0(struct caller, 1);
	caller->pid = g_credentials_get_unix_pid(peer, NULL);
	if (g_socket_condition_check(socket, G_IO_IN) && !on_readable(socket, G_IO_IN, caller))
		return;
	source = g_socket_create_source(socket, G_IO_IN, NULL);
	g_source_set_callback(source, G_SOURCE_FUNC(on_readable), caller, NULL);
	g_source_attach(source, NULL);
}

static void accept_callers(GSocket *listener)
{
	/* Bounded, or callers that never pause would keep the recorder from all else. */
	for (int i = 0; i < SOMAXCONN; i++) {
		g_autoptr(GSocket) socket = g_socket_accept(listener, NULL, NULL);

		if (!socket)
			return;
		admit_caller(socket);
	}
}

void tracees_catch_up(void)
{
	for (guint i = 0; i < listeners->len; i++)
		accept_callers(listeners->pdata[i]);
}

static gboolean on_connection(GSocket *socket, GIOCondition condition, void *unused)
{
	accept_callers(socket);
	return G_SOURCE_CONTINUE;
}

static int make_socket(void *unused)
{
	return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
}

static bool listen_on(int fd, const char *name, GError **error)
{
	g_autoptr(GSocketAddress) address =
		g_unix_socket_address_new_with_type(name, -1, G_UNIX_SOCKET_ADDRESS_ABSTRACT);
	g_autoptr(GSocket) listener = g_socket_new_from_fd(fd, error);
	g_autoptr(GSource) source = NULL;

	if (listener)
		g_object_set(listener, "listen-backlog", SOMAXCONN, "blocking", FALSE, NULL);
	if (!listener || !g_socket_bind(listener, address, FALSE, error) ||
	    !g_socket_listen(listener, error))
		return false;
	source = g_socket_create_source(listener, G_IO_IN, NULL);
	g_source_set_callback(source, G_SOURCE_FUNC(on_connection), NULL, NULL);
	g_source_attach(source, NULL);
	g_ptr_array_add(listeners, g_steal_pointer(&listener));
	return true;
}

bool tracees_listen(const char *name, pid_t foreground, const struct tracee_hooks *chosen,
		    struct fault *fault)
{
	g_autoptr(GError) error = NULL;

	running = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	joining = g_hash_table_new(NULL, NULL);
	listeners = g_ptr_array_new();
	foreground_pid = foreground;
	hooks = chosen;
	return listen_on(make_socket(NULL), name, &error) ||
	       fault_set(fault, "Try again.", "%s", error->message);
}

bool tracees_listen_near(const char *name, pid_t pid, struct fault *fault)
{
	g_autofree char *path = process_path(pid, "");
	int fd, folder = open(path, O_DIRECTORY | O_CLOEXEC);
	g_autoptr(GError) error = NULL;

	fd = in_network_of(folder, make_socket, NULL);
	close(folder);
	if (fd < 0)
		return fault_set(fault, "Run rdma-trace as root, or in that namespace.",
				 "may not enter the network namespace of process %d", pid);
	/* The name is in use where we listen already. */
	return listen_on(fd, name, &error) ||
	       g_error_matches(error, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE) ||
	       fault_set(fault, "Try again.", "%s", error->message);
}
