// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Objects that DEVX makes and destroys. They get the events and the records of verbs objects. */
#include "errors.h"
#include "mailbox.h"
#include "queues.h"
#include "verbs/cq.h"
#include "verbs/hooks.h"
#include "verbs/mr.h"
#include "verbs/qp.h"
#include "verbs/srq.h"

#define ON_A_DEVICE "it is in a device's memory"
#define KEY_INDEX(key) ((key) >> 8)

struct umem {
	struct object object;
	uint32_t number;
	/* 0 for a dma-buf. */
	uintptr_t address;
};

/* The first members of struct mlx5dv_devx_umem_in. The mask's first bit is for a dma-buf. */
struct umem_attr {
	void *addr;
	size_t size;
	uint32_t access;
	uint64_t page_sizes, mask;
};

struct making {
	struct device *device;
	const void *key;
	int64_t begun;
};

static void dump_nothing(const struct object *object)
{
}

static const struct object_type umem_type = { OBJECT_UMEM, sizeof(struct umem), dump_nothing,
					      NULL };

void hook_registered_umem(int64_t begun, struct ibv_context *context, void *addr, const void *given,
			  void *made)
{
	RELEASE_SIGNALS_LATER;
	struct device *device = made ? device_of(context) : NULL;
	const struct umem_attr *attr = given;
	struct umem *umem;
	KEEP_ERRNO;

	umem = device ? object_new(&umem_type, device, object_next_id()) : NULL;
	if (!umem)
		return;
	umem->number = *(uint32_t *)made;
	umem->address = (uintptr_t)(attr && !(attr->mask & 1) ? attr->addr : addr);
	if (object_add(&umem->object, made))
		number_set(device, OBJECT_UMEM, umem->number, made);
}

/* 0 if the processor has no address for it. */
static uint64_t in_umem(const struct making *m, uint32_t number, uint64_t offset)
{
	const struct umem *umem = object_numbered(m->device, OBJECT_UMEM, number);

	return umem && umem->address ? umem->address + offset : 0;
}

static void make_cq(const struct making *m, const struct rdma_trace_command *c)
{
	struct direct_ring ring = { in_umem(m, IN(0x2c0, 32), IN(0x280, 64)),
				    in_umem(m, CQC(0x20, 32), CQC(0x1c0, 64)),
				    UINT32_C(1) << CQC(0x63, 5),
				    CQC(0x8, 3) ? 128 : 64,
				    NEW_NUMBER,
				    .is_devx = true };
	struct rdma_core_verbs_create_cq e = {
		IN_CONTEXT(m->device),	 .verb = c->verb,
		.cqe = ring.count,	 .comp_vector = RDMA_ABSENT,
		.wc_flags = RDMA_ABSENT, .flags = RDMA_ABSENT,
		.cq = object_next_id(),	 .actual_cqe = (int32_t)ring.count,
	};
	const char *unreadable = ring.entries ? NULL : ON_A_DEVICE;

	if (!unreadable && CQC(0xb, 1))
		unreadable = "it is collapsed into one entry";
	if (!unreadable && CQC(0x11, 1))
		unreadable = "compressed entries are not decoded";
	DONE(create_cq, &e, m->begun, 0);
	if (cq_keep(m->device, m->key, NULL, &e))
		direct_add(object_at(m->key), &ring, unreadable);
}

static struct rdma_core_verbs_create_qp qp_event(const struct making *m,
						 const struct rdma_trace_command *c)
{
	return (struct rdma_core_verbs_create_qp){
		IN_CONTEXT(m->device),	     .verb = c->verb,
		.qp_type = IBV_QPT_DRIVER,   .max_send_sge = RDMA_ABSENT,
		.max_recv_sge = RDMA_ABSENT, .max_inline_data = RDMA_ABSENT,
		.create_flags = RDMA_ABSENT, .send_ops_flags = RDMA_ABSENT,
		.qp = object_next_id(),	     .qp_num = NEW_NUMBER,
	};
}

static struct qp *add_qp(const struct making *m, struct rdma_core_verbs_create_qp *e,
			 struct direct_ring ring, const char *unreadable)
{
	struct qp *qp;

	DONE(create_qp, e, m->begun, 0);
	qp = qp_keep(m->device, m->key, e);
	ring.number = e->qp_num;
	ring.qp_type = e->qp_type;
	ring.is_devx = true;
	direct_add((struct object *)qp, &ring, unreadable);
	return qp;
}

