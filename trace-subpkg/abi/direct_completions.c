// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A CQ of mlx5 or EFA. Entries stay until the device laps them, so the ring is a history too. */
#include <endian.h>
#include <string.h>
#include <sys/param.h>

#include <infiniband/verbs.h>

#include "direct.h"

#define NEVER_WRITTEN 2
#define MLX5_FIELDS 64
#define MOST_STRIDE 128
#define ENTRIES_PER_READ 32

/* mlx5's fields, in an entry's last 64 bytes. */
struct mlx5_entry {
	uint8_t other[54];
	uint8_t vendor_err, syndrome;
	uint32_t qp_num;
	uint16_t index;
	uint8_t signature;
	/* From the top: 4 bits for the kind, 2 for the format, 1 for solicited and 1 for the lap. */
	uint8_t last;
};

enum mlx5_kind {
	MLX5_SENT = 0,
	MLX5_LAST_RECEIVED = 4,
	MLX5_SEND_FAILED = 13,
	MLX5_RECEIVE_FAILED = 14,
	MLX5_INVALID = 15
};

#define MLX5_COMPRESSED (3 << 2)

/* The start of EFA's entries. In the flags, bit 0 is set in the first lap, and the next two name the queue. */
struct efa_entry {
	uint16_t request;
	uint8_t status, flags;
	uint16_t qp_num;
};

#define EFA_RECEIVE_QUEUE 2

/* The statuses that verbs give, by mlx5's syndrome and by EFA's status. */
static const uint8_t mlx5_statuses[] = {
	[0x01] = IBV_WC_LOC_LEN_ERR,	[0x02] = IBV_WC_LOC_QP_OP_ERR,
	[0x04] = IBV_WC_LOC_PROT_ERR,	[0x05] = IBV_WC_WR_FLUSH_ERR,
	[0x06] = IBV_WC_MW_BIND_ERR,	[0x10] = IBV_WC_BAD_RESP_ERR,
	[0x11] = IBV_WC_LOC_ACCESS_ERR, [0x12] = IBV_WC_REM_INV_REQ_ERR,
	[0x13] = IBV_WC_REM_ACCESS_ERR, [0x14] = IBV_WC_REM_OP_ERR,
	[0x15] = IBV_WC_RETRY_EXC_ERR,	[0x16] = IBV_WC_RNR_RETRY_EXC_ERR,
	[0x22] = IBV_WC_REM_ABORT_ERR,
};

static const uint8_t efa_statuses[] = {
	[1] = IBV_WC_WR_FLUSH_ERR,	 [2] = IBV_WC_LOC_QP_OP_ERR,
	[3] = IBV_WC_LOC_QP_OP_ERR,	 [4] = IBV_WC_LOC_QP_OP_ERR,
	[5] = IBV_WC_LOC_PROT_ERR,	 [6] = IBV_WC_LOC_LEN_ERR,
	[7] = IBV_WC_REM_ACCESS_ERR,	 [8] = IBV_WC_REM_ABORT_ERR,
	[9] = IBV_WC_REM_INV_RD_REQ_ERR, [10] = IBV_WC_RNR_RETRY_EXC_ERR,
	[11] = IBV_WC_REM_INV_REQ_ERR,	 [12] = IBV_WC_BAD_RESP_ERR,
	[13] = IBV_WC_RESP_TIMEOUT_ERR,	 [14] = IBV_WC_REM_OP_ERR,
	[15] = IBV_WC_RESP_TIMEOUT_ERR,	 [18] = IBV_WC_REM_INV_REQ_ERR,
};

#define STATUS_IN(table, code) \
	((code) < sizeof(table) && (table)[code] ? (table)[code] : IBV_WC_GENERAL_ERR)

/* Each returns the lap's parity, NEVER_WRITTEN, or -1 if the entry cannot be decoded. */
static int decode_mlx5(const uint8_t *end, struct direct_completion *to)
{
	struct mlx5_entry entry;
	enum mlx5_kind kind;

	memcpy(&entry, end - sizeof(entry), sizeof(entry));
	kind = entry.last >> 4;
	if (kind == MLX5_INVALID)
		return NEVER_WRITTEN;
	*to = (struct direct_completion){ .qp_num = be32toh(entry.qp_num) & 0xffffff,
					  .index = be16toh(entry.index),
					  .is_receive =
						  kind != MLX5_SENT && kind != MLX5_SEND_FAILED,
					  .syndrome = -1 };
	if (kind == MLX5_SEND_FAILED || kind == MLX5_RECEIVE_FAILED) {
		to->status = STATUS_IN(mlx5_statuses, entry.syndrome);
		to->syndrome = entry.syndrome;
		to->vendor_err = entry.vendor_err;
		to->is_error = to->status != IBV_WC_WR_FLUSH_ERR;
	}
	return (entry.last & MLX5_COMPRESSED) == MLX5_COMPRESSED ? -1 : entry.last & 1;
}

