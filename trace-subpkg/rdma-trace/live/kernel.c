// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "kernel.h"

#include <netdb.h>
#include <string.h>

#include <infiniband/verbs.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>
#include <rdma/rdma_netlink.h>

#include "read/catalogue.h"
#include "system/namespaces.h"

#define ATTR(name) RDMA_NLDEV_ATTR_##name

struct query;

struct kind {
	int command, table;
	void (*add)(struct query *query, struct nlattr **entry);
};

struct query {
	struct nl_sock *socket;
	GHashTable *threads;
	/* "DEVICE NUMBER" of each QP that is known to be the target's. */
	GHashTable *qps;
	/* Names by index. */
	GHashTable *devices;
	const char *device;
	const struct kind *kind;
	FILE *sheet;
	int added;
};

static int64_t number(struct nlattr **entry, int name)
{
	if (!entry[name])
		return RDMA_ABSENT;
	switch (nla_len(entry[name])) {
	case sizeof(uint8_t):
		return nla_get_u8(entry[name]);
	case sizeof(uint32_t):
		return nla_get_u32(entry[name]);
	default:
		return (int64_t)nla_get_u64(entry[name]);
	}
}

static char *qp_key(const char *device, int64_t qp_num)
{
	return g_strdup_printf("%s %" G_GINT64_FORMAT, device, qp_num);
}

static bool is_targets(const struct query *query, struct nlattr **entry)
{
	g_autofree char *key = qp_key(query->device, number(entry, ATTR(RES_LQPN)));

	return g_hash_table_contains(query->threads,
				     GINT_TO_POINTER(number(entry, ATTR(RES_PID)))) ||
	       g_hash_table_contains(query->qps, key);
}

static const char *label(enum event_id id, const char *field, int64_t value)
{
	return field_label(event_type_field(event_type(id), field), value);
}

static void add_qp(struct query *query, struct nlattr **entry)
{
	struct rdma_core_dump_kernel_qp e = {
		.dev = query->device,
		.port_num = (int16_t)number(entry, ATTR(PORT_INDEX)),
		.qp_num = number(entry, ATTR(RES_LQPN)),
		.qp_type = label(EV(create_qp), "qp_type", number(entry, ATTR(RES_TYPE))),
		.qp_state = label(EV(modify_qp), "qp_state", number(entry, ATTR(RES_STATE))),
		.dest_qp_num = number(entry, ATTR(RES_RQPN)),
		.sq_psn = number(entry, ATTR(RES_SQ_PSN)),
		.rq_psn = number(entry, ATTR(RES_RQ_PSN)),
	};

	sheet_add(query->sheet, EV_DUMP(kernel_qp), &e);
}

static void add_cq(struct query *query, struct nlattr **entry)
{
	sheet_add(query->sheet, EV_DUMP(kernel_cq),
		  &(struct rdma_core_dump_kernel_cq){ query->device, number(entry, ATTR(RES_CQN)),
						      number(entry, ATTR(RES_CQE)) });
}

static void add_mr(struct query *query, struct nlattr **entry)
{
	sheet_add(query->sheet, EV_DUMP(kernel_mr),
		  &(struct rdma_core_dump_kernel_mr){ query->device, number(entry, ATTR(RES_MRN)),
						      number(entry, ATTR(RES_MRLEN)),
						      number(entry, ATTR(RES_LKEY)),
						      number(entry, ATTR(RES_RKEY)) });
}

static char *address_text(const struct nlattr *attribute)
{
	char host[NI_MAXHOST], port[NI_MAXSERV];

	if (!attribute || getnameinfo(nla_data(attribute), nla_len(attribute), host, sizeof(host),
				      port, sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV))
		return NULL;
	return strchr(host, ':') ? g_strdup_printf("[%s]:%s", host, port) :
				   g_strdup_printf("%s:%s", host, port);
}

static void add_cm_id(struct query *query, struct nlattr **entry)
{
	/* The kernel's enum rdma_cm_state, which no header for programs has. */
	static const char *const states[] = { "IDLE",		"ADDR_QUERY",	  "ADDR_RESOLVED",
					      "ROUTE_QUERY",	"ROUTE_RESOLVED", "CONNECT",
					      "DISCONNECT",	"ADDR_BOUND",	  "LISTEN",
					      "DEVICE_REMOVAL", "DESTROYING" };
	g_autofree char *source = address_text(entry[ATTR(RES_SRC_ADDR)]);
	g_autofree char *destination = address_text(entry[ATTR(RES_DST_ADDR)]);
	uint64_t state = number(entry, ATTR(RES_STATE));

	sheet_add(query->sheet, EV_DUMP(cm_id),
		  &(struct rdma_core_dump_cm_id){
			  query->device, (int16_t)number(entry, ATTR(PORT_INDEX)),
			  number(entry, ATTR(RES_LQPN)),
			  state < G_N_ELEMENTS(states) ? states[state] : NULL, source,
			  destination });
}

