// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* rdma-trace snapshot: asks a flight recording's recorder to write what it holds. */
#include <inttypes.h>
#include <unistd.h>

#include <gio/gunixsocketaddress.h>

#include "command.h"
#include "message.h"
#include "ctf/notes.h"
#include "system/fault.h"
#include "text.h"

/* For a slow disk. */
#define PATIENCE_SECONDS 60
#define FIX_FLIGHT "Name the folder of a running `rdma-trace record --flight`."

static bool check_notes(const struct notes *notes, const char *folder, struct fault *fault)
{
	if (!notes->flight)
		return fault_set(fault, "Its events are on the disk already: read them there.",
				 "%s is not a flight recording", folder);
	if (!*notes->recorder)
		return fault_set(fault, "Record with the ring, which is the default.",
				 "%s is recorded through LTTng", folder);
	return true;
}

/* NULL if there is no answer. */
static struct json_object *ask(const struct notes *notes, struct fault *fault)
{
	g_autoptr(GSocketAddress) address = g_unix_socket_address_new_with_type(
		notes->recorder, -1, G_UNIX_SOCKET_ADDRESS_ABSTRACT);
	g_autoptr(GSocketClient) client = g_socket_client_new();
	g_autofree char *line = g_strdup_printf("snapshot %d\n", getpid());
	g_autoptr(GSocketConnection) connection = NULL;
	struct json_object *answer;
	char text[1024] = "";

	g_socket_client_set_timeout(client, PATIENCE_SECONDS);
	g_socket_client_set_enable_proxy(client, FALSE);
	connection = g_socket_client_connect(client, G_SOCKET_CONNECTABLE(address), NULL, NULL);
	if (!connection) {
		fault_set(fault, "Run this beside it, in the same container, while it records.",
			  "the recording has ended, or is not here. It was made on %s",
			  notes->host);
		return NULL;
	}
	g_socket_send(g_socket_connection_get_socket(connection), line, strlen(line), NULL, NULL);
	g_input_stream_read_all(g_io_stream_get_input_stream(G_IO_STREAM(connection)), text,
				sizeof(text) - 1, NULL, NULL, NULL);
	answer = json_tokener_parse(text);
	if (!answer)
		fault_set(fault, "Check that it is not stopped, and run this as its user.",
			  "the recorder did not answer");
	return answer;
}

static const char *text_in(struct json_object *answer, const char *key)
{
	return json_object_get_string(json_object_object_get(answer, key)) ?: "";
}

static void print_answer(struct json_object *answer, const char *parent)
{
	g_autofree char *path = g_build_filename(parent, text_in(answer, "folder"), NULL);
	g_autofree char *folder = text_for_operand(path);

	complain("wrote %s events, %s lost. Next: rdma-trace explain %s", text_in(answer, "events"),
		 text_in(answer, "lost"), folder);
}

static int snapshot(char **operands)
{
	struct json_object *answer = NULL;
	g_autofree char *path = NULL, *text = NULL;
	g_autoptr(Notes) notes = NULL;
	g_auto(Fault) fault = {};

	if (!operands[0] || operands[1])
		return usage_error("snapshot takes the folder of one flight recording");
	path = g_build_filename(operands[0], NOTES_NAME, NULL);
	if (g_file_get_contents(path, &text, NULL, NULL))
		notes = notes_parse(text);
	if (!notes)
		fault_set(&fault, FIX_FLIGHT, "%s has no " NOTES_NAME " that can be read",
			  operands[0]);
	else if (check_notes(notes, operands[0], &fault))
		answer = ask(notes, &fault);
	if (*text_in(answer, "error"))
		fault_set(&fault, "The recording goes on.", "%s", text_in(answer, "error"));
	if (fault.cause)
		fault_print(&fault, "cannot take a snapshot");
	else
		print_answer(answer, operands[0]);
	json_object_put(answer);
	return fault.cause ? EXIT_TROUBLE : 0;
}

COMMAND(snapshot, .operands = "DIR", .summary = "write what a running flight recording holds now",
	.run = snapshot);
