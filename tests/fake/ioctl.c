// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The uverbs ioctl. Like an older kernel's, it carries the write() commands
 * and lacks most other methods, so that libibverbs falls back on those.
 */
#include <errno.h>
#include <string.h>

#include "model.h"

#include <rdma/ib_user_ioctl_cmds.h>

static const struct fake_model *find_model(uint32_t driver_id)
{
	if (driver_id == RDMA_DRIVER_EFA)
		return &fake_efa;
	return driver_id == RDMA_DRIVER_HNS ? &fake_hns : &fake_mlx5;
}

/* Input that fits in the attribute travels there. */
static const void *attr_input(const struct ib_uverbs_attr *attr)
{
	if (attr->len <= sizeof(attr->data))
		return &attr->data;
	return (const void *)(uintptr_t)attr->data;
}

static int invoke_write(struct ib_uverbs_ioctl_hdr *hdr)
{
	__u64 driver_in[64] = {}, driver_out[64] = {};
	struct fake_command cmd = {
		.model = find_model(hdr->driver_id),
		.driver_in = driver_in,
		.driver_out = driver_out,
	};
	const struct ib_uverbs_attr *reply = NULL;
	uint32_t command = 0;
	int error;

	for (int i = 0; i < hdr->num_attrs; i++) {
		const struct ib_uverbs_attr *attr = &hdr->attrs[i];

		if (attr->attr_id == UVERBS_ATTR_WRITE_CMD)
			command = attr->data;
		else if (attr->attr_id == UVERBS_ATTR_CORE_IN)
			cmd.in = attr_input(attr);
		else if (attr->attr_id == UVERBS_ATTR_CORE_OUT)
			cmd.out = memset((void *)(uintptr_t)attr->data, 0, attr->len);
		else if (attr->attr_id == UVERBS_ATTR_UHW_IN)
			memcpy(driver_in, attr_input(attr), attr->len);
		else if (attr->attr_id == UVERBS_ATTR_UHW_OUT)
			reply = attr;
	}
	/* This is how libibverbs probes for the method. */
	if (!cmd.in)
		return ENOSPC;

	error = fake_command(command, &cmd);
	if (reply)
		memcpy((void *)(uintptr_t)reply->data, driver_out, reply->len);
	return error;
}

static int reg_dmabuf_mr(struct ib_uverbs_ioctl_hdr *hdr)
{
	struct ib_uverbs_reg_mr_resp mr = {};
	int error = fake_command(IB_USER_VERBS_CMD_REG_MR,
				 &(struct fake_command){ .in = hdr, .out = &mr });

	for (int i = 0; i < hdr->num_attrs; i++) {
		struct ib_uverbs_attr *attr = &hdr->attrs[i];

		if (attr->attr_id == UVERBS_ATTR_REG_DMABUF_MR_HANDLE)
			attr->data = mr.mr_handle;
		else if (attr->attr_id == UVERBS_ATTR_REG_DMABUF_MR_RESP_LKEY)
			*(uint32_t *)(uintptr_t)attr->data = mr.lkey;
		else if (attr->attr_id == UVERBS_ATTR_REG_DMABUF_MR_RESP_RKEY)
			*(uint32_t *)(uintptr_t)attr->data = mr.rkey;
	}
	return error;
}

int fake_ioctl(struct ib_uverbs_ioctl_hdr *hdr)
{
	if (hdr->object_id == UVERBS_OBJECT_DEVICE && hdr->method_id == UVERBS_METHOD_INVOKE_WRITE)
		return invoke_write(hdr);
	if (hdr->object_id == UVERBS_OBJECT_MR && hdr->method_id == UVERBS_METHOD_REG_DMABUF_MR)
		return reg_dmabuf_mr(hdr);
	return EPROTONOSUPPORT;
}
