// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "netlink.h"

#include <fcntl.h>

#include <netlink/netlink.h>

#include "system/subprocess.h"
#include "system/namespaces.h"
#include "system/process.h"

static const struct {
	int command;
	const char *objects;
} lists[] = {
	{ RDMA_NLDEV_CMD_RES_QP_GET, "QPs" },
	{ RDMA_NLDEV_CMD_RES_CQ_GET, "CQs" },
	{ RDMA_NLDEV_CMD_RES_CM_ID_GET, "CM ids" },
	{ RDMA_NLDEV_CMD_RES_MR_GET, "MRs" },
};

struct query {
	struct nl_sock *socket;
	/* Names by index. */
	GHashTable *devices;
	FILE *results;
	int error;
};

static int on_device(struct nl_msg *message, void *data)
{
	struct nlattr *name = nlmsg_find_attr(nlmsg_hdr(message), 0, ATTR(DEV_NAME));
	struct nlattr *index = nlmsg_find_attr(nlmsg_hdr(message), 0, ATTR(DEV_INDEX));
	struct query *query = data;

	if (name && index)
		g_hash_table_insert(query->devices, GINT_TO_POINTER(nla_get_u32(index)),
				    g_strdup(nla_get_string(name)));
	return NL_OK;
}

/* Handed over at once, so that what came before the deadline is kept. */
static void pass_on(const struct query *query, const struct nlmsghdr *header)
{
	fwrite(header, NLMSG_ALIGN(header->nlmsg_len), 1, query->results);
	subprocess_answer(query->results);
}

static int on_objects(struct nl_msg *message, void *query)
{
	pass_on(query, nlmsg_hdr(message));
	return NL_OK;
}

/* The kernel ends a list at the first object that it cannot query. libnl ignores its errno. */
static int on_done(struct nl_msg *message, void *data)
{
	const struct nlmsghdr *header = nlmsg_hdr(message);
	struct query *query = data;

	if (nlmsg_datalen(header) >= (int)sizeof(int))
		query->error = -*(const int *)nlmsg_data(header);
	return NL_STOP;
}

static int on_error(struct sockaddr_nl *kernel, struct nlmsgerr *error, void *data)
{
	struct query *query = data;

	query->error = -error->error;
	return NL_STOP;
}

/* Returns whether the list is whole. */
static bool ask(struct query *query, int command, int device, nl_recvmsg_msg_cb_t on_message)
{
	struct nl_msg *message =
		nlmsg_alloc_simple(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), NLM_F_DUMP);
	bool sent = message && (device < 0 || !nla_put_u32(message, ATTR(DEV_INDEX), device)) &&
		    nl_send_auto(query->socket, message) >= 0;

	nlmsg_free(message);
	query->error = 0;
	nl_socket_modify_cb(query->socket, NL_CB_VALID, NL_CB_CUSTOM, on_message, query);
	return sent && nl_recvmsgs_default(query->socket) >= 0 && !query->error;
}

static void report_failure(const struct query *query, const char *objects, const char *device)
{
	struct list_failure failure = { { sizeof(failure), LIST_FAILED }, .error = query->error };

	g_strlcpy(failure.objects, objects, sizeof(failure.objects));
	g_strlcpy(failure.device, device, sizeof(failure.device));
	pass_on(query, &failure.header);
}

static int connect_socket(void *socket)
{
	return nl_connect(socket, NETLINK_RDMA);
}

static bool connect_near(struct query *query, pid_t pid)
{
	g_autofree char *path = process_path(pid, "");

	/* Where we may not enter, devices are most often shared by all namespaces. */
	if (!query->socket ||
	    (in_network_of(open(path, O_DIRECTORY), connect_socket, query->socket) < 0 &&
	     connect_socket(query->socket) < 0))
		return false;
	nl_socket_disable_auto_ack(query->socket);
	/* The kernel walks its table from the start for each read, so reads are large. */
	nl_socket_set_msg_buf_size(query->socket, 32768);
	nl_socket_modify_cb(query->socket, NL_CB_FINISH, NL_CB_CUSTOM, on_done, query);
	nl_socket_modify_err_cb(query->socket, NL_CB_CUSTOM, on_error, query);
	return true;
}

/* The subprocess ends after this, so nothing is freed. */
void netlink_list(FILE *results, void *data)
{
	struct query query = { nl_socket_alloc(), g_hash_table_new(NULL, NULL), results };
	GHashTableIter devices;
	void *index, *name;

	if (!connect_near(&query, GPOINTER_TO_INT(data)) ||
	    !ask(&query, RDMA_NLDEV_CMD_GET, -1, on_device))
		report_failure(&query, "", "");
	/* The QPs of all devices come first, as time may run out. */
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
		g_hash_table_iter_init(&devices, query.devices);
		while (g_hash_table_iter_next(&devices, &index, &name))
			if (!ask(&query, lists[i].command, GPOINTER_TO_INT(index), on_objects))
				report_failure(&query, lists[i].objects, name);
	}
}
