// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Writes the traces of a large job on mlx5: generated-job dump|record HOSTS FAULT DIR.
 * A host has eight ranks, each with its own device, and each rail is a ring over the hosts.
 * Every port counts some retries. The fault is at host-3, and at its mlx5_5 where one is enough.
 */
#include <err.h>
#include <stdlib.h>

#include "redact/copy.h"
#include "script.h"

#define RAILS 8
#define BAD_HOST 2
#define BAD_RAIL 5
#define STEPS 10
#define THREADS 16
/* 4 us << 14 is 67 ms. */
#define TIMEOUT 14
#define IS(name) g_str_equal(fault, name)
#define ADD(id, ...) add(id, (struct field_value[]){ __VA_ARGS__, {} })

/* The frames of the notes. */
enum {
	MAIN = 1,
	STEP,
	ALLREDUCE,
	BARRIER,
	LOCK,
	HELPER,
	POLL
};

/* A rank's QP 0 leads to the next host, and its QP 1 to the one before. */
enum {
	NEXT,
	PREVIOUS
};

static const char *fault;
static int hosts, host, rail;
static bool is_dump;
static struct source source;
static struct copy *copy;
static int64_t now;

static void add(enum event_id id, const struct field_value *values)
{
	union event_buffer buffer;

	event_init(&buffer.event, id);
	event_set(&buffer.event, values);
	buffer.event.source = &source;
	buffer.event.pid = 100 + rail;
	buffer.event.time = source.end = now += 1000;
	copy_add(copy, &buffer.event);
}

static const char *text(const char *prefix, int number)
{
	g_autofree char *joined = g_strdup_printf("%s%d", prefix, number);

	return g_intern_string(joined);
}

static const char *gid_of(int of_host)
{
	g_autofree char *gid = g_strdup_printf("2001:db8::%x:%x", of_host + 1, rail);

	return g_intern_string(gid);
}

static int neighbour(int side)
{
	return (host + (side == NEXT ? 1 : hosts - 1)) % hosts;
}

static bool is_bad(int of_host)
{
	return of_host == BAD_HOST && (rail == BAD_RAIL || IS("host") || IS("pair"));
}

/* Whether the packets from one host to another, on this rail, never arrive. */
static bool is_cut(int from, int to)
{
	if (IS("port") || IS("host") || IS("down") || IS("partition"))
		return is_bad(from) || is_bad(to);
	if (IS("pair"))
		return MIN(from, to) == BAD_HOST && MAX(from, to) == BAD_HOST + 1;
	return (IS("out") && is_bad(from)) || (IS("in") && is_bad(to));
}

static bool hangs(int side)
{
	return is_cut(host, neighbour(side)) || is_cut(neighbour(side), host);
}

static bool is_lossy(int side)
{
	return IS("lossy") && (is_bad(host) || is_bad(neighbour(side)));
}

/* Each process counts its ids up from a place of its own. */
static int64_t id_of(int which)
{
	return (int64_t)((host * RAILS + rail + 1) * UINT64_C(0x9e3779b97f4a7c15) >> 10 << 8) |
	       which;
}

#define DEV T(dev, text("mlx5_", rail))
#define CONTEXT DEV, N(context, id_of(CONTEXT_ID))
#define OF_QP(side) N(qp, id_of(QP_ID + (side))), N(qp_num, 17 + (side))
#define EITHER(live, recorded) (is_dump ? EV(live) : EV(recorded))

