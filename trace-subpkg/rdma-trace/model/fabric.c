// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "fabric.h"

#include "tables.h"

void fabric_port_free(void *data)
{
	g_ptr_array_unref(AS(fabric_port, data)->connections);
	g_free(data);
}

static void add_connection(struct model *model, GHashTable *known, struct connection *c)
{
	const struct process *process = c->qp->object.process;
	const struct host_device *device = host_device_of(model, c);
	int32_t number = attributes(c)->port_num;
	uint64_t key = (uint64_t)(uint32_t)MAX(process->attempt, 1) << 33 |
		       (uint64_t)(process->dump != NULL) << 32 | (uint32_t)number;
	struct fabric_port *port = pair_lookup(known, (uintptr_t)device, key);
	const struct noted_port *noted = noted_port(c);

	if (!device || number < 0)
		return;
	if (!port) {
		port = g_new(struct fabric_port, 1);
		*port = (struct fabric_port){ device, number, g_ptr_array_new() };
		for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++)
			port->counts[kind] = RDMA_ABSENT;
		pair_insert(known, (uintptr_t)device, key, port);
		g_ptr_array_add(model->ports, port);
	}
	for (enum counter_kind kind = 0; noted != port->noted && kind < COUNTER_KINDS; kind++)
		port->counts[kind] = MAX(port->counts[kind], port_count(noted, kind));
	port->noted = noted ?: port->noted;
	g_ptr_array_add(port->connections, c);
	c->port = port;
}

void fabric_find(struct model *model)
{
	g_autoptr(GHashTable) known = pair_table_new(NULL);

	for (guint i = 0; i < model->qps->len; i++) {
		const GPtrArray *connections = AS(qp, model->qps->pdata[i])->connections;

		for (guint j = 0; j < connections->len; j++)
			add_connection(model, known, connections->pdata[j]);
	}
}

int64_t port_losses(const struct fabric_port *port)
{
	static const enum counter_kind signs[] = { COUNTER_TIME_OUTS, COUNTER_RESENT,
						   COUNTER_OUT_OF_ORDER, COUNTER_ERRORS,
						   COUNTER_DISCARDS };
	int64_t sum = 0;

	for (size_t i = 0; port && i < G_N_ELEMENTS(signs); i++)
		sum += MAX(port->counts[signs[i]], 0);
	return sum;
}

const char *port_in_words(const struct fabric_port *port)
{
	g_autofree char *text = g_strdup_printf("port %d of %s on %s", port->number,
						port->device->device, port->device->host->name);

	return g_intern_string(text);
}
