// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The firmware's commands, as DEVX passes them on. */
#include <errno.h>

#include <infiniband/mlx5dv.h>

#include "driver.h"

enum opcode {
	QUERY_HCA_CAP = 0x100,
	CREATE_MKEY = 0x200,
	CREATE_CQ = 0x400,
	CREATE_QP = 0x500,
	RST2INIT_QP = 0x502,
	INIT2RTR_QP = 0x503,
	RTR2RTS_QP = 0x504,
	TO_ERR_QP = 0x507,
	TO_RST_QP = 0x50a,
	QUERY_QP = 0x50b,
	CREATE_DCT = 0x710,
	QUERY_LAG = 0x842,
	CREATE_RMP = 0x90c,
};

enum status {
	BAD_OPCODE = 2,
	BAD_PARAMETER = 3,
	BAD_RESOURCE = 5,
	BAD_RESOURCE_STATE = 9
};

/* Mailboxes are big-endian. A field is its first bit and its width. */
struct field {
	int at, width;
};

#define FIELD(at, width) ((struct field){ at, width })
#define NUMBER FIELD(0x48, 24)
/* Where each context begins in its mailbox. */
#define CAP(at, width) FIELD(0x80 + (at), width)
#define CQC(at, width) FIELD(0x80 + (at), width)
#define DCTC(at, width) FIELD(0x80 + (at), width)
#define QPC(at, width) FIELD(0xc0 + (at), width)
#define PATH(at, width) QPC(0xc0 + (at), width)
#define WQ(at, width) FIELD(0x280 + (at), width)

#define SERVICE_RC 0
#define SERVICE_DCI 5
#define WQ_IS_CYCLIC 1
/* 0.64 ms. */
#define DCT_RNR_TIMER 12

static uint64_t get(const uint8_t *box, struct field field)
{
	uint64_t value = 0;

	for (int bit = field.at; bit < field.at + field.width; bit++)
		value = 2 * value + !!(box[bit / 8] & 0x80 >> bit % 8);
	return value;
}

static void put(uint8_t *box, struct field field, uint64_t value)
{
	for (int bit = field.at + field.width; bit-- > field.at; value /= 2) {
		box[bit / 8] &= ~(0x80 >> bit % 8);
		box[bit / 8] |= value % 2 << (7 - bit % 8);
	}
}

/* A real syndrome stands for a place in the firmware. Ours is the opcode. */
static int refuse(const void *in, void *out, enum status status)
{
	put(out, FIELD(0, 8), status);
	put(out, FIELD(0x20, 32), get(in, FIELD(0, 16)));
	return EREMOTEIO;
}

/* 0 if the umem is unknown, or too short. */
static uint64_t in_umem(uint64_t id, uint64_t offset, uint64_t size)
{
	const struct soft_object *umem = soft_find(id, SOFT_UMEM);

	return umem && offset <= umem->region.length && size <= umem->region.length - offset ?
		       umem->region.address + offset :
		       0;
}

/* With atomics and fixed buffers off, UCX makes no key through DEVX. */
static int query_capabilities(const void *in, void *out)
{
	/* Only the general ones. */
	if (get(in, FIELD(0x30, 15)))
		return refuse(in, out, BAD_PARAMETER);
	put(out, CAP(0x9b, 5), 16);			/* log_max_qp */
	put(out, CAP(0x12a, 6), 4);			/* log_max_ra_req_dc */
	put(out, CAP(0x1c3, 5), SOFT_MOST_MESSAGE_LOG); /* log_max_msg */
	put(out, CAP(0x1fc, 4), 1);			/* cqe_version */
	put(out, CAP(0x200, 1), 1);			/* compact_address_vector */
	put(out, CAP(0x21a, 1), 1);			/* dct */
	put(out, CAP(0x383, 5), 16);			/* log_max_rmp */
	return 0;
}

/* Each of these returns the new object's number, or 0. */
static uint32_t create_cq(const void *in)
{
	struct soft_ring ring = { .depth = 1U << get(in, CQC(0x63, 5)),
				  .stride = 64U << get(in, CQC(0x8, 3)) };

	ring.entries = in_umem(get(in, FIELD(0x2c0, 32)), get(in, FIELD(0x280, 64)),
			       (uint64_t)ring.depth * ring.stride);
	ring.doorbell = in_umem(get(in, CQC(0x20, 32)), get(in, CQC(0x1c0, 64)), 8);
	return ring.entries && ring.doorbell ? soft_add_cq(ring, 0, 0) : 0;
}

static uint32_t create_rmp(const void *in)
{
	struct soft_srq srq = { { .depth = 1U << get(in, WQ(0x11b, 5)),
				  .stride = 1U << get(in, WQ(0x10c, 4)) },
				.is_list = get(in, WQ(0, 4)) != WQ_IS_CYCLIC };

	srq.ring.entries =
		in_umem(get(in, WQ(0x160, 32)), 0, (uint64_t)srq.ring.depth * srq.ring.stride);
	srq.ring.doorbell = in_umem(get(in, WQ(0x140, 32)), get(in, WQ(0x80, 64)), 4);
	return srq.ring.entries && srq.ring.doorbell ?
		       soft_add((struct soft_object){ SOFT_SRQ, .srq = srq }) :
		       0;
}

