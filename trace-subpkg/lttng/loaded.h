/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A look at the shared objects in this process. */
#ifndef RDMA_TRACE_LOADED_H
#define RDMA_TRACE_LOADED_H

#include <link.h>
#include <stdbool.h>

typedef ElfW(Phdr) elf_segment;
typedef ElfW(Dyn) elf_entry;

/* Both return NULL if there is none. inside may be NULL. */
const elf_segment *find_segment(const struct dl_phdr_info *object, ElfW(Word) type,
				const void *inside);
elf_entry *find_dynamic_entry(const struct dl_phdr_info *object, long tag);

bool is_this_module(const struct dl_phdr_info *object);
bool is_lttng(const struct dl_phdr_info *object);

/* Whether an object that was loaded before this module calls a function of LTTng's. */
bool host_calls(const char *function);

#endif
