/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the fake kernel, the fake adapter and the three models share. */
#ifndef FAKE_MODEL_H
#define FAKE_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#include <infiniband/verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>

#define FAKE_MAX_OBJECTS (1 << 20)
#define FAKE_MAX_WR 16384
#define FAKE_MAX_SGE 16

/* A command's buffers. The driver's parts are zeroed and of ample size. */
struct fake_command {
	const struct fake_model *model;
	const void *in;
	void *out;
	const void *driver_in;
	void *driver_out;
	uint32_t handle; /* of the object that the command creates */
};

struct fake_cq {
	void *entries;
	uint32_t entry_size;
	uint32_t depth; /* a power of two */
	uint32_t produced;
};

struct fake_queue {
	void *entries;
	uint32_t entry_size;
	uint32_t depth; /* a power of two */
	uint32_t *doorbell;
	uint16_t consumed;
	uint16_t next; /* an SRQ's entries are in a list */
	struct fake_cq *cq;
};

struct fake_qp {
	const struct fake_model *model;
	struct fake_queue sq;
	struct fake_queue rq;
	uint32_t qp_num;
	uint32_t user_index;
	struct ib_uverbs_query_qp_resp attr;
};

/* One request taken from a queue, in the adapter's own terms. */
struct fake_request {
	uint16_t index;
	uint8_t opcode;
	bool is_send;
	bool signaled;
	uint32_t length;
};

struct fake_model {
	uint8_t link_layer;
	uint32_t hw_ver;
	uint32_t max_qp;
	uint32_t max_msg_sz; /* optional */

	void (*get_context)(struct fake_command *cmd);
	void (*query_device)(struct fake_command *cmd); /* optional */
	void (*create_ah)(struct fake_command *cmd);	/* optional */
	/* Returns the size that the CQ reports to its user. */
	uint32_t (*create_cq)(struct fake_command *cmd, struct fake_cq *cq, uint32_t cqe);
	void (*create_qp)(struct fake_command *cmd, struct fake_qp *qp);
	/* Optional, with take_srq_recv. */
	void (*create_srq)(struct fake_command *cmd, struct fake_queue *srq, uint32_t max_sge);

	/* These return false when the queue is empty. */
	bool (*take_send)(struct fake_queue *sq, struct fake_request *req);
	bool (*take_recv)(struct fake_queue *rq, struct fake_request *req);
	bool (*take_srq_recv)(struct fake_queue *srq, struct fake_request *req);
	/* odd_lap tells which pass over the CQ's ring the entry belongs to. */
	void (*write_cqe)(void *entry, bool odd_lap, const struct fake_qp *qp,
			  const struct fake_request *req, const struct ibv_wc *wc);
};

extern const struct fake_model fake_efa, fake_hns, fake_mlx5;

static inline void *fake_entry(const struct fake_queue *queue, uint32_t index)
{
	return queue->entries + (index & (queue->depth - 1)) * queue->entry_size;
}

/* ioctl.c */
int fake_ioctl(struct ib_uverbs_ioctl_hdr *hdr);

/* kernel.c */
int fake_command(uint32_t command, struct fake_command *cmd);
void *fake_object(uint32_t handle);

/* syscalls.c: memory that the provider gets, and owns, by mapping *key. */
void *fake_mappable(size_t size, __u64 *key);

/* adapter.c: the InfiniBand syndrome, which hns and mlx5 both use. */
uint8_t fake_syndrome(enum ibv_wc_status status);

#endif
