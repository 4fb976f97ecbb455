// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <infiniband/verbs.h>

#include "layouts.h"

#define ROW(first, last, ...) { { first, last }, __VA_ARGS__ },

static const struct mlx5_layout mlx5_layouts[] = {
#define MLX5 ROW
#define EFA(...)
#include "layout_rows.h"
#undef MLX5
#undef EFA
};

static const struct efa_layout efa_layouts[] = {
#define MLX5(...)
#define EFA ROW
#include "layout_rows.h"
};

bool private_part_read(const struct target *target, const struct live_queue *queue,
		       struct private_part *part)
{
	static const size_t public_sizes[] = { [LIVE_CQ] = sizeof(struct ibv_cq),
					       [LIVE_SRQ] = sizeof(struct ibv_srq),
					       [LIVE_QP] = sizeof(struct ibv_qp) };
	ssize_t size;

	part->address = queue->address + public_sizes[queue->kind];
	size = target->ops->read(target, part->address, part->bytes, sizeof(part->bytes));
	part->size = MAX(size, 0);
	return size > 0;
}

uint64_t part_number(const struct private_part *part, size_t offset, size_t size)
{
	union {
		uint16_t half;
		uint32_t word;
		uint64_t whole;
	} value = {};

	if (offset + size <= part->size)
		memcpy(&value, part->bytes + offset, size);
	return size == sizeof(value.half) ? value.half :
	       size == sizeof(value.word) ? value.word :
					    value.whole;
}

static const void *find_row(const struct target *target, const struct live_queue *queue,
			    struct private_part *part, layout_fits *fits, const void *rows,
			    size_t size, size_t count)
{
	if (!private_part_read(target, queue, part))
		return NULL;
	for (int is_own = true; is_own >= 0; is_own--) {
		for (size_t i = count; i--;) {
			const struct releases *row = (const void *)((const char *)rows + i * size);

			if (is_of_release(row, queue) == is_own && fits(target, queue, part, row))
				return row;
		}
	}
	return NULL;
}

const struct mlx5_layout *mlx5_layout_of(const struct target *target,
					 const struct live_queue *queue, struct private_part *part,
					 layout_fits *fits)
{
	return find_row(target, queue, part, fits, mlx5_layouts, sizeof(*mlx5_layouts),
			G_N_ELEMENTS(mlx5_layouts));
}

const struct efa_layout *efa_layout_of(const struct target *target, const struct live_queue *queue,
				       struct private_part *part, layout_fits *fits)
{
	return find_row(target, queue, part, fits, efa_layouts, sizeof(*efa_layouts),
			G_N_ELEMENTS(efa_layouts));
}

static void count_entry(const struct direct_completion *completion, void *data)
{
	struct queue_look *to = data;

	if (!to->count++)
		to->failed = (int16_t)(completion->status != IBV_WC_SUCCESS);
	to->received += completion->is_receive && completion->status == IBV_WC_SUCCESS;
}

bool count_unpolled_entries(const struct target *target, const struct direct_ring *cq,
			    uint32_t polled, uint32_t mask, struct queue_look *to)
{
	struct direct_position position;
	uint32_t count;

	if (!direct_find_position(MEMORY_OF(target), cq, &position))
		return false;
	count = (position.written - polled) & (2 * cq->count - 1) & mask;
	to->is_untouched |= !polled && position.kept;
	/* A busy CQ may have been lapped since polled was read. */
	if (count > position.kept)
		return false;
	return direct_completions(MEMORY_OF(target), cq,
				  position.written - count + MIN(count, MOST_ENTRIES),
				  MIN(count, MOST_ENTRIES), count_entry, to);
}