static int decode_efa(const uint8_t *start, struct direct_completion *to)
{
	struct efa_entry entry;

	memcpy(&entry, start, sizeof(entry));
	*to = (struct direct_completion){
		.qp_num = entry.qp_num,
		.index = entry.request,
		.is_receive = (entry.flags >> 1 & 3) == EFA_RECEIVE_QUEUE,
		.status = entry.status ? STATUS_IN(efa_statuses, entry.status) : IBV_WC_SUCCESS,
		.syndrome = -1,
		.vendor_err = entry.status,
	};
	to->is_error = to->status && to->status != IBV_WC_WR_FLUSH_ERR &&
		       to->status != IBV_WC_RNR_RETRY_EXC_ERR;
	return entry.flags ? !(entry.flags & 1) : NEVER_WRITTEN;
}

static int decode(const struct direct_ring *cq, const uint8_t *entry, struct direct_completion *to)
{
	return cq->layout == DIRECT_EFA ? decode_efa(entry, to) :
					  decode_mlx5(entry + cq->stride, to);
}

static bool is_sound(const struct direct_ring *cq)
{
	return cq->entries && cq->count && cq->count <= INT32_MAX / 2 && powerof2(cq->count) &&
	       cq->stride <= MOST_STRIDE &&
	       cq->stride >= (cq->layout == DIRECT_EFA ? sizeof(struct efa_entry) : MLX5_FIELDS);
}

static int lap_at(const struct direct_memory *memory, const struct direct_ring *cq, uint32_t index)
{
	struct direct_completion unused;
	uint8_t entry[MOST_STRIDE];

	return memory->read(memory->context, cq->entries + (uint64_t)index * cq->stride, entry,
			    cq->stride) ?
		       decode(cq, entry, &unused) :
		       -1;
}

/* The entries before the position are of the first one's lap, and no later one is. */
bool direct_find_position(const struct direct_memory *memory, const struct direct_ring *cq,
			  struct direct_position *position)
{
	int first = is_sound(cq) ? lap_at(memory, cq, 0) : -1, last, lap;
	uint32_t low = 1, high = cq->count;

	*position = (struct direct_position){};
	if (first < 0 || first == NEVER_WRITTEN)
		return first >= 0;
	last = lap_at(memory, cq, cq->count - 1);
	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		lap = lap_at(memory, cq, middle);
		if (lap < 0)
			return false;
		if (lap == first)
			low = middle + 1;
		else
			high = middle;
	}
	position->written = (first * cq->count + low) & (2 * cq->count - 1);
	position->kept = last == NEVER_WRITTEN ? low : cq->count;
	return last >= 0;
}

bool direct_completions(const struct direct_memory *memory, const struct direct_ring *cq,
			uint32_t end, uint32_t count,
			void (*see)(const struct direct_completion *completion, void *data),
			void *data)
{
	uint8_t entries[ENTRIES_PER_READ * MOST_STRIDE];
	struct direct_completion completion;

	for (uint32_t at = end - count, some; at != end; at += some) {
		uint32_t first = at & (cq->count - 1);

		some = MIN(MIN(end - at, cq->count - first), sizeof(entries) / cq->stride);
		if (!memory->read(memory->context, cq->entries + (uint64_t)first * cq->stride,
				  entries, (size_t)some * cq->stride))
			return false;
		for (uint32_t i = 0; i < some; i++) {
			int lap = decode(cq, entries + (size_t)i * cq->stride, &completion);

			if (lap < 0)
				return false;
			/* Otherwise the device has lapped it meanwhile. */
			if (lap == !!(at & cq->count))
				see(&completion, data);
		}
	}
	return true;
}

bool direct_doorbell(const struct direct_memory *memory, const struct direct_ring *ring,
		     uint32_t *value)
{
	if (!ring->doorbell ||
	    !memory->read(memory->context, ring->doorbell, value, sizeof(*value)))
		return false;
	*value = be32toh(*value);
	return true;
}