static void make_qp(const struct making *m, const struct rdma_trace_command *c)
{
	/* By the firmware's service type. */
	static const int32_t types[] = { IBV_QPT_RC,  IBV_QPT_UC,  IBV_QPT_UD,
					 RDMA_ABSENT, RDMA_ABSENT, IBV_QPT_DRIVER };
	enum {
		OWN_RQ,
		SHARED_RQ,
		NO_RQ = 3
	} rq = QPC(0x565, 3);
	struct rdma_core_verbs_create_qp e = qp_event(m, c);
	struct direct_ring ring = { .stride = DIRECT_BLOCK };
	const char *unreadable = NULL;

	e.qp_type = QPC(0x8, 8) < sizeof(types) / sizeof(*types) ? types[QPC(0x8, 8)] : RDMA_ABSENT;
	e.pd = id_numbered(m->device, OBJECT_PD, QPC(0x28, 24));
	e.send_cq = id_numbered(m->device, OBJECT_CQ, QPC(0x3e8, 24));
	e.recv_cq = rq == NO_RQ ? 0 : id_numbered(m->device, OBJECT_CQ, QPC(0x4e8, 24));
	e.srq = rq == SHARED_RQ ? id_numbered(m->device, OBJECT_SRQ, QPC(0x568, 24)) : 0;
	e.max_recv_wr = rq == OWN_RQ ? INT64_C(1) << QPC(0x49, 4) : 0;
	if (!QPC(0x50, 1)) {
		/* Its own receive queue comes first, and its send count is the record's second word. */
		e.max_send_wr = ring.count = UINT32_C(1) << QPC(0x51, 4);
		ring.entries = in_umem(m, IN(0x840, 32),
				       IN(0x800, 64) + (e.max_recv_wr * 16 << QPC(0x4d, 3)));
		ring.doorbell = in_umem(m, QPC(0x720, 32), QPC(0x500, 64) + sizeof(uint32_t));
		unreadable = ring.entries && ring.doorbell ? NULL : ON_A_DEVICE;
		if (QPC(0x80, 2))
			unreadable = "it has no doorbell record";
	}
	add_qp(m, &e, ring, unreadable);
}

/* A DCT is ready as it is made, so its attributes follow at once. */
static void make_dct(const struct making *m, const struct rdma_trace_command *c)
{
	struct rdma_core_verbs_create_qp e = qp_event(m, c);
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_RTR,
		.path_mtu = DCTC(0x145, 3),
		.port_num = DCTC(0x148, 8),
		.pkey_index = DCTC(0x150, 16),
		.min_rnr_timer = DCTC(0x93, 5),
		.qp_access_flags = DCTC(0x6c, 1) * IBV_ACCESS_REMOTE_READ |
				   DCTC(0x6d, 1) * IBV_ACCESS_REMOTE_WRITE |
				   DCTC(0x6e, 1) * IBV_ACCESS_REMOTE_ATOMIC,
	};
	struct qp *qp;

	e.pd = id_numbered(m->device, OBJECT_PD, DCTC(0xc8, 24));
	e.recv_cq = id_numbered(m->device, OBJECT_CQ, DCTC(0x48, 24));
	e.srq = id_numbered(m->device, OBJECT_SRQ, DCTC(0xa8, 24));
	qp = add_qp(m, &e, (struct direct_ring){}, NULL);
	if (qp)
		qp_modified(qp, &attr,
			    IBV_QP_STATE | IBV_QP_PATH_MTU | IBV_QP_PORT | IBV_QP_PKEY_INDEX |
				    IBV_QP_MIN_RNR_TIMER | IBV_QP_ACCESS_FLAGS,
			    0);
}

static void make_srq(const struct making *m, const struct rdma_trace_command *c)
{
	bool matches_tags = OPCODE == CREATE_XRQ;
	unsigned int wq = matches_tags ? 0x480 : 0x280;
	struct rdma_core_verbs_create_srq e = {
		IN_CONTEXT(m->device),
		.verb = c->verb,
		.pd = id_numbered(m->device, OBJECT_PD, IN(wq + 0x48, 24)),
		.srq_type = matches_tags ? IBV_SRQT_TM : IBV_SRQT_BASIC,
		.max_wr = UINT32_C(1) << IN(wq + 0x11b, 5),
		/* The first 16 bytes of an entry link it to the next. */
		.max_sge = ((UINT32_C(1) << IN(wq + 0x10c, 4)) / 16 ?: 1) - 1,
		.srq = object_next_id(),
		.srq_num = NEW_NUMBER,
	};

	DONE(create_srq, &e, m->begun, 0);
	srq_keep(m->device, m->key, &e);
	direct_add(object_at(m->key),
		   &(struct direct_ring){ .number = NEW_NUMBER, .is_devx = true }, NULL);
}

static void add_key(const struct making *m, struct rdma_core_verbs_reg_mr *e, uint32_t key)
{
	e->dev = m->device->name;
	e->mr = object_next_id();
	e->lkey = e->rkey = key;
	DONE(reg_mr, e, m->begun, 0);
	mr_keep(m->device, m->key, e);
	number_set(m->device, OBJECT_MR, KEY_INDEX(key), m->key);
}

