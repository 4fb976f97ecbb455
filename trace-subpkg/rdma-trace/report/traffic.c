// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A picture of who sends to whom. In a large job a cell stands for a group of ranks. */
#include "figures.h"
#include "system/disk.h"

#define CELLS 16
#define SHADES ".:+*#"

static char shade(double bytes, double most)
{
	return bytes ? SHADES[MIN((size_t)(bytes / most * strlen(SHADES)), strlen(SHADES) - 1)] :
		       ' ';
}

void print_traffic(const struct model *model, const struct job *job)
{
	int last = AS(process, job->processes->pdata[job->processes->len - 1])->rank;
	int group = last / CELLS + 1, cells = last / group + 1;
	double bytes[CELLS][CELLS] = {}, most = 0;
	g_autofree char *size = NULL;

	for (guint i = 0; i < model->qps->len; i++) {
		const struct qp *qp = model->qps->pdata[i];
		const struct connection *peer = qp->connection->peer;
		double *cell;

		if (qp->object.process->job != job || !peer || peer->qp->object.process->job != job)
			continue;
		cell = &bytes[qp->object.process->rank / group]
			     [peer->qp->object.process->rank / group];
		*cell += (double)qp->queue[SEND].posted_bytes;
		most = MAX(most, *cell);
	}
	if (!most)
		return;
	size = size_in_words((uint64_t)MIN(most, 0x1p63));
	printf("\nBytes posted on connected QPs, from row to column; " SHADES " is up to %s\n%7s",
	       size, "");
	for (int to = 0; to < cells; to++)
		printf(" %*d", last < 1000 ? 3 : 4, to * group);
	for (int from = 0; from < cells; from++) {
		printf("\n%6d%c", from * group, group > 1 ? '+' : ' ');
		for (int to = 0; to < cells; to++)
			printf(" %*c", last < 1000 ? 3 : 4, shade(bytes[from][to], most));
	}
	putchar('\n');
}
