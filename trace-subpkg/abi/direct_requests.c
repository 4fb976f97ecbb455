// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* mlx5's send queue. A request is a row of big-endian segments of 16 bytes. */
#include <arpa/inet.h>
#include <endian.h>
#include <string.h>
#include <sys/param.h>

#include <infiniband/verbs.h>

#include "direct.h"
#include "lid.h"
#include "records.h"

#define SEGMENT 16
#define SIGNALLED 8
#define TOP_BIT (UINT32_C(1) << 31)

struct control {
	uint8_t modifier, index[2], opcode;
	/* The QP's number, and then 8 bits for the number of segments. */
	uint32_t qp_and_size;
	uint8_t other[3], flags;
};

/* DC's and UD's. It ends after the LID unless the top bit of the number is set. */
struct vector {
	uint64_t key;
	uint32_t number;
	uint16_t other, lid;
	uint8_t reserved[4], mac[6], class_and_hops[2];
	uint32_t grh;
	uint8_t gid[16];
};

#define HAS_GRH (UINT32_C(1) << 30)

struct remote {
	uint64_t addr;
	uint32_t key;
};

/* If the top bit of the length is set, the data follows it inline. */
struct scatter {
	uint32_t length, key;
	uint64_t addr;
};

static const struct operation {
	uint8_t code;
	enum ibv_wr_opcode opcode;
	/* Segments before the data: the remote address, and an atomic's operands. */
	int headers;
} operations[] = {
	{ 0x01, IBV_WR_SEND_WITH_INV, 0 },	 { 0x08, IBV_WR_RDMA_WRITE, 1 },
	{ 0x09, IBV_WR_RDMA_WRITE_WITH_IMM, 1 }, { 0x0a, IBV_WR_SEND, 0 },
	{ 0x0b, IBV_WR_SEND_WITH_IMM, 0 },	 { 0x10, IBV_WR_RDMA_READ, 1 },
	{ 0x11, IBV_WR_ATOMIC_CMP_AND_SWP, 2 },	 { 0x12, IBV_WR_ATOMIC_FETCH_AND_ADD, 2 },
};

static const struct direct_request unknown = {
	.opcode = -1,
	.length = -1,
	.remote_addr = -1,
	.rkey = -1,
	.local_addr = -1,
	.local_length = -1,
	.lkey = -1,
	.target = { .qp_num = -1, .lid = -1 },
};

struct cursor {
	const uint8_t *at, *end;
};

/* Copies the next segment's first bytes, and passes over it. */
static bool take(struct cursor *cursor, void *to, size_t size)
{
	if (cursor->at >= cursor->end || size > (size_t)(cursor->end - cursor->at))
		return false;
	memcpy(to, cursor->at, size);
	cursor->at += roundup(size, SEGMENT);
	return true;
}

static uint32_t segments_of(const struct control *control)
{
	return be32toh(control->qp_and_size) & 0x3f;
}

uint32_t direct_request_blocks(const void *block, uint32_t qp_num, uint16_t index)
{
	struct control control;

	memcpy(&control, block, sizeof(control));
	if (be32toh(control.qp_and_size) >> 8 != qp_num ||
	    (control.index[0] << 8 | control.index[1]) != index)
		return 0;
	return howmany(segments_of(&control) * SEGMENT, DIRECT_BLOCK);
}

static bool take_target(struct cursor *cursor, struct direct_target *target)
{
	static const uint8_t no_mac[sizeof(((struct vector *)0)->mac)];
	struct vector vector = {};

	if (!take(cursor, &vector, SEGMENT) ||
	    (be32toh(vector.number) & TOP_BIT &&
	     !take(cursor, vector.reserved, sizeof(vector) - SEGMENT)))
		return false;
	target->qp_num = (int32_t)(be32toh(vector.number) & 0xffffff);
	target->lid = peer_lid(be16toh(vector.lid), -1);
	/* Without a GRH the GID is what the ring held before. RoCE always has one, and no LID. */
	if (be32toh(vector.grh) & HAS_GRH ||
	    (target->lid < 0 && memcmp(vector.mac, no_mac, sizeof(no_mac)) != 0))
		memcpy(target->gid, vector.gid, sizeof(target->gid));
	return true;
}

static void take_data(struct cursor *cursor, struct direct_request *request)
{
	struct scatter entry, keyed = {};
	int entries = 0;

	for (request->length = 0; take(cursor, &entry, sizeof(entry));) {
		uint32_t length = be32toh(entry.length) & ~TOP_BIT;

		request->length += length;
		if (be32toh(entry.length) & TOP_BIT) {
			cursor->at += MIN(roundup(length + sizeof(length), SEGMENT) - SEGMENT,
					  (size_t)(cursor->end - cursor->at));
		} else {
			keyed = entry;
			entries++;
		}
	}
	if (entries != 1)
		return;
	request->local_addr = (int64_t)be64toh(keyed.addr);
	request->local_length = be32toh(keyed.length);
	request->lkey = be32toh(keyed.key);
}

