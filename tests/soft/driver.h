/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The part of the software mlx5 that stands in a process for the kernel. It builds on tests/fake. */
#ifndef SOFT_DRIVER_H
#define SOFT_DRIVER_H

#include "model.h"
#include "table.h"

/* The linker's --wrap puts these around the fake kernel's. */
int soft_command(uint32_t command, struct fake_command *cmd) __asm__("__wrap_fake_command");
int base_command(uint32_t command, struct fake_command *cmd) __asm__("__real_fake_command");
int soft_ioctl(struct ib_uverbs_ioctl_hdr *hdr) __asm__("__wrap_fake_ioctl");
int base_ioctl(struct ib_uverbs_ioctl_hdr *hdr) __asm__("__real_fake_ioctl");

/* verbs.c: a descriptor for events; and a CQ that none has armed. */
int soft_new_channel(void);
uint32_t soft_add_cq(struct soft_ring ring, int channel, uint64_t cookie);

/* firmware.c: returns an error number. A new object's number is stored. */
int soft_firmware(const void *in, void *out, __u64 *number);

#endif