/* It receives through an RMP or not at all. */
static uint32_t create_qp(const void *in)
{
	uint64_t service = get(in, QPC(0x8, 8));
	uint64_t doorbells = in_umem(get(in, QPC(0x720, 32)), get(in, QPC(0x500, 64)), 8);
	struct soft_qp qp = {
		.service = service == SERVICE_DCI ? SOFT_DCI : SOFT_RC,
		.send_cq = get(in, QPC(0x3e8, 24)),
		.recv_cq = get(in, QPC(0x4e8, 24)),
		.srq = get(in, QPC(0x568, 24)),
		.user_index = get(in, QPC(0x88, 24)),
	};

	if (!get(in, QPC(0x50, 1))) {
		qp.sq = (struct soft_ring){ 0, doorbells + MLX5_SND_DBR * sizeof(uint32_t),
					    1U << get(in, QPC(0x51, 4)),
					    .stride = MLX5_SEND_WQE_BB };
		qp.sq.entries = in_umem(get(in, FIELD(0x840, 32)), get(in, FIELD(0x800, 64)),
					(uint64_t)qp.sq.depth * qp.sq.stride);
	}
	if ((service != SERVICE_RC && service != SERVICE_DCI) || !doorbells ||
	    (qp.sq.depth && !qp.sq.entries))
		return 0;
	return soft_add((struct soft_object){ SOFT_QP, .pd = get(in, QPC(0x28, 24)), .qp = qp });
}

static uint32_t create_dct(const void *in)
{
	struct soft_qp qp = { SOFT_DCT,
			      IBV_QPS_RTR,
			      .recv_cq = get(in, DCTC(0x48, 24)),
			      .srq = get(in, DCTC(0xa8, 24)),
			      .user_index = get(in, DCTC(0x28, 24)),
			      .min_rnr_timer = DCT_RNR_TIMER };

	return soft_find(qp.recv_cq, SOFT_CQ) && soft_find(qp.srq, SOFT_SRQ) ?
		       soft_add((struct soft_object){ SOFT_QP, .pd = get(in, DCTC(0xc8, 24)),
						      .qp = qp }) :
		       0;
}

static int answer(const void *in, void *out, uint32_t made, __u64 *number)
{
	if (!made || !number)
		return refuse(in, out, BAD_PARAMETER);
	put(out, NUMBER, *number = made);
	return 0;
}

static int command_qp(const void *in, void *out, enum opcode opcode)
{
	struct soft_object *object = soft_find(get(in, NUMBER), SOFT_QP);
	/* The firmware numbers its states as verbs does, up to RTS and for ERR. */
	enum ibv_qp_state state = opcode == TO_ERR_QP ? IBV_QPS_ERR :
				  opcode == TO_RST_QP ? IBV_QPS_RESET :
							IBV_QPS_INIT + opcode - RST2INIT_QP;
	struct soft_qp *qp;

	if (!object)
		return refuse(in, out, BAD_RESOURCE);
	qp = &object->qp;
	if (opcode == QUERY_QP) {
		put(out, QPC(0, 4), qp->state);
		put(out, QPC(0xa8, 24), qp->peer);
		put(out, PATH(0x30, 16), qp->peer_lid);
		return 0;
	}
	if (opcode <= RTR2RTS_QP && qp->state != state - 1)
		return refuse(in, out, BAD_RESOURCE_STATE);
	if (opcode == INIT2RTR_QP) {
		qp->peer = get(in, QPC(0xa8, 24));
		qp->peer_lid = get(in, PATH(0x30, 16));
		qp->min_rnr_timer = get(in, QPC(0x4a3, 5));
	} else if (opcode == RTR2RTS_QP) {
		qp->timeout = get(in, PATH(0x40, 5));
		qp->retry_count = get(in, QPC(0x38d, 3));
		qp->rnr_retry = get(in, QPC(0x390, 3));
	}
	soft_set_state(qp, state);
	return 0;
}

int soft_firmware(const void *in, void *out, __u64 *number)
{
	enum opcode opcode = get(in, FIELD(0, 16));

	switch (opcode) {
	case QUERY_HCA_CAP:
		return query_capabilities(in, out);
	case QUERY_LAG:
		return 0;
	case CREATE_MKEY:
		/* It has a number, and gives access to nothing. */
		return answer(in, out, soft_add((struct soft_object){ .kind = SOFT_UMEM }), number);
	case CREATE_CQ:
		return answer(in, out, create_cq(in), number);
	case CREATE_RMP:
		return answer(in, out, create_rmp(in), number);
	case CREATE_QP:
		return answer(in, out, create_qp(in), number);
	case CREATE_DCT:
		return answer(in, out, create_dct(in), number);
	case RST2INIT_QP:
	case INIT2RTR_QP:
	case RTR2RTS_QP:
	case TO_ERR_QP:
	case TO_RST_QP:
	case QUERY_QP:
		return command_qp(in, out, opcode);
	default:
		return refuse(in, out, BAD_OPCODE);
	}
}