static const struct kind kinds[] = {
	{ RDMA_NLDEV_CMD_RES_QP_GET, ATTR(RES_QP), add_qp },
	{ RDMA_NLDEV_CMD_RES_CQ_GET, ATTR(RES_CQ), add_cq },
	{ RDMA_NLDEV_CMD_RES_MR_GET, ATTR(RES_MR), add_mr },
	{ RDMA_NLDEV_CMD_RES_CM_ID_GET, ATTR(RES_CM_ID), add_cm_id },
};

static int on_message(struct nl_msg *message, void *data)
{
	struct nlattr *top[ATTR(MAX) + 1], *entry[ATTR(MAX) + 1], *nested;
	struct query *query = data;
	int left;

	if (nlmsg_parse(nlmsg_hdr(message), 0, top, ATTR(MAX), NULL))
		return NL_SKIP;
	if (!query->kind && top[ATTR(DEV_NAME)])
		g_hash_table_insert(query->devices, GINT_TO_POINTER(number(top, ATTR(DEV_INDEX))),
				    g_strdup(nla_get_string(top[ATTR(DEV_NAME)])));
	if (!query->kind || !top[query->kind->table])
		return NL_OK;
	nla_for_each_nested(nested, top[query->kind->table],
			    left) if (!nla_parse_nested(entry, ATTR(MAX), nested, NULL) &&
				      is_targets(query, entry))
	{
		query->kind->add(query, entry);
		query->added++;
	}
	return NL_OK;
}

static bool ask(struct query *query, int command, int device)
{
	struct nl_msg *message =
		nlmsg_alloc_simple(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), NLM_F_DUMP);
	bool sent = message && (device < 0 || !nla_put_u32(message, ATTR(DEV_INDEX), device)) &&
		    nl_send_auto(query->socket, message) >= 0;

	nlmsg_free(message);
	return sent && nl_recvmsgs_default(query->socket) >= 0;
}

static int connect_socket(void *socket)
{
	return nl_connect(socket, NETLINK_RDMA);
}

static bool ask_all(const struct target *target, struct query *query)
{
	GHashTableIter devices;
	void *index, *name;
	bool whole = true;

	/* Where we may not enter, devices are most often shared by all namespaces. */
	if (in_network_of(target->folder, connect_socket, query->socket) < 0 &&
	    connect_socket(query->socket) < 0)
		return false;
	nl_socket_disable_auto_ack(query->socket);
	/* The kernel walks its table from the start for each read, so reads are large. */
	nl_socket_set_msg_buf_size(query->socket, 32768);
	nl_socket_modify_cb(query->socket, NL_CB_VALID, NL_CB_CUSTOM, on_message, query);
	if (!ask(query, RDMA_NLDEV_CMD_GET, -1))
		return false;
	g_hash_table_iter_init(&devices, query->devices);
	while (g_hash_table_iter_next(&devices, &index, &name)) {
		query->device = name;
		for (query->kind = kinds; query->kind < kinds + G_N_ELEMENTS(kinds); query->kind++)
			whole &= ask(query, query->kind->command, GPOINTER_TO_INT(index));
	}
	return whole;
}

int kernel_objects_add(const struct target *target, GHashTable *threads,
		       const struct live_objects *objects, FILE *sheet)
{
	g_autoptr(GHashTable) qps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) devices = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct query query = { nl_socket_alloc(), threads, qps, devices, .sheet = sheet };
	bool whole;

	for (guint i = 0; objects && i < objects->queues->len; i++) {
		const struct live_queue *queue =
			&g_array_index(objects->queues, struct live_queue, i);

		if (queue->kind == LIVE_QP)
			g_hash_table_add(qps, qp_key(queue->device->name, queue->qp_num));
	}
	whole = query.socket && ask_all(target, &query);
	nl_socket_free(query.socket);
	return whole ? query.added : -1;
}
