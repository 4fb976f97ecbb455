// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The ends of a connection, as text. */
#include <stdio.h>
#include <string.h>

#include <infiniband/ib.h>

#include "trace_sites.h"

void cm_trace_address(struct cm_address *out, const struct sockaddr *addr)
{
	const struct sockaddr_in6 *ipv6 = (const void *)addr;
	const struct sockaddr_in *ipv4 = (const void *)addr;
	const struct sockaddr_ib *ib = (const void *)addr;
	char host[INET6_ADDRSTRLEN];
	uint16_t port;

	switch (addr ? addr->sa_family : AF_UNSPEC) {
	case AF_INET:
		inet_ntop(AF_INET, &ipv4->sin_addr, host, sizeof(host));
		snprintf(out->text, sizeof(out->text), "%s:%u", host, be16toh(ipv4->sin_port));
		return;
	case AF_INET6:
		inet_ntop(AF_INET6, &ipv6->sin6_addr, host, sizeof(host));
		port = be16toh(ipv6->sin6_port);
		break;
	case AF_IB:
		inet_ntop(AF_INET6, &ib->sib_addr, host, sizeof(host));
		port = be64toh(ib->sib_sid);
		break;
	default:
		out->text[0] = 0;
		return;
	}
	snprintf(out->text, sizeof(out->text), "[%s]:%u", host, port);
}

void cm_trace_ends(struct cm_ends *ends, const struct rdma_cm_id *id)
{
	snprintf(ends->dev, sizeof(ends->dev), "%s", id->verbs ? id->verbs->device->name : "");
	cm_trace_address(&ends->src, &id->route.addr.src_addr);
	cm_trace_address(&ends->dst, &id->route.addr.dst_addr);
}
