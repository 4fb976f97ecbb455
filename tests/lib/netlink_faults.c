// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Preloaded into rdma-trace. Says on NETLINK_LOG each time that the QPs are asked for. With
 * NETLINK_FAULT=cut their list ends with an error; with "hang" that of the MRs never comes.
 */
#include <errno.h>
#include <linux/netlink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <rdma/rdma_netlink.h>

static int asked;

static int is_fault(const char *name)
{
	const char *fault = getenv("NETLINK_FAULT");

	return fault && !strcmp(fault, name);
}

ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
	const struct nlmsghdr *header = message->msg_iov->iov_base;
	FILE *log;

	asked = RDMA_NL_GET_OP(header->nlmsg_type);
	if (asked == RDMA_NLDEV_CMD_RES_QP_GET && (log = fopen(getenv("NETLINK_LOG"), "a"))) {
		fputs("QPs\n", log);
		fclose(log);
	}
	while (asked == RDMA_NLDEV_CMD_RES_MR_GET && is_fault("hang"))
		pause();
	return syscall(SYS_sendmsg, fd, message, flags);
}

ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
	ssize_t size = syscall(SYS_recvmsg, fd, message, flags), left = size;
	struct nlmsghdr *header = message->msg_iov->iov_base;

	if (asked != RDMA_NLDEV_CMD_RES_QP_GET || !is_fault("cut") || flags & MSG_PEEK)
		return size;
	for (; NLMSG_OK(header, left); header = NLMSG_NEXT(header, left))
		if (header->nlmsg_type == NLMSG_DONE)
			*(int *)NLMSG_DATA(header) = -ENOSYS;
	return size;
}
