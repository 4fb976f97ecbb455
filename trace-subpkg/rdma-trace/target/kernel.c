// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "kernel.h"

#include <netdb.h>
#include <string.h>

#include <infiniband/verbs.h>

#include "netlink.h"
#include "catalogue/payload.h"

struct kind {
	int table;
	void (*add)(FILE *capture, const char *device, struct nlattr **entry,
		    const struct kernel_view *earlier);
};

/* It points into the view's messages. */
struct listed {
	const struct kind *kind;
	const char *device;
	struct nlattr *attributes;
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

static const char *label(enum event_id id, const char *field, int64_t value)
{
	return field_label(event_type_field(event_type(id), field), value);
}

static void add_qp(FILE *capture, const char *device, struct nlattr **entry,
		   const struct kernel_view *earlier)
{
	struct kernel_qp before;
	bool was_there = kernel_qp_find(earlier, device, number(entry, ATTR(RES_LQPN)), &before);
	struct rdma_core_dump_kernel_qp e = {
		.dev = device,
		.port_num = (int16_t)number(entry, ATTR(PORT_INDEX)),
		.qp_num = number(entry, ATTR(RES_LQPN)),
		.qp_type = label(EV(create_qp), "qp_type", number(entry, ATTR(RES_TYPE))),
		.qp_state = label(EV(modify_qp), "qp_state", number(entry, ATTR(RES_STATE))),
		.dest_qp_num = number(entry, ATTR(RES_RQPN)),
		.sq_psn = number(entry, ATTR(RES_SQ_PSN)),
		.rq_psn = number(entry, ATTR(RES_RQ_PSN)),
		.first_sq_psn = was_there ? before.sq_psn : RDMA_ABSENT,
		.first_rq_psn = was_there ? before.rq_psn : RDMA_ABSENT,
	};

	capture_add(capture, EV_DUMP(kernel_qp), &e);
}

static void add_cq(FILE *capture, const char *device, struct nlattr **entry,
		   const struct kernel_view *earlier)
{
	capture_add(capture, EV_DUMP(kernel_cq),
		    &(struct rdma_core_dump_kernel_cq){ device, number(entry, ATTR(RES_CQN)),
							number(entry, ATTR(RES_CQE)) });
}

static void add_mr(FILE *capture, const char *device, struct nlattr **entry,
		   const struct kernel_view *earlier)
{
	capture_add(capture, EV_DUMP(kernel_mr),
		    &(struct rdma_core_dump_kernel_mr){
			    device, number(entry, ATTR(RES_MRN)), number(entry, ATTR(RES_MRLEN)),
			    number(entry, ATTR(RES_LKEY)), number(entry, ATTR(RES_RKEY)) });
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

static void add_cm_id(FILE *capture, const char *device, struct nlattr **entry,
		      const struct kernel_view *earlier)
{
	/* The kernel's enum rdma_cm_state, which no header for programs has. */
	static const char *const states[] = { "IDLE",		"ADDR_QUERY",	  "ADDR_RESOLVED",
					      "ROUTE_QUERY",	"ROUTE_RESOLVED", "CONNECT",
					      "DISCONNECT",	"ADDR_BOUND",	  "LISTEN",
					      "DEVICE_REMOVAL", "DESTROYING" };
	g_autofree char *source = address_text(entry[ATTR(RES_SRC_ADDR)]);
	g_autofree char *destination = address_text(entry[ATTR(RES_DST_ADDR)]);
	uint64_t state = number(entry, ATTR(RES_STATE));

	capture_add(
		capture, EV_DUMP(cm_id),
		&(struct rdma_core_dump_cm_id){ device, (int16_t)number(entry, ATTR(PORT_INDEX)),
						number(entry, ATTR(RES_LQPN)),
						state < G_N_ELEMENTS(states) ? states[state] : NULL,
						source, destination });
}

static const struct kind kinds[] = {
	{ ATTR(RES_QP), add_qp },
	{ ATTR(RES_CQ), add_cq },
	{ ATTR(RES_MR), add_mr },
	{ ATTR(RES_CM_ID), add_cm_id },
};

/* Takes over key. */
static void index_under(GHashTable *table, void *key, const struct listed *object)
{
	GArray *objects = g_hash_table_lookup(table, key);

	objects = objects ? g_array_ref(objects) : g_array_new(false, false, sizeof(*object));
	g_hash_table_insert(table, key, g_array_append_vals(objects, object, 1));
}

static void index_object(struct kernel_view *view, struct listed object)
{
	struct nlattr *entry[ATTR(MAX) + 1];

	if (nla_parse_nested(entry, ATTR(MAX), object.attributes, NULL))
		return;
	index_under(view->by_thread, GINT_TO_POINTER(number(entry, ATTR(RES_PID))), &object);
	if (entry[ATTR(RES_LQPN)])
		index_under(view->by_qp, qp_key(object.device, number(entry, ATTR(RES_LQPN))),
			    &object);
}

static void index_message(struct kernel_view *view, struct nlmsghdr *header)
{
	struct nlattr *top[ATTR(MAX) + 1], *nested;
	int left;

	if (nlmsg_parse(header, 0, top, ATTR(MAX), NULL) || !top[ATTR(DEV_NAME)])
		return;
	for (const struct kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
		struct listed object = { kind, nla_get_string(top[ATTR(DEV_NAME)]) };

		if (!top[kind->table])
			continue;
		nla_for_each_nested(nested, top[kind->table], left)
		{
			object.attributes = nested;
			index_object(view, object);
		}
	}
}

static void note_failure(struct kernel_view *view, const struct list_failure *failure)
{
	if (!*failure->device) {
		view->is_absent = true;
		g_ptr_array_add(view->missing,
				g_strdup("the kernel's view, as RDMA netlink does not answer"));
		return;
	}
	view->is_cut = true;
	g_ptr_array_add(
		view->missing,
		g_strdup_printf("some of the kernel's %s on %s, as their list broke off (%s)",
				failure->objects, failure->device,
				failure->error ? g_strerror(failure->error) : "no answer"));
}

void kernel_view_init(struct kernel_view *view, GBytes *messages, bool whole)
{
	struct nlmsghdr *header = (void *)g_bytes_get_data(messages, NULL);
	int left = (int)MIN(g_bytes_get_size(messages), INT_MAX);

	*view = (struct kernel_view){
		.messages = messages,
		.by_thread = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
		.by_qp = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					       (GDestroyNotify)g_array_unref),
		.missing = g_ptr_array_new_with_free_func(g_free),
		.is_cut = !whole,
	};
	for (; nlmsg_ok(header, left); header = nlmsg_next(header, &left))
		if (header->nlmsg_type == LIST_FAILED)
			note_failure(view, (struct list_failure *)header);
		else
			index_message(view, header);
	if (!whole)
		g_ptr_array_add(
			view->missing,
			g_strdup("some of the kernel's view, as it was not listed in time"));
}

void kernel_view_clear(struct kernel_view *view)
{
	g_ptr_array_unref(view->missing);
	g_hash_table_unref(view->by_qp);
	g_hash_table_unref(view->by_thread);
	g_bytes_unref(view->messages);
}

static bool parse_qp(const GArray *objects, guint index, struct nlattr **entry)
{
	const struct listed *object = &g_array_index(objects, struct listed, index);

	return object->kind->table == ATTR(RES_QP) &&
	       !nla_parse_nested(entry, ATTR(MAX), object->attributes, NULL);
}

bool kernel_qp_find(const struct kernel_view *view, const char *device, uint32_t qp_num,
		    struct kernel_qp *qp)
{
	g_autofree char *key = qp_key(device, qp_num);
	const GArray *objects = view ? g_hash_table_lookup(view->by_qp, key) : NULL;
	struct nlattr *entry[ATTR(MAX) + 1];

