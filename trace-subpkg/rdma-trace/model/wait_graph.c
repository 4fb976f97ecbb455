// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "wait_graph.h"

/* Each walk has its own number, so that none has to clear the marks of the last. */
static uint64_t walks;

struct wait_node *wait_graph_new(const struct model *model)
{
	struct wait_node *graph = g_new0(struct wait_node, model->processes->len);

	for (guint i = 0; i < model->processes->len; i++)
		graph[i].waits = g_ptr_array_new_with_free_func(g_free);
	return graph;
}

void wait_graph_free(struct wait_node *graph, const struct model *model)
{
	for (guint i = 0; i < model->processes->len; i++)
		g_ptr_array_unref(graph[i].waits);
	g_free(graph);
}

void wait_insert(struct wait_node *graph, struct wait wait)
{
	struct wait_node *from = &graph[wait.waiter->index], *to = &graph[wait.target->index];
	struct wait *copy = g_new(struct wait, 1);

	*copy = wait;
	g_ptr_array_add(to->waits, copy);
	to->evidence |= wait.evidence;
	if (wait.evidence & WAITS_BLOCKING && from != to && !from->blocked)
		from->blocked = copy;
}

void wait_add(struct wait_node *graph, const struct connection *sender, enum wait_evidence evidence,
	      int64_t since)
{
	wait_insert(graph, (struct wait){ owner_of(sender), owner_of(sender->peer), evidence, since,
					  sender });
}

const struct wait *first_wait(const struct wait_node *node, unsigned int evidence)
{
	for (guint i = 0; i < node->waits->len; i++)
		if (AS(wait, node->waits->pdata[i])->evidence & evidence)
			return node->waits->pdata[i];
	return NULL;
}

GPtrArray *wait_circle(struct wait_node *graph, struct process *start)
{
	g_autoptr(GPtrArray) circle = g_ptr_array_new();
	struct process *at = start;

	for (walks++; graph[at->index].blocked && graph[at->index].walk != walks;
	     at = graph[at->index].blocked->target) {
		graph[at->index].walk = walks;
		g_ptr_array_add(circle, at);
	}
	return circle->len && at == start ? g_steal_pointer(&circle) : NULL;
}

GPtrArray *wait_victims(struct wait_node *graph, struct process *root, unsigned int evidence,
			victim_test *test, const void *context)
{
	GPtrArray *victims = g_ptr_array_new();
	const struct process *target = root;

	/* Each rank needs all others, and a recording shows which of them did not finish. */
	if (root->job && evidence & WAITS_RECORDED) {
		for (guint i = 0; i < root->job->processes->len; i++) {
			struct process *rank = root->job->processes->pdata[i];

			if (rank != root && test(context, rank, NULL))
				g_ptr_array_add(victims, rank);
		}
		return victims;
	}
	graph[root->index].walk = ++walks;
	for (guint next = 0; target; next++) {
		const GPtrArray *waits = graph[target->index].waits;

		for (guint i = 0; i < waits->len; i++) {
			const struct wait *wait = waits->pdata[i];
			struct wait_node *node = &graph[wait->waiter->index];

			if (!(wait->evidence & evidence) || node->walk == walks ||
			    !test(context, wait->waiter, wait))
				continue;
			node->walk = walks;
			g_ptr_array_add(victims, wait->waiter);
		}
		/* Only a dump's waits are all of one moment, so only they form chains. */
		target = evidence & WAITS_DUMPED && next < victims->len ? victims->pdata[next] :
									  NULL;
	}
	return victims;
}

void wait_blame(struct wait_node *graph, const struct process *root, GPtrArray *victims)
{
	guint kept = 0;

	graph[root->index].root = root;
	for (guint i = 0; i < victims->len; i++) {
		struct process *victim = victims->pdata[i];

		if (graph[victim->index].root)
			continue;
		graph[victim->index].root = root;
		victims->pdata[kept++] = victim;
	}
	g_ptr_array_set_size(victims, (gint)kept);
}
