/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Lists the RDMA objects of a network namespace, of all its processes, through netlink. */
#ifndef RDMA_TRACE_TARGET_NETLINK_H
#define RDMA_TRACE_TARGET_NETLINK_H

#include <stdio.h>

#include <netlink/msg.h>
#include <rdma/rdma_netlink.h>

#define ATTR(name) RDMA_NLDEV_ATTR_##name

/* Stands among the kernel's messages for a list that ended with an error. */
#define LIST_FAILED NLMSG_ERROR

struct list_failure {
	struct nlmsghdr header;
	/* Such as "QPs". Both are empty if not even the devices could be listed. */
	char objects[8], device[64];
	/* An errno, or 0 if it is not known. */
	int error;
};

/*
 * A subprocess's work, as a driver may query its firmware for each QP. data is the pid of a
 * process in the namespace. The results are the kernel's messages, one after the other.
 */
void netlink_list(FILE *results, void *data);

#endif
