// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <netinet/in.h>
#include <string.h>

#include "outcome.h"
#include "port.h"
#include "system/devices.h"

#define FULL_MEMBER 0x8000
#define PARTITION 0x7fff

/* Leaves the device open if it has one. */
static bool find_active_port(struct port *port, struct ibv_device *device, int *error)
{
	port->context = VERB(port->library, ibv_open_device)(device);
	if (!port->context) {
		*error = errno;
		return false;
	}
	if (VERB(port->library, ibv_query_device)(port->context, &port->device))
		port->device.phys_port_cnt = 0;
	for (int number = 1; number <= port->device.phys_port_cnt; number++) {
		port->address.port_num = (uint8_t)number;
		if (!VERB(port->library, ibv_query_port)(port->context, port->address.port_num,
							 (void *)&port->attr) &&
		    port->attr.state == IBV_PORT_ACTIVE)
			return true;
	}
	VERB(port->library, ibv_close_device)(port->context);
	return false;
}

static void choose_port(struct port *port, const char *name)
{
	struct ibv_device **devices = VERB(port->library, ibv_get_device_list)(NULL);
	bool exists = false, found = false;
	int error = 0;

	for (int i = 0; devices && devices[i] && !found; i++) {
		if (*name && strcmp(name, devices[i]->name) != 0)
			continue;
		exists = true;
		found = find_active_port(port, devices[i], &error);
	}
	if (devices)
		VERB(port->library, ibv_free_device_list)(devices);
	if (!exists)
		give_up(OUTCOME_FAILED, "libibverbs lists no device%s",
			*name ? " of that name" : "");
	if (!found && error)
		give_up(OUTCOME_FAILED, "ibv_open_device: %s", g_strerror(error));
	if (!found)
		give_up(OUTCOME_FAILED, "no port is active");
}

/* Returns its kind, in words. On RoCE, version 2 over IPv4 is the likeliest to work. */
static const char *choose_gid(struct port *port)
{
	static const char *const kinds[] = { NULL, "", ", RoCE v1", ", RoCE v2 over IPv6",
					     ", RoCE v2 over IPv4" };
	bool is_ethernet = port->attr.link_layer == IBV_LINK_LAYER_ETHERNET;
	int best = 0;

	for (int i = 0; i < MIN(port->attr.gid_tbl_len, UINT8_MAX + 1); i++) {
		struct ibv_gid_entry entry;
		struct in6_addr address;
		int kind;

		if (VERB(port->library, _ibv_query_gid_ex)(port->context, port->address.port_num, i,
							   &entry, 0, sizeof(entry)))
			continue;
		memcpy(&address, &entry.gid, sizeof(address));
		kind = 1 + is_ethernet;
		if (entry.gid_type == IBV_GID_TYPE_ROCE_V2)
			kind = 3 + IN6_IS_ADDR_V4MAPPED(&address);
		if (kind <= best || IN6_IS_ADDR_UNSPECIFIED(&address))
			continue;
		best = kind;
		port->address.grh.sgid_index = (uint8_t)i;
		port->address.grh.dgid = entry.gid;
	}
	return kinds[best];
}

static void choose_pkeys(struct port *port)
{
	g_autofree char *pattern = g_strdup_printf("infiniband/%s/ports/%u", own_outcome.device,
						   port->address.port_num);
	g_autoptr(GPtrArray) table = g_ptr_array_new();
	glob_t folders = {};

	if (find_in_class(pattern, &folders))
		read_port_pkeys(folders.gl_pathv[0], table);
	globfree(&folders);
	/* Two limited members of a partition cannot reach each other. */
	for (int i = (int)table->len; i--;)
		if (GPOINTER_TO_UINT(table->pdata[i]) > FULL_MEMBER)
			port->pkey = i;
	/* Another partition's key is best, and else an empty entry. */
	port->other_pkey =
		table->len && table->len < port->attr.pkey_tbl_len ? (int)table->len : -1;
	for (int i = (int)table->len; i--;)
		if ((GPOINTER_TO_UINT(table->pdata[i]) ^
		     GPOINTER_TO_UINT(table->pdata[port->pkey])) &
		    PARTITION)
			port->other_pkey = i;
}

static const char *link_layer(const struct port *port)
{
	if (port->attr.link_layer == IBV_LINK_LAYER_UNSPECIFIED)
		return "unspecified";
	return port->attr.link_layer == IBV_LINK_LAYER_ETHERNET ? "Ethernet" : "InfiniBand";
}

void port_open(struct port *port, const char *libibverbs, const char *device)
{
	const char *gid;
	bool is_iwarp;

	*port = (struct port){ dlopen(libibverbs, RTLD_NOW) };
	if (!port->library)
		give_up(OUTCOME_FAILED, "libibverbs cannot be loaded");
	choose_port(port, device);
	g_strlcpy(own_outcome.device, port->context->device->name, sizeof(own_outcome.device));
	own_outcome.port = port->address.port_num;
	is_iwarp = port->context->device->transport_type == IBV_TRANSPORT_IWARP;

	gid = is_iwarp ? ", iWARP" : choose_gid(port);
	choose_pkeys(port);
	own_outcome.may_report_pkeys =
		port->other_pkey >= 0 && port->attr.link_layer == IBV_LINK_LAYER_INFINIBAND;
	port->address.dlid = port->attr.lid;
	port->address.grh.hop_limit = 1;
	port->address.is_global = port->attr.link_layer != IBV_LINK_LAYER_INFINIBAND ||
				  port->attr.flags & IBV_QPF_GRH_REQUIRED;

	g_snprintf(own_outcome.adapter, sizeof(own_outcome.adapter),
		   "vendor %#x, part %#x, hardware %#x, firmware %.64s", port->device.vendor_id,
		   port->device.vendor_part_id, port->device.hw_ver,
		   *port->device.fw_ver ? port->device.fw_ver : "not given");
	g_snprintf(own_outcome.link, sizeof(own_outcome.link), "%u, link layer %s%s, MTU %d",
		   own_outcome.port, link_layer(port), gid ?: "", 128 << port->attr.active_mtu);
	if (!gid && port->address.is_global)
		give_up(OUTCOME_FAILED, "the port has no GID");
}