void direct_decode_request(const void *blocks, uint32_t qp_type, struct direct_request *request)
{
	bool has_vector = qp_type == IBV_QPT_UD || qp_type == IBV_QPT_DRIVER;
	const struct operation *operation = NULL;
	struct control control;
	struct remote remote;
	struct cursor cursor;

	memcpy(&control, blocks, sizeof(control));
	cursor = (struct cursor){ (const uint8_t *)blocks + SEGMENT,
				  (const uint8_t *)blocks +
					  (size_t)segments_of(&control) * SEGMENT };
	*request = unknown;
	request->blocks = howmany(segments_of(&control) * SEGMENT, DIRECT_BLOCK);
	request->is_signalled = control.flags & SIGNALLED;
	for (size_t i = 0; i < sizeof(operations) / sizeof(*operations); i++)
		if (operations[i].code == control.opcode)
			operation = &operations[i];
	if (!operation)
		return;
	request->opcode = operation->opcode;
	/* Other types of QP have segments of their own. */
	if (has_vector ? !take_target(&cursor, &request->target) :
			 qp_type != IBV_QPT_RC && qp_type != IBV_QPT_UC)
		return;
	/* UCX leaves out the address of a write of no bytes. */
	if (operation->headers && take(&cursor, &remote, sizeof(remote))) {
		request->remote_addr = (int64_t)be64toh(remote.addr);
		request->rkey = be32toh(remote.key);
	}
	if (operation->headers > 1 && !take(&cursor, &remote, sizeof(remote)))
		return;
	take_data(&cursor, request);
}

bool direct_read_blocks(const struct direct_memory *memory, const struct direct_ring *qp,
			uint16_t first, uint32_t count, void *to)
{
	uint32_t at = first & (qp->count - 1), some = MIN(count, qp->count - at);

	return qp->entries && qp->count && powerof2(qp->count) && count <= qp->count &&
	       memory->read(memory->context, qp->entries + (uint64_t)at * DIRECT_BLOCK, to,
			    (size_t)some * DIRECT_BLOCK) &&
	       (some == count ||
		memory->read(memory->context, qp->entries, (char *)to + (size_t)some * DIRECT_BLOCK,
			     (size_t)(count - some) * DIRECT_BLOCK));
}

const char *direct_gid_text(const struct direct_target *target, char *text)
{
	static const struct in6_addr none;

	*text = 0;
	if (memcmp(target->gid, &none, sizeof(none)) != 0)
		inet_ntop(AF_INET6, target->gid, text, INET6_ADDRSTRLEN);
	return text;
}

static void find_request(const struct direct_memory *memory, const struct direct_ring *qp,
			 uint16_t index, struct direct_request *request)
{
	uint8_t blocks[DIRECT_MOST_BLOCKS * DIRECT_BLOCK];
	uint32_t posted, size, count = MIN(DIRECT_MOST_BLOCKS, qp->count);

	if (!direct_read_blocks(memory, qp, index, count, blocks) ||
	    !direct_doorbell(memory, qp, &posted))
		return;
	size = direct_request_blocks(blocks, qp->number, index);
	/* After a reset the count starts again, so a later request may have the same number. */
	if (size && size <= count && !(qp->was_reset && (uint16_t)(posted - index - 1) < qp->count))
		direct_decode_request(blocks, qp->qp_type, request);
}

void direct_describe_error(const struct direct_memory *memory, const struct direct_ring *qp,
			   const struct direct_completion *completion,
			   struct rdma_core_verbs_direct_error *e, char *gid_text)
{
	struct direct_request request = unknown;

	if (qp && !completion->is_receive)
		find_request(memory, qp, completion->index, &request);
	*e = (typeof(*e)){
		.dev = e->dev,
		.cq = e->cq,
		.qp = e->qp,
		.qp_num = completion->qp_num,
		.status = completion->status,
		.vendor_err = completion->vendor_err,
		.syndrome = completion->syndrome,
		.is_receive = completion->is_receive,
		.index = completion->index,
		.opcode = request.opcode,
		.length = request.length,
		.remote_addr = request.remote_addr,
		.rkey = request.rkey,
		.local_addr = request.local_addr,
		.local_length = request.local_length,
		.lkey = request.lkey,
		.remote_qpn = request.target.qp_num,
		.dlid = request.target.lid,
		.dgid = direct_gid_text(&request.target, gid_text),
	};
}
