/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads a target's memory. Apart from target.h, as GLib clashes with the providers' headers. */
#ifndef RDMA_TRACE_TARGET_MEMORY_H
#define RDMA_TRACE_TARGET_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct target;

bool target_read(const struct target *target, uintptr_t address, void *to, size_t size);
/* A longer text is cut. One that cannot be read is empty. */
void target_read_text(const struct target *target, uintptr_t address, char *to, size_t size);

#define TARGET_GET(target, address, to) target_read(target, (uintptr_t)(address), to, sizeof(*(to)))

#endif
