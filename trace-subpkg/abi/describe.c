// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>

#include "describe.h"

void path_as_text(struct path_text *text, const struct ibv_ah_attr *path,
		  const struct source_gid *source)
{
	text->dgid[0] = text->sgid[0] = 0;
	if (source->type != RDMA_ABSENT)
		inet_ntop(AF_INET6, source->raw, text->sgid, sizeof(text->sgid));
	if (path && path->is_global)
		inet_ntop(AF_INET6, &path->grh.dgid, text->dgid, sizeof(text->dgid));
}

void describe_qp_attr(struct qp_description *d, const struct ibv_qp_attr *attr, int mask,
		      const struct source_gid *source, const struct source_gid *alt_source)
{
	const struct ibv_ah_attr *path = mask & IBV_QP_AV ? &attr->ah_attr : NULL;
	const struct ibv_ah_attr *alt = mask & IBV_QP_ALT_PATH ? &attr->alt_ah_attr : NULL;

	path_as_text(&d->text, path, source);
	path_as_text(&d->alt_text, alt, alt_source);
#define VALUE(bit, field, member) .field = OR_ABSENT(mask & (bit), attr->member),
	d->e = (typeof(d->e)){ FOR_EACH_NUMBER(VALUE) PATH_VALUES(, path, source, &d->text),
			       PATH_VALUES(alt_, alt, alt_source, &d->alt_text),
			       .attr_mask = mask };
}

void describe_qp_name(struct qp_description *d, const struct rdma_core_verbs_create_qp *qp,
		      int32_t old_state)
{
	d->e.dev = qp->dev;
	d->e.qp = qp->qp;
	d->e.qp_num = qp->qp_num;
	d->e.qp_type = qp->qp_type;
	d->e.old_state = old_state;
}

void describe_qp_state(struct qp_description *d, const struct rdma_core_verbs_create_qp *qp,
		       const struct qp_state *state)
{
	static const struct source_gid unknown = { .type = RDMA_ABSENT };

	describe_qp_attr(d, &state->attr, state->attr_mask, &state->source, &unknown);
	describe_qp_name(d, qp, RDMA_ABSENT);
}

void describe_ah(struct rdma_core_verbs_create_ah *e, struct path_text *text, const char *dev,
		 const struct ah_state *state, int64_t id)
{
	const struct ibv_ah_attr *path = &state->path;

	path_as_text(text, path, &state->source);
	*e = (typeof(*e)){ .dev = dev,
			   .pd = state->pd,
			   PATH_VALUES(, path, &state->source, text),
			   .duration_ns = state->duration_ns,
			   .ah = id };
}
