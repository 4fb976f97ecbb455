// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The libc calls through which libibverbs finds and reaches the kernel. */
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "model.h"

#define DEVICE_PREFIX "/dev/infiniband/uverbs"
/* Marks an mmap offset that is the address of memory from fake_mappable(). */
#define KEY_IS_ADDRESS (1ULL << 62)

static void __attribute__((constructor)) use_fake_sysfs(void)
{
	setenv("SYSFS_PATH", FAKE_SYSFS, 1);
}

/* libibverbs insists on a character device. */
static const char *redirect(const char *path)
{
	if (!strncmp(path, DEVICE_PREFIX, strlen(DEVICE_PREFIX)))
		return FAKE_NODE;
	return path;
}

int stat(const char *file, struct stat *buf)
{
	return fstatat(AT_FDCWD, redirect(file), buf, 0);
}

int open(const char *file, int oflag, ...)
{
	mode_t mode = 0;
	va_list args;

	va_start(args, oflag);
	if (oflag & O_CREAT || (oflag & O_TMPFILE) == O_TMPFILE)
		mode = va_arg(args, mode_t);
	va_end(args);
	return openat(AT_FDCWD, redirect(file), oflag, mode);
}

/* With no RDMA netlink, libibverbs lists the devices in SYSFS_PATH. */
int socket(int domain, int type, int protocol)
{
	if (domain == AF_NETLINK && protocol == NETLINK_RDMA) {
		errno = EPROTONOSUPPORT;
		return -1;
	}
	return syscall(SYS_socket, domain, type, protocol);
}

int ioctl(int fd, unsigned long request, ...)
{
	va_list args;
	void *arg;
	int error;

	va_start(args, request);
	arg = va_arg(args, void *);
	va_end(args);
	if (request != RDMA_VERBS_IOCTL)
		return syscall(SYS_ioctl, fd, request, arg);

	error = fake_ioctl(arg);
	if (!error)
		return 0;
	errno = error;
	return -1;
}

static void *anonymous(size_t size)
{
	return mmap64(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

void *fake_mappable(size_t size, __u64 *key)
{
	void *memory = anonymous(size);

	if (memory == MAP_FAILED)
		abort();
	*key = KEY_IS_ADDRESS | (uintptr_t)memory;
	return memory;
}

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
	int saved_errno = errno;
	void *memory;

	/* ENODEV is /dev/null's answer, so the caller wants the adapter. */
	memory = mmap64(addr, len, prot, flags, fd, offset);
	if (memory != MAP_FAILED || errno != ENODEV)
		return memory;

	errno = saved_errno;
	if (offset & KEY_IS_ADDRESS)
		return (void *)(uintptr_t)(offset & ~KEY_IS_ADDRESS);
	return anonymous(len);
}
