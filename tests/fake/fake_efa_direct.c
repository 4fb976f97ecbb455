// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * fake-efa-direct COUNT [STATUS]
 *
 * Has that many messages arrive on efa_0 in receives that it posts without verbs, as libfabric
 * does, and waits for its input to end. With a status it takes over the CQ too, and then
 * one more receive fails. It exits at once if rdma-core is too old for that.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include <trace_config.h>

#include <infiniband/efadv.h>
#include <util/util.h>

#include <providers/efa/efa.h>

#include "endpoint.h"
#include "fake.h"

int main(int argc, char **argv)
{
#if RDMA_TRACE_UPSTREAM_MAJOR >= 59
	struct efadv_wq_attr sq, rq;
	struct efadv_cq_attr cq;
	struct endpoint ep;
	int status = argc == 3 ? atoi(argv[2]) : -1;

	endpoint_open(&ep, ibv_open_device(endpoint_find_device("efa_0")),
		      &(struct endpoint_options){ .depth = 16, .direct = true });
	if (argc < 2 || efadv_query_qp_wqs(ep.qp, &sq, &rq, sizeof(sq)) ||
	    (status >= 0 && efadv_query_cq(ep.cq, &cq, sizeof(cq))))
		errx(1, "cannot take over the queues");
	for (int i = 0; i < atoi(argv[1]) + (status >= 0); i++) {
		struct efa_io_rx_desc *entries = (void *)rq.buffer;

		entries[i % rq.num_entries].lkey_ctrl = EFA_IO_RX_DESC_LAST_MASK;
		*rq.doorbell = i + 1;
		if (fake_receive(ep.qp, &(struct ibv_wc){ .status = i < atoi(argv[1]) ? 0 : status,
							  .byte_len = 8 }))
			errx(1, "the adapter found no receive");
	}
	puts("received");
	fflush(stdout);
	while (getchar() != EOF)
		;
#else
	puts("received nothing");
#endif
	return 0;
}
