// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The memory of the processes, and the keys that guard it. */
#include <endian.h>
#include <errno.h>
#include <sys/param.h>
#include <sys/uio.h>

#include "adapter.h"

static bool is_whole(pid_t pid, ssize_t moved, size_t size)
{
	for (int i = 0; moved < 0 && errno == ESRCH && i < SOFT_OBJECTS; i++)
		if (soft_table->objects[i].pid == pid)
			soft_table->objects[i].kind = SOFT_FREE;
	return moved == (ssize_t)size;
}

bool owner_read(const struct soft_object *object, uint64_t address, void *to, size_t size)
{
	struct iovec here = { to, size }, there = { (void *)(uintptr_t)address, size };

	return is_whole(object->pid, process_vm_readv(object->pid, &here, 1, &there, 1, 0), size);
}

bool owner_write(const struct soft_object *object, uint64_t address, const void *from, size_t size)
{
	struct iovec here = { (void *)from, size }, there = { (void *)(uintptr_t)address, size };

	return is_whole(object->pid, process_vm_writev(object->pid, &here, 1, &there, 1, 0), size);
}

uint16_t ring_pending(const struct soft_object *object, const struct soft_ring *ring)
{
	__be32 posted;

	return ring->depth && owner_read(object, ring->doorbell, &posted, sizeof(posted)) ?
		       be32toh(posted) - ring->done :
		       0;
}

uint64_t key_address(const struct soft_object *qp, uint32_t key, uint64_t iova, uint64_t length,
		     uint32_t access)
{
	const struct soft_object *found = soft_find(key >> SOFT_KEY_SHIFT, SOFT_KEY);
	uint64_t offset;

	if (!found || key % (1 << SOFT_KEY_SHIFT) || found->pid != qp->pid || found->pd != qp->pd ||
	    access & ~found->region.access)
		return 0;
	offset = iova - found->region.iova;
	return offset <= found->region.length && length <= found->region.length - offset ?
		       found->region.address + offset :
		       0;
}

uint8_t scatter(const struct soft_object *qp, const struct mlx5_wqe_data_seg *list, size_t count,
		uint32_t skip, const uint8_t *data, uint32_t length)
{
	for (size_t i = 0; length && i < count && be32toh(list[i].lkey) != MLX5_INVALID_LKEY; i++) {
		uint32_t room = be32toh(list[i].byte_count), skipped = MIN(skip, room);
		uint32_t part = MIN(room - skipped, length);
		uint64_t address =
			key_address(qp, be32toh(list[i].lkey), be64toh(list[i].addr) + skipped,
				    part, IBV_ACCESS_LOCAL_WRITE);

		if (part && (!address || !owner_write(qp, address, data, part)))
			return MLX5_CQE_SYNDROME_LOCAL_PROT_ERR;
		skip -= skipped;
		data += part;
		length -= part;
	}
	return length ? MLX5_CQE_SYNDROME_LOCAL_LENGTH_ERR : 0;
}
