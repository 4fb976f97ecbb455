// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* packet-loss: the two ends are alive and agree, and what one sends does not arrive. */
#include "explain/checks.h"
#include "explain/locate.h"
#include "model/offsets.h"

/* A device may wait four times as long as it is asked to, and a busy host longer. */
#define SLOWEST_RETRY 16
/* Any path carries a packet with so much data. */
#define SMALLEST_MTU 256

static bool is_retried_in_dump(const struct send_trouble *t)
{
	const struct noted_port *port = noted_port(t->sender);
	const struct rdma_core_dump_qp_queues *sends = stuck_sends(t->sender);

	if (time_outs(port) <= 0 || (sends->needs_receive && rnr_retries(port) > 0))
		return false;
	return sends->length <= SURELY_QUICK || time_outs(port) >= LEAST_RETRIES ||
	       !port_count(port, COUNTER_PACKETS_IN);
}

bool is_retried_in_vain(const struct send_trouble *t)
{
	const struct connection *sender = t->sender;
	struct silence silence = silence_of(t);
	int64_t due = ack_timeout(sender) ? silence.waited / ack_timeout(sender) : 0;

	if (t->trigger == ON_STUCK)
		return is_retried_in_dump(t);
	if (!due || silence.waited < LONG_WAIT ||
	    !source_has_all(silence.event->source, EV(completion)))
		return false;
	/* Another device would have failed an unsignalled send by now. */
	if (!silence.is_sure && !sender->qp->provider->retries_for_ever)
		return false;
	return time_outs(noted_port(sender)) >=
	       MAX(due / (silence.is_sure ? SLOWEST_RETRY : 2), LEAST_RETRIES);
}

/* Two ports of one device reach each other through the fabric too. */
static bool crosses_fabric(const struct inquiry *q, const struct connection *sender)
{
	return host_device_of(q->model, sender) != host_device_of(q->model, sender->peer) ||
	       NUMBER(port_of(q, sender), lid) != NUMBER(port_of(q, sender->peer), lid);
}

bool is_lost_between(const struct send_trouble *t)
{
	const struct connection *sender = t->sender, *peer = sender->peer;

	return peer && peer->ready && is_reliable(sender) && crosses_fabric(t->q, sender) &&
	       !peer->qp->object.error &&
	       (owner_of(peer)->dump || source_has_all(peer->qp->object.source, EV(modify_qp))) &&
	       (!peer->first_flush || has_error(peer)) && peer_lived_on(t) &&
	       (t->completion || is_retried_in_vain(t));
}

/* A read's data comes the other way, so for reads neither a PSN nor a receive tells. */
static struct loss loss_of(const struct send_trouble *t)
{
	const struct connection *c = t->sender;
	int64_t missing = packets_missing(c);

	if (t->trigger == ON_STUCK && missing >= 0 &&
	    !g_str_equal(TEXT(c->qp->object.queues, opcode), "IBV_WR_RDMA_READ"))
		return (struct loss){ c, missing ? LOST_ON_THE_WAY : LOST_ON_THE_WAY_BACK };
	for (unsigned int i = 0; i < t->count && messages_match(c); i++)
		if (t->suspects[i].signalled && takes_a_receive(t->suspects[i].opcode))
			return (struct loss){ c, t->suspects[i].ordinal < c->peer->received ?
							 LOST_ON_THE_WAY_BACK :
							 LOST_EITHER_WAY };
	return (struct loss){ c };
}

/* The most bytes that one send is known to have carried between the two ports. */
static int64_t largest_passed(const struct connection *sender)
{
	const GPtrArray *all = sender->port ? sender->port->connections : NULL;
	int64_t most = 0;

	for (guint i = 0; all && i < all->len; i++) {
		const struct connection *c = all->pdata[i];

		if (c->peer && c->peer->port == sender->peer->port)
			most = MAX(most, MAX(c->largest_acknowledged, c->peer->largest_received));
	}
	return most;
}

/* In a dump: the peer lacks this send's packets, and yet gets some from the one port that it talks to. */
static bool small_packets_arrive(const struct send_trouble *t)
{
	const struct fabric_port *ours = t->sender->port, *theirs = t->sender->peer->port;

	if (t->trigger != ON_STUCK || !theirs || theirs->counts[COUNTER_PACKETS_IN] <= 0 ||
	    loss_of(t).way != LOST_ON_THE_WAY || t->q->model->ports->len > 2)
		return false;
	for (guint i = 0; ours && i < ours->connections->len; i++) {
		const struct connection *c = ours->connections->pdata[i];

		/* Where a share of all packets is lost, small sends hang too, or others move. */
		if (NUMBER(c->qp->object.queues, sends_moved) > 0 ||
		    (stuck_sends(c) && stuck_sends(c)->length <= SMALLEST_MTU))
			return false;
	}
	return time_outs(noted_port(t->sender)) >= LEAST_RETRIES;
}

#define LOST \
	"packets are lost[ {8}][, and the sender's port timed out {2}][. Only large packets fail: {5}][. Besides, {9}]"

struct finding *packets_are_lost(struct send_trouble *t)
{
	const struct connection *sender = t->sender;
	int64_t retries = time_outs(noted_port(sender)), packet, passed;
	struct finding *finding;
	const char *proof = NULL;
	bool may_be_mtu;

	if (!is_lost_between(t))
		return NULL;
	packet = MIN(largest_suspect(t), mtu_bytes(attributes(sender)->path_mtu));
	passed = largest_passed(sender);
	may_be_mtu = packet > MAX(passed, SMALLEST_MTU) && !sender->qp->is_sampled;
	if (may_be_mtu && passed)
		proof = "sends of up to {3} arrived, but none with packets of {4}";
	else if (may_be_mtu && small_packets_arrive(t))
		proof = "this send's have {4}, and others still arrive";
	finding = found(
		t->completion ?: silence_of(t).event,
		sender->lacks_path || sender->peer->lacks_path ?
			"{0} gets no answer from {1}, though that is alive: " LOST
			". The dump lacks their GIDs and MTUs, so compare those first" :
			"{0} gets no answer from {1}, though that is alive and the two agree: " LOST,
		proof ? "Check the MTU of every switch and interface along the path: each must carry packets with {4} of data." :
			"Look between the hosts: cables, the switches' drop counters and flow control, firewalls (RoCE v2 is UDP port 4791), and `ip neigh`."
			"[ Check the MTU of each switch on the path too: it must carry packets with {4} of data.][ The two ends have the pkey_index {6} and {7}: see that those are one partition.]",
		QP(sender), QP(sender->peer), COUNT(retries > 0 ? retries : RDMA_ABSENT, "time"),
		BYTES(passed), BYTES(packet > SMALLEST_MTU ? packet : RDMA_ABSENT), PHRASE(proof),
		INT(attributes(sender)->pkey_index == attributes(sender->peer)->pkey_index ?
			    RDMA_ABSENT :
			    attributes(sender)->pkey_index),
		INT(attributes(sender->peer)->pkey_index), STR(NULL), STR(NULL));
	finding->loss = loss_of(t);
	return cite(finding, sender->ready, sender->peer->ready);
}

bool waits_on_lossy_link(const struct inquiry *q, const struct process *process)
{
	const GPtrArray *objects = objects_of(q, process);

	for (guint i = 0; g_hash_table_size(q->lossy_ports) && i < objects->len; i++) {
		const struct connection *c = connection_of(objects->pdata[i]);

		if (c && c->peer &&
		    (g_hash_table_contains(q->lossy_ports, c->port) ||
		     g_hash_table_contains(q->lossy_ports, c->peer->port)))
			return true;
	}
	return false;
}