static void make_key(const struct making *m, const struct rdma_trace_command *c)
{
	struct rdma_core_verbs_reg_mr e =
		mr_event(c->verb, id_numbered(m->device, OBJECT_PD, MKC(0x68, 24)));

	/* Later requests can change all of a key that allows UMR, or is free. */
	if (!MKC(0x1, 1) && !MKC(0x10, 1)) {
		e.iova = (int64_t)MKC(0x80, 64);
		e.length = OR_ABSENT(!MKC(0x60, 1), MKC(0xc0, 64));
		e.access = (int64_t)(MKC(0x11, 1) * IBV_ACCESS_REMOTE_ATOMIC |
				     MKC(0x12, 1) * IBV_ACCESS_REMOTE_WRITE |
				     MKC(0x13, 1) * IBV_ACCESS_REMOTE_READ |
				     MKC(0x14, 1) * IBV_ACCESS_LOCAL_WRITE);
	}
	add_key(m, &e, NEW_NUMBER << 8 | MKC(0x38, 8));
}

void hook_created_devx(int64_t begun, const struct rdma_trace_command *c,
		       struct ibv_context *context, void *made)
{
	RELEASE_SIGNALS_LATER;
	struct making m = { device_of(context), made, begun };
	KEEP_ERRNO;

	if (!m.device)
		return;
	if (!made)
		command_failed(m.device, m.device->object.id, c, begun, rdma_trace_errno_if(true));
	else if (OPCODE == CREATE_CQ)
		make_cq(&m, c);
	else if (OPCODE == CREATE_QP)
		make_qp(&m, c);
	else if (OPCODE == CREATE_DCT)
		make_dct(&m, c);
	else if (OPCODE == CREATE_RMP || OPCODE == CREATE_XRQ)
		make_srq(&m, c);
	else if (OPCODE == CREATE_MKEY)
		make_key(&m, c);
}

/* attr begins with the PD, and mkey with its key. */
void hook_created_mkey(int64_t begun, const void *attr, void *mkey)
{
	RELEASE_SIGNALS_LATER;
	const struct ibv_pd *pd = *(struct ibv_pd *const *)attr;
	struct making m = { mkey ? device_of(pd->context) : NULL, mkey, begun };
	struct rdma_core_verbs_reg_mr e = mr_event("mlx5dv_create_mkey", object_id(pd));
	KEEP_ERRNO;

	/* The preload has seen the DEVX call that libmlx5 made for it. */
	if (m.device && !object_numbered(m.device, OBJECT_MR, KEY_INDEX(*(uint32_t *)mkey)))
		add_key(&m, &e, *(uint32_t *)mkey);
}

/* The number is forgotten first, as it may be another object's as soon as the call frees it. */
static int destroy_numbered(int (*real)(void *), void *key, struct object *object)
{
	const struct mr *mr = (const struct mr *)object;
	enum object_kind kind = object->kind;
	uint32_t number =
		kind == OBJECT_MR ? KEY_INDEX(mr->e.lkey) : ((struct umem *)object)->number;
	struct device *device = object->device;
	int ret;

	number_set(device, kind, number, NULL);
	ret = kind == OBJECT_MR ?
		      DESTROY(dereg_mr, key, kind, real(key), .dev = device->name, .mr = object->id,
			      .lkey = mr->e.lkey, .rkey = mr->e.rkey) :
		      real(key);
	{
		KEEP_ERRNO;

		if (ret)
			number_set(device, kind, number, key);
		else if (kind == OBJECT_UMEM)
			object_remove(object, key);
	}
	return ret;
}

int hook_destroy_direct(int (*real)(void *), void *key)
{
	HOLD_SIGNALS;
	struct object *object = key ? object_at(key) : NULL;
	const char *dev = object && object->device ? object->device->name : NULL;

	switch (dev ? object->kind : OBJECT_KINDS) {
	case OBJECT_QP:
		direct_check_qp((struct qp *)object);
		return DESTROY(destroy_qp, key, OBJECT_QP, real(key), .dev = dev, .qp = object->id,
			       .qp_num = ((struct qp *)object)->e.qp_num);
	case OBJECT_CQ:
		return DESTROY(destroy_cq, key, OBJECT_CQ, real(key), .dev = dev, .cq = object->id);
	case OBJECT_SRQ:
		return DESTROY(destroy_srq, key, OBJECT_SRQ, real(key), .dev = dev,
			       .srq = object->id);
	case OBJECT_MR:
	case OBJECT_UMEM:
		return destroy_numbered(real, key, object);
	default:
		return real(key);
	}
}
