/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_DESCRIPTORS_H
#define RDMA_TRACE_DESCRIPTORS_H

/* LTTng calls these two around all that opens or closes a descriptor. They nest. */
void descriptors_lock(void);
void descriptors_unlock(void);

/* Returns the number that fd has from now on. */
int descriptors_add(int fd);
void descriptors_remove(int fd);

void descriptors_close_in_child(void);

#endif