static void add_objects(void)
{
	ADD(EITHER(live_device, open_device), CONTEXT, N(pid, 100 + rail), T(provider, "mlx5"),
	    T(rdma_core_version, "65.0"), N(format_version, 1));
	ADD(EITHER(live_port, port), CONTEXT, N(port_num, 1), N(state, IBV_PORT_ACTIVE),
	    N(active_mtu, IBV_MTU_4096), N(max_msg_sz, 1 << 30),
	    N(speed_mbps, IS("settings") && is_bad(host) ? 100000 : 400000));
	ADD(EITHER(live_cq, create_cq), CONTEXT, N(cq, id_of(CQ_ID)), N(actual_cqe, 1000));
	for (int side = NEXT; side <= PREVIOUS; side++) {
		ADD(EITHER(live_qp, create_qp), CONTEXT, OF_QP(side), T(verb, "ibv_create_qp"),
		    N(qp_type, IBV_QPT_RC), N(send_cq, id_of(CQ_ID)), N(recv_cq, id_of(CQ_ID)),
		    N(srq, 0), N(sq_sig_all, 1), N(max_send_wr, 100));
		for (int state = is_dump ? IBV_QPS_RTS : IBV_QPS_RTR; state <= IBV_QPS_RTS; state++)
			ADD(EITHER(live_qp_attr, modify_qp), DEV, OF_QP(side),
			    N(qp_type, IBV_QPT_RC), N(qp_state, state), N(port_num, 1),
			    N(dest_qp_num, 17 + !side),
			    N(pkey_index, IS("partition") && is_bad(host)), N(rq_psn, 0),
			    N(sq_psn, 0), N(path_mtu, IBV_MTU_4096), N(timeout, TIMEOUT),
			    N(qp_access_flags, 15), T(sgid, gid_of(host)),
			    T(dgid, gid_of(neighbour(side))));
	}
}

static void add_write(int side, int step, int64_t length)
{
	ADD(EV(post_send), OF_QP(side), N(wr_id, step), N(opcode, IBV_WR_RDMA_WRITE),
	    N(length, length), N(send_flags, IBV_SEND_SIGNALED));
}

static void add_requests(void)
{
	bool only_large = IS("mtu") && is_bad(host);

	for (int step = 0; step < STEPS; step++, now += 20 * MILLISECOND) {
		for (int side = NEXT; side <= PREVIOUS && !IS("partition"); side++) {
			add_write(side, step, IS("mtu") ? 64 : 65536);
			now += is_lossy(side) ? 70 * MILLISECOND : 0;
			ADD(EV(completion), N(cq, id_of(CQ_ID)), N(qp_num, 17 + side),
			    N(wr_id, step), N(opcode, IBV_WC_RDMA_WRITE));
		}
	}
	for (int side = NEXT; side <= PREVIOUS; side++) {
		if (!hangs(side) && !only_large)
			continue;
		add_write(side, STEPS, 65536);
		now += 500 * MILLISECOND;
		ADD(EV(completion_failed), N(cq, id_of(CQ_ID)), N(qp_num, 17 + side),
		    N(wr_id, STEPS), N(status, IBV_WC_RETRY_EXC_ERR));
	}
	source.end += 5 * SECOND;
}

static void add_looks(void)
{
	int odd = IS("lock") ? LOCK : IS("deadlock") ? BARRIER : ALLREDUCE;

	for (int thread = 0; thread < THREADS; thread++) {
		int id = 100 + rail + 1000 * thread;

		ADD(EV_DUMP(thread_stack), N(thread, id), N(samples, 5),
		    N(frame, thread	  ? POLL :
			     is_bad(host) ? odd :
					    ALLREDUCE));
		ADD(EV_DUMP(thread), N(thread, id), T(state, "S"));
	}
	ADD(EV_DUMP(cq_queue), N(cq, id_of(CQ_ID)), N(completions, 0), N(moved, 0));
	for (int side = NEXT; side <= PREVIOUS; side++) {
		/* The sends are unsignalled, so only the PSNs show those that do not arrive. */
		ADD(EV_DUMP(qp_queues), OF_QP(side), N(sends, 1),
		    N(sends_moved, IS("none") || IS("lossy")),
		    N(unfinished, is_cut(neighbour(side), host)), N(receives, 0),
		    N(receives_moved, 0));
		ADD(EV_DUMP(kernel_qp), DEV, N(qp_num, 17 + side), T(qp_state, "IBV_QPS_RTS"),
		    N(sq_psn, 100), N(rq_psn, is_cut(neighbour(side), host) ? 90 : 100));
	}
	ADD(EV_DUMP(process), N(pid, 100 + rail), T(state, "S"), N(pause_ns, SECOND), N(changes, 0),
	    N(looked_ns, 100 * SECOND), N(shared_memory_changed, 0));
}

static void count(struct noted_port *port, const char *name, int64_t rise)
{
	json_object_object_add(port->start, name, json_object_new_int64(1000));
	json_object_object_add(port->end, name, json_object_new_int64(1000 + rise));
}

