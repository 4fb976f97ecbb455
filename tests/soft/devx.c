// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* mlx5's own ioctls. */
#include <err.h>
#include <unistd.h>

#include <rdma/mlx5_user_ioctl_cmds.h>

#include "driver.h"

#define METHOD(object, method) (MLX5_IB_OBJECT_##object << 16 | MLX5_IB_METHOD_##method)
#define VALUE(name) (*value_of(hdr, MLX5_IB_ATTR_##name))
#define POINTER(name) ((void *)(uintptr_t)VALUE(name))

static __u64 *value_of(struct ib_uverbs_ioctl_hdr *hdr, uint16_t id)
{
	for (int i = 0; i < hdr->num_attrs; i++)
		if (hdr->attrs[i].attr_id == id)
			return &hdr->attrs[i].data;
	errx(2, "method %#x of object %#x lacks attribute %#x", hdr->method_id, hdr->object_id, id);
}

static int register_umem(struct ib_uverbs_ioctl_hdr *hdr)
{
	uint32_t number = soft_add((struct soft_object){
		SOFT_UMEM,
		.region = { VALUE(DEVX_UMEM_REG_ADDR), .length = VALUE(DEVX_UMEM_REG_LEN) } });

	VALUE(DEVX_UMEM_REG_HANDLE) = *(uint32_t *)POINTER(DEVX_UMEM_REG_OUT_ID) = number;
	return 0;
}

/* Of all events, only a CQ's completions are raised. */
static int subscribe(struct ib_uverbs_ioctl_hdr *hdr)
{
	struct soft_object *cq = soft_find(VALUE(DEVX_SUBSCRIBE_EVENT_OBJ_HANDLE), SOFT_CQ);

	if (cq && cq->pid == getpid()) {
		cq->cq.channel = (int)VALUE(DEVX_SUBSCRIBE_EVENT_FD_HANDLE);
		cq->cq.cookie = VALUE(DEVX_SUBSCRIBE_EVENT_COOKIE);
	}
	return 0;
}

/* The device is /dev/zero, so the page is real memory. The adapter never looks at it. */
static int allocate_uar(struct ib_uverbs_ioctl_hdr *hdr)
{
	*(uint64_t *)POINTER(UAR_OBJ_ALLOC_MMAP_OFFSET) = 0;
	*(uint32_t *)POINTER(UAR_OBJ_ALLOC_MMAP_LENGTH) = getpagesize();
	*(uint32_t *)POINTER(UAR_OBJ_ALLOC_PAGE_ID) = 1;
	return 0;
}

static int destroy(uint64_t number)
{
	soft_table->objects[number % SOFT_OBJECTS].kind = SOFT_FREE;
	return 0;
}

static int dispatch(struct ib_uverbs_ioctl_hdr *hdr)
{
	switch (hdr->object_id << 16 | hdr->method_id) {
	case METHOD(DEVX, DEVX_OTHER):
		return soft_firmware(POINTER(DEVX_OTHER_CMD_IN), POINTER(DEVX_OTHER_CMD_OUT), NULL);
	case METHOD(DEVX_OBJ, DEVX_OBJ_CREATE):
		return soft_firmware(POINTER(DEVX_OBJ_CREATE_CMD_IN),
				     POINTER(DEVX_OBJ_CREATE_CMD_OUT),
				     &VALUE(DEVX_OBJ_CREATE_HANDLE));
	case METHOD(DEVX_OBJ, DEVX_OBJ_MODIFY):
		return soft_firmware(POINTER(DEVX_OBJ_MODIFY_CMD_IN),
				     POINTER(DEVX_OBJ_MODIFY_CMD_OUT), NULL);
	case METHOD(DEVX_OBJ, DEVX_OBJ_QUERY):
		return soft_firmware(POINTER(DEVX_OBJ_QUERY_CMD_IN),
				     POINTER(DEVX_OBJ_QUERY_CMD_OUT), NULL);
	case METHOD(DEVX_OBJ, DEVX_OBJ_DESTROY):
		return destroy(VALUE(DEVX_OBJ_DESTROY_HANDLE));
	case METHOD(DEVX_UMEM, DEVX_UMEM_REG):
		return register_umem(hdr);
	case METHOD(DEVX_UMEM, DEVX_UMEM_DEREG):
		return destroy(VALUE(DEVX_UMEM_DEREG_HANDLE));
	case METHOD(DEVX_ASYNC_EVENT_FD, DEVX_ASYNC_EVENT_FD_ALLOC):
		VALUE(DEVX_ASYNC_EVENT_FD_ALLOC_HANDLE) = soft_new_channel();
		return 0;
	case METHOD(DEVX, DEVX_SUBSCRIBE_EVENT):
		return subscribe(hdr);
	case METHOD(UAR, UAR_OBJ_ALLOC):
		return allocate_uar(hdr);
	case METHOD(UAR, UAR_OBJ_DESTROY):
	case METHOD(DEVX, DEVX_QUERY_EQN):
	case METHOD(DEVX, DEVX_QUERY_UAR):
		return 0;
	default:
		return base_ioctl(hdr);
	}
}

int soft_ioctl(struct ib_uverbs_ioctl_hdr *hdr)
{
	int error;

	soft_lock();
	error = dispatch(hdr);
	soft_unlock();
	return error;
}
