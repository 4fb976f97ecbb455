// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/socket.h>
#include <unistd.h>

#include <gio/gio.h>
#include <gio/gunixsocketaddress.h>

#include "members.h"
#include "notes.h"
#include "session.h"

struct member {
	struct process_status process;
	struct json_object *note;
};

/* A connection whose line is on its way. */
struct caller {
	GSocketConnection *connection;
	pid_t pid;
	char line[512];
	size_t length;
};

/* struct member by pid, and the names of all that ever ran by their own pids. */
static GHashTable *running, *names;
static pid_t front_pid;

static void set_flag(struct member *member, const char *key, bool value)
{
	json_object_object_add(member->note, key, json_object_new_boolean(value));
}

void members_add(const struct process_status *process, pid_t own_pid, bool attached)
{
	struct member *member = g_hash_table_lookup(running, GINT_TO_POINTER(process->pid));

	/* One that has called exec joins again. */
	if (member && member->process.start_time == process->start_time)
		return;
	if (member)
		set_flag(member, "running", false);
	if (session_add_process(process->pid)) {
		notes_add_process("untraced", own_pid, "reason", "the LTTng daemon was gone");
		return;
	}

	member = g_new(struct member, 1);
	member->process = *process;
	member->note = notes_add_process("processes", own_pid, "name", process->name);
	set_flag(member, "attached", attached);
	set_flag(member, "running", true);
	g_hash_table_insert(running, GINT_TO_POINTER(process->pid), member);
	g_hash_table_insert(names, GINT_TO_POINTER(own_pid), g_strdup(process->name));
}

static gboolean let_go(void *key, void *value, void *unused)
{
	struct member *member = value;

	if (process_still_runs(&member->process))
		return FALSE;
	set_flag(member, "running", false);
	session_remove_process(member->process.pid);
	return TRUE;
}

unsigned int members_check(void)
{
	g_hash_table_foreach_remove(running, let_go, NULL);
	return g_hash_table_size(running);
}

const char *members_name(pid_t own_pid)
{
	return g_hash_table_lookup(names, GINT_TO_POINTER(own_pid));
}

static void obey(struct caller *caller, GSocket *socket)
{
	g_auto(GStrv) words = g_strsplit(g_strchomp(caller->line), " ", 3);
	struct process_status process;
	gint64 own_pid;

	if (g_strv_length(words) < 2 ||
	    !g_ascii_string_to_signed(words[1], 10, 1, G_MAXINT, &own_pid, NULL))
		return;
	if (!strcmp(words[0], "untraced") && words[2])
		notes_add_process("untraced", own_pid, "reason", words[2]);
	if (strcmp(words[0], "join") != 0)
		return;

	/* The daemon too knows a process by its socket's credentials. */
	if (process_find(caller->pid, &process))
		members_add(&process, own_pid, false);
	if (g_socket_send(socket, "", 1, NULL, NULL) < 0)
		notes_add_problem("the LTTng daemon was too slow for process %d, whose first "
				  "events are missing",
				  (int)own_pid);
}

static gboolean on_readable(GSocket *socket, GIOCondition condition, void *data)
{
	struct caller *caller = data;
	gssize count = g_socket_receive(socket, caller->line + caller->length,
					sizeof(caller->line) - 1 - caller->length, NULL, NULL);

	caller->length += MAX(count, 0);
	if (strchr(caller->line, '\n'))
		obey(caller, socket);
	else if (count > 0 && caller->length < sizeof(caller->line) - 1)
		return G_SOURCE_CONTINUE;
	g_object_unref(caller->connection);
	g_free(caller);
	return G_SOURCE_REMOVE;
}

static gboolean on_connection(GSocketService *service, GSocketConnection *connection,
			      GObject *unused, void *data)
{
	GSocket *socket = g_socket_connection_get_socket(connection);
	g_autoptr(GCredentials) peer = g_socket_get_credentials(socket, NULL);
	g_autoptr(GSource) source = NULL;
	struct caller *caller;

	/* Any user can reach an abstract socket, but a command may change its user. */
	if (!peer || (g_credentials_get_unix_user(peer, NULL) != getuid() &&
		      !process_descends_from(g_credentials_get_unix_pid(peer, NULL), front_pid)))
		return TRUE;

	caller = g_new0(struct caller, 1);
	caller->connection = g_object_ref(connection);
	caller->pid = g_credentials_get_unix_pid(peer, NULL);
	source = g_socket_create_source(socket, G_IO_IN, NULL);
	g_source_set_callback(source, G_SOURCE_FUNC(on_readable), caller, NULL);
	g_source_attach(source, NULL);
	return TRUE;
}

bool members_listen(const char *name, pid_t front, struct fault *fault)
{
	g_autoptr(GSocketAddress) address =
		g_unix_socket_address_new_with_type(name, -1, G_UNIX_SOCKET_ADDRESS_ABSTRACT);
	GSocketService *service = g_socket_service_new();
	g_autoptr(GError) error = NULL;

	running = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	front_pid = front;
	g_signal_connect(service, "incoming", G_CALLBACK(on_connection), NULL);
	g_socket_listener_set_backlog(G_SOCKET_LISTENER(service), SOMAXCONN);
	return g_socket_listener_add_address(G_SOCKET_LISTENER(service), address,
					     G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_DEFAULT, NULL,
					     NULL, &error) ||
	       fault_set(fault, "Try again.", "%s", error->message);
}