static void note_port(struct notes *notes)
{
	struct noted_port *port = noted_port_add(notes->ports);
	bool suffers = hangs(NEXT) || hangs(PREVIOUS) || is_lossy(NEXT) || is_lossy(PREVIOUS);

	port->device = text("mlx5_", rail);
	port->port = 1;
	port->state = IS("down") && is_bad(host) ? "DOWN" : "ACTIVE";
	port->firmware = IS("settings") && host == BAD_HOST + 1 ? "28.36.1010" : "28.39.1002";
	port->start = json_object_new_object();
	port->end = json_object_new_object();
	count(port, "local_ack_timeout_err",
	      suffers	     ? 20 :
	      IS("deadlock") ? 0 :
			       g_random_int_range(0, 3));
	count(port, "packet_seq_err", g_random_int_range(0, 6));
	count(port, "port_rcv_errors", IS("lossy") && is_bad(host) ? 77 : 0);
	g_ptr_array_add(port->pkeys, GUINT_TO_POINTER(0xffff));
	g_ptr_array_add(port->pkeys, GUINT_TO_POINTER(0x8001));
}

static void note_process(struct notes *notes)
{
	struct noted_process *process = noted_process_add(notes->processes);

	process->pid = 100 + rail;
	process->placement = (struct noted_placement){ (int64_t)host * RAILS + rail, "big",
						       (uint64_t)hosts * RAILS };
	process->settings = json_object_new_object();
	json_object_object_add(process->settings, "NCCL_IB_HCA",
			       json_object_new_string(text("mlx5_", !rail)));
	if (IS("settings") && is_bad(host))
		json_object_object_add(process->settings, "NCCL_ALGO",
				       json_object_new_string("Tree"));
}

static struct notes *notes_of_host(void)
{
	static const struct noted_frame frames[] = {
		{ MAIN, 0, "main", "app", "app.c", 52 },
		{ STEP, MAIN, "step", "app", "app.c", 40 },
		{ ALLREDUCE, STEP, "MPI_Allreduce", "libmpi.so.40", "" },
		{ BARRIER, STEP, "MPI_Barrier", "libmpi.so.40", "" },
		{ LOCK, STEP, "pthread_mutex_lock", "libc.so.6", "" },
		{ HELPER, 0, "help", "libucs.so.0", "" },
		{ POLL, HELPER, "poll", "libc.so.6", "" },
	};
	struct notes *notes = notes_new();

	notes->format_version = 1;
	notes->host = text("node", host);
	notes->ended = "2027-01-01T00:00:00Z";
	for (size_t i = 0; i < G_N_ELEMENTS(frames); i++)
		*noted_frame_add(notes->frames) = frames[i];
	return notes;
}

/* A dump has one trace for a host, and a recording one for each rank. */
static void write_trace(const char *top, int first_rail, int rails)
{
	struct notes *notes = notes_of_host();
	struct host of = { notes->host };
	int error = 0;

	source = (struct source){ .host = &of, .notes = notes };
	for (enum event_id id = 0; id < EVENT_COUNT; id++)
		source.recorded[id] =
			is_dump == (event_type(id)->is_dumped || event_type(id)->is_live);
	copy = copy_new(g_strdup_printf("%s/%d-%d", top, host, first_rail), &source, &error);
	now = 100 * SECOND;
	for (rail = first_rail; rail < first_rail + rails; rail++) {
		note_process(notes);
		note_port(notes);
		add_objects();
		(is_dump ? add_looks : add_requests)();
	}
	copy_finish(copy, text("boot", host));
	copy_free(copy);
	notes_free(notes);
	if (error)
		errx(1, "cannot write to %s: %s", top, g_strerror(error));
}

int main(int argc, char **argv)
{
	if (argc != 5)
		errx(2, "usage: generated-job dump|record HOSTS FAULT DIR");
	is_dump = g_str_equal(argv[1], "dump");
	hosts = (int)strtol(argv[2], NULL, 10);
	fault = argv[3];
	g_random_set_seed(1);
	for (host = 0; host < hosts; host++)
		for (int first = 0; first < RAILS; first += is_dump ? RAILS : 1)
			write_trace(argv[4], first, is_dump ? RAILS : 1);
	return 0;
}