	for (guint i = 0; objects && i < objects->len; i++) {
		if (!parse_qp(objects, i, entry))
			continue;
		*qp = (struct kernel_qp){ number(entry, ATTR(RES_PID)),
					  number(entry, ATTR(RES_STATE)),
					  number(entry, ATTR(RES_RQPN)),
					  number(entry, ATTR(RES_SQ_PSN)),
					  number(entry, ATTR(RES_RQ_PSN)) };
		return true;
	}
	return false;
}

unsigned int kernel_qps_of(const struct kernel_view *view, int64_t thread)
{
	const GArray *objects = g_hash_table_lookup(view->by_thread, GINT_TO_POINTER(thread));
	struct nlattr *entry[ATTR(MAX) + 1];
	unsigned int count = 0;

	for (guint i = 0; objects && i < objects->len; i++)
		count += parse_qp(objects, i, entry) && !entry[ATTR(RES_KERN_NAME)];
	return count;
}

static const GArray *objects_of(const struct kernel_view *view, const struct drained *event)
{
	g_autofree char *key = NULL;

	if (event->id == EV_DUMP(thread))
		return g_hash_table_lookup(view->by_thread,
					   GINT_TO_POINTER(payload_number(event, "thread")));
	if (event->id != EV(live_qp))
		return NULL;
	key = qp_key(payload_text(event, "dev"), payload_number(event, "qp_num"));
	return g_hash_table_lookup(view->by_qp, key);
}

unsigned int kernel_objects_add(const struct kernel_view *view, const struct kernel_view *earlier,
				GBytes *own, FILE *capture)
{
	g_autoptr(GHashTable) added = g_hash_table_new(NULL, NULL);
	struct nlattr *entry[ATTR(MAX) + 1];
	struct drained event;

	for (size_t at = 0; capture_next(own, &at, &event);) {
		const GArray *objects = objects_of(view, &event);

		for (guint i = 0; objects && i < objects->len; i++) {
			const struct listed *object = &g_array_index(objects, struct listed, i);

			if (g_hash_table_add(added, object->attributes) &&
			    !nla_parse_nested(entry, ATTR(MAX), object->attributes, NULL))
				object->kind->add(capture, object->device, entry, earlier);
		}
	}
	return g_hash_table_size(added);
}
