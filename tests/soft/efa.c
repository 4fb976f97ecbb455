// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* libsoft-efa: an efa_0 whose thread delivers SRD sends within one process. No payload moves. */
#include <endian.h>
#include <err.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <util/util.h>

#include <providers/efa/efa.h>

#include "driver.h"

#define COMMAND(name) IB_USER_VERBS_CMD_##name
#define STATUS(name) EFA_IO_COMP_STATUS_##name
#define MOST_HANDLES 256
#define FOR_EVER 7
#define IDLE_MICROSECONDS 100

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* By the fake kernel's handles. */
static struct {
	struct fake_qp *qp;
	uint8_t rnr_retry;
	uint64_t start, end;
} objects[MOST_HANDLES];

/* rdma-trace turns each mmap() into this call, which the fake kernel's mmap() also makes. */
void *mmap64(void *addr, size_t len, int prot, int flags, int fd, off64_t offset)
{
	static __thread volatile bool is_inside;
	void *memory;

	if (is_inside)
		return (void *)syscall(SYS_mmap, addr, len, prot, flags, fd, offset);
	is_inside = true;
	memory = mmap(addr, len, prot, flags, fd, offset);
	is_inside = false;
	return memory;
}

static const void *oldest(const struct fake_queue *queue)
{
	uint32_t posted = le32toh(__atomic_load_n(queue->doorbell, __ATOMIC_ACQUIRE));

	return (uint16_t)posted == queue->consumed ? NULL : fake_entry(queue, queue->consumed);
}

/* The flags hand the entry over, so they come last. */
static void complete(struct fake_qp *qp, bool is_send, uint32_t length, uint8_t status)
{
	struct fake_queue *queue = is_send ? &qp->sq : &qp->rq;
	struct fake_request request = { .is_send = is_send, .length = length };
	struct fake_cq *cq = queue->cq;
	struct efa_io_rx_cdesc entry = {}, *place;
	uint8_t flags;

	(is_send ? qp->model->take_send : qp->model->take_recv)(queue, &request);
	qp->model->write_cqe(
		&entry, cq->produced & cq->depth, qp, &request,
		&(struct ibv_wc){ .status = status ? IBV_WC_GENERAL_ERR : IBV_WC_SUCCESS,
				  .vendor_err = status });
	place = cq->entries + (size_t)(cq->produced++ % cq->depth) * cq->entry_size;
	flags = entry.common.flags;
	entry.common.flags = place->common.flags;
	*place = entry;
	__atomic_store_n(&place->common.flags, flags, __ATOMIC_RELEASE);
}

static bool is_registered(const struct efa_io_tx_buf_desc *buffer)
{
	uint64_t address = (uint64_t)buffer->buf_addr_hi << 32 | buffer->buf_addr_lo;
	uint32_t handle = buffer->lkey >> 1;

	return handle < MOST_HANDLES && address >= objects[handle].start &&
	       address + buffer->length <= objects[handle].end;
}

static struct fake_qp *ready_qp(uint32_t number)
{
	for (int i = 0; i < MOST_HANDLES; i++)
		if (objects[i].qp && objects[i].qp->qp_num == number &&
		    objects[i].qp->attr.qp_state >= IBV_QPS_RTR)
			return objects[i].qp;
	return NULL;
}

/* Returns the device's status, or -1 if the send is to wait. It has one scatter entry. */
static int deliver(const struct efa_io_tx_wqe *send, bool may_wait)
{
	struct fake_qp *target = ready_qp(send->meta.dest_qp_num);
	const struct efa_io_rx_desc *receive = target ? oldest(&target->rq) : NULL;
	uint32_t length = send->data.sgl[0].length;
	bool fits = receive && receive->length >= length;

	if (!is_registered(send->data.sgl))
		return STATUS(LOCAL_ERROR_INVALID_LKEY);
	if (!target)
		return STATUS(REMOTE_ERROR_BAD_DEST_QPN);
	if (!receive)
		return may_wait ? -1 : STATUS(REMOTE_ERROR_RNR);
	complete(target, false, length, fits ? STATUS(OK) : STATUS(LOCAL_ERROR_BAD_LENGTH));
	return fits ? STATUS(OK) : STATUS(REMOTE_ERROR_BAD_LENGTH);
}

static void *serve(void *unused)
{
	while (true) {
		pthread_mutex_lock(&lock);
		for (int i = 0; i < MOST_HANDLES; i++) {
			const void *send = objects[i].qp ? oldest(&objects[i].qp->sq) : NULL;
			int status = send ? deliver(send, objects[i].rnr_retry == FOR_EVER) : -1;

			if (status >= 0)
				complete(objects[i].qp, true, 0, (uint8_t)status);
		}
		pthread_mutex_unlock(&lock);
		usleep(IDLE_MICROSECONDS);
	}
	return NULL;
}

static void start_adapter(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, serve, NULL))
		errx(2, "cannot start the software efa");
}

static void follow(uint32_t command, const struct fake_command *cmd)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const struct ib_uverbs_modify_qp *change = cmd->in;
	const struct ib_uverbs_reg_mr *region = cmd->in;

	if (cmd->handle >= MOST_HANDLES)
		errx(2, "the software efa has room for no more objects");
	switch (command) {
	case COMMAND(REG_MR):
		objects[cmd->handle].start = region->hca_va;
		objects[cmd->handle].end = region->hca_va + region->length;
		break;
	case COMMAND(CREATE_QP):
	case IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_CREATE_QP:
		objects[cmd->handle].qp = fake_object(cmd->handle);
		objects[cmd->handle].rnr_retry = FOR_EVER;
		pthread_once(&once, start_adapter);
		break;
	case COMMAND(MODIFY_QP):
		if (change->attr_mask & IBV_QP_RNR_RETRY)
			objects[change->qp_handle].rnr_retry = change->rnr_retry;
		break;
	case COMMAND(DESTROY_QP):
		objects[((const struct ib_uverbs_destroy_qp *)cmd->in)->qp_handle].qp = NULL;
		break;
	default:
		break;
	}
}

int soft_command(uint32_t command, struct fake_command *cmd)
{
	int error;

	pthread_mutex_lock(&lock);
	error = base_command(command, cmd);
	if (!error)
		follow(command, cmd);
	pthread_mutex_unlock(&lock);
	return error;
}
