/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The port that the self-test's child works on. libibverbs is loaded at run time, so the tool
 * does not depend on it. A call that fails ends the child with give_up().
 */
#ifndef RDMA_TRACE_DOCTOR_PORT_H
#define RDMA_TRACE_DOCTOR_PORT_H

#include <dlfcn.h>

#include <infiniband/verbs.h>

#define VERB(library, name) ((typeof(name) *)dlsym(library, #name))

struct port {
	void *library;
	struct ibv_context *context;
	struct ibv_device_attr device;
	struct ibv_port_attr attr;
	/* The port's own, so that no packet is for another host. */
	struct ibv_ah_attr address;
	/* Indices of its best partition key, and of one that cannot reach that, or -1. */
	int pkey, other_pkey;
};

/* The first active port of that device, or for "" of any. It is described in own_outcome. */
void port_open(struct port *port, const char *libibverbs, const char *device);

#endif
