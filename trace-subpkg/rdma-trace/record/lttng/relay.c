// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <gio/gio.h>

#include "backend.h"

#define CONTROL_PORT 5342
#define PATIENCE_SECONDS 15

static GSocketConnection *connection;

bool relay_connect(const struct settings *settings, struct fault *fault)
{
	g_autoptr(GSocketClient) client = g_socket_client_new();
	g_autoptr(GError) error = NULL;

	g_socket_client_set_enable_proxy(client, FALSE);
	g_socket_client_set_timeout(client, PATIENCE_SECONDS);
	connection = g_socket_client_connect_to_host(client, settings->relay_control, CONTROL_PORT,
						     NULL, &error);
	if (!connection)
		return fault_set(fault, FIX_RELAY, "cannot reach lttng-relayd at %s: %s",
				 settings->relay, error->message);
	g_socket_set_timeout(g_socket_connection_get_socket(connection), 0);
	return true;
}

/* The relay never speaks first, so there is something to read only once it has closed. */
bool relay_was_lost(void)
{
	return connection &&
	       g_socket_condition_check(g_socket_connection_get_socket(connection), G_IO_IN);
}
