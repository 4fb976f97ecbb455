// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What `explain` makes of a process that waits until something ends it. */
#include <signal.h>

#include <rdma/rdma_cma.h>

#include "tests/unit/unit.h"
#include "explain/triggers.h"
#include "explain/words.h"
#include "script.h"

#define NOTHING "$"
#define ONLY(pattern) pattern ".*\n$"
#define OF_QP(end) N(qp, ID(end, QP_ID)), N(qp_num, 17 + (end))
#define note(end, key, value) (script_noted(&script, end)->key = (value))
#define die(end, key, value) (note(end, ended_ns, script.now), note(end, key, value))

static struct script script;

static void begin_with(enum ibv_qp_type type, int ends)
{
	script_begin(&script);
	script.type = type;
	for (int end = 0; end < ends; end++) {
		script_open(&script, end, true, false);
		note(end, pid, 100 + end);
		note(end, state, "sleeping");
	}
}

static void begin(void)
{
	begin_with(IBV_QPT_RC, 2);
}

static void pass(int seconds)
{
	script.now += seconds * SECOND;
	script.sources[0].end = script.sources[1].end = script.now;
}

static void post_receive(int end)
{
	EMIT(&script, end, EV(post_recv), OF_QP(end), N(wr_id, 2), N(length, 64));
}

static void post_message(int end)
{
	EMIT(&script, end, EV(post_send), OF_QP(end), N(wr_id, 1), N(opcode, IBV_WR_SEND),
	     N(length, 8), N(send_flags, 0));
}

static void complete(int end, enum ibv_wc_opcode opcode)
{
	EMIT(&script, end, EV(completion), N(cq, ID(end, CQ_ID)), N(qp_num, 17 + end),
	     N(wr_id, opcode == IBV_WC_RECV ? 2 : 1), N(opcode, opcode));
}

static void tell(int end)
{
	post_receive(end ^ 1);
	post_message(end);
	complete(end, IBV_WC_SEND);
	complete(end ^ 1, IBV_WC_RECV);
}

static void destroy_qp(int end)
{
	EMIT(&script, end, EV(destroy_qp), OF_QP(end), N(duration_ns, 1));
}

/* Lines of "CAUSE xCOUNT: SUMMARY FIX", without the count if it is 1, must match. */
static void expect(const char *pattern)
{
	g_autoptr(GString) text = g_string_new("");
	struct inquiry *q;

	model_finish(script.model);
	q = inquire(script.model, NULL);
	g_ptr_array_extend(q->findings, q->advice, NULL, NULL);
	g_ptr_array_extend(q->findings, q->notes, NULL, NULL);
	for (guint i = 0; i < q->findings->len; i++) {
		const struct finding *finding = q->findings->pdata[i];
		g_autofree char *summary = summary_of(q, finding), *fix = fix_of(q, finding);

		if (finding->is_repeat)
			continue;
		g_string_append(text,
				finding->rank == RANK_NOTE ? "note" : cause_names[finding->cause]);
		if (finding->repeats)
			g_string_append_printf(text, " x%d", (int)finding->repeats + 1);
		g_string_append_printf(text, ": %s %s\n", summary, fix ?: "");
	}
	inquiry_free(q);
	model_free(script.model);
	script_free_notes(&script);
	if (!g_regex_match_simple(pattern, text->str, G_REGEX_ANCHORED, 0))
		fail_msg("%s does not match:\n%s", pattern, text->str);
}

/* End 0 is the client. It has had one answer, and has receives posted, as the server has. */
static void converse(enum ibv_qp_type type)
{
	begin_with(type, 2);
	tell(0);
	tell(1);
	post_receive(0);
	post_receive(1);
}

static void write_to_target_that_dies_after(int64_t wait)
{
	begin();
	tell(0);
	EMIT(&script, 0, EV(post_send), OF_QP(0), N(wr_id, 1), N(opcode, IBV_WR_RDMA_WRITE),
	     N(length, 8), N(send_flags, 0));
	note(1, ended_ns, script.now + wait);
	note(1, signal, SIGKILL);
	pass(1);
	die(0, signal, SIGKILL);
}

/* The target of writes has no events, so only the recorder knows how long it lived. */
static void a_target_that_is_killed_with_its_sender_is_not_missing(void **state)
{
	write_to_target_that_dies_after(300 * MILLISECOND);
	expect("(?s)(?!.*(peer-qp-missing|process-died))");
	write_to_target_that_dies_after(50 * MILLISECOND);
	expect("peer-qp-missing|process-died");
}

static void a_client_waits_for_a_server_that_has_gone(void **state)
{
	for (enum ibv_qp_type type = IBV_QPT_RC; type <= IBV_QPT_UC; type++) {
		converse(type);
		tell(0);
		die(1, exit_status, 0);
		pass(3);
		die(0, signal, SIGINT);
		expect(ONLY(
			"process-died: In process 101 .* with status 0, and process 100 .* waited for 3.0 s"));
	}
	converse(IBV_QPT_RC);
	tell(0);
	destroy_qp(1);
	pass(3);
	die(0, signal, SIGALRM);
	expect(ONLY("peer-qp-missing: In process 101 .* closed QP 18, and process 100"));
}

static void the_waiter_may_be_killed_or_time_out(void **state)
{
	for (int times_out = 0; times_out < 2; times_out++) {
		converse(IBV_QPT_RC);
		tell(0);
		die(1, exit_status, 0);
		pass(3);
		if (times_out)
			destroy_qp(0);
		times_out ? die(0, exit_status, 1) : die(0, signal, SIGKILL);
		expect(ONLY("process-died: In process 101 "));
	}
	/* It had its answer, and failed for another reason. */
	converse(IBV_QPT_RC);
	die(1, exit_status, 0);
	pass(3);
	die(0, exit_status, 1);
	expect(NOTHING);
}

static void a_rank_leaves_with_status_0(void **state)
{
	for (int leavers = 1; leavers <= 3; leavers += 2) {
		begin_with(IBV_QPT_RC, 4);
		for (int end = 0; end < 4; end++) {
			note(end, placement.rank, end);
			tell(end);
			post_receive(end);
		}
		for (int end = 0; end < leavers; end++)
			die(end, exit_status, 0);
		pass(3);
		expect(leavers == 1 ? ONLY("process-died: In rank 0 .* with status 0") : NOTHING);
	}
}

static void a_datagram_is_awaited_too(void **state)
{
	begin_with(IBV_QPT_UD, 2);
	EMIT(&script, 0, EV(create_ah), N(pd, ID(0, PD_ID)), N(ah, 90),
	     T(dgid, "::ffff:192.0.2.2"));
	post_receive(0);
	post_receive(1);
	EMIT(&script, 0, EV(post_send), OF_QP(0), N(wr_id, 1), N(opcode, IBV_WR_SEND), N(length, 8),
	     N(send_flags, 0), N(ah, 90), N(remote_qpn, 18));
	complete(0, IBV_WC_SEND);
	complete(1, IBV_WC_RECV);
	die(1, signal, SIGSEGV);
	pass(3);
	expect(ONLY("process-died: In process 101 .* by signal 11"));
}

static void an_idle_server_is_no_finding(void **state)
{
	static const int signals[] = { SIGTERM, SIGKILL, SIGALRM };

	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
		converse(IBV_QPT_RC);
		die(0, exit_status, 0);
		pass(3);
		die(1, signal, signals[i]);
		expect(NOTHING);

		/* Nor if its client is idle too, and lives on. */
		converse(IBV_QPT_RC);
		pass(3);
		die(1, signal, signals[i]);
		pass(4);
		expect(NOTHING);
	}
	converse(IBV_QPT_RC);
	die(0, signal, SIGSEGV);
	pass(3);
	expect(ONLY("process-died: In process 100 .* by signal 11"));
}

static void hang_up(bool listens)
{
	begin_with(IBV_QPT_RC, 1);
	if (listens)
		EMIT(&script, 0, EV_CM(listen), N(pid, 100), N(id, 8));
	EMIT(&script, 0, listens ? EV_CM(accept) : EV_CM(connect), N(pid, 100), N(id, 9),
	     N(qp_num, 17));
	post_receive(0);
	EMIT(&script, 0, EV_CM(get_cm_event), N(pid, 100), N(id, 9), N(listen_id, 0),
	     N(event, RDMA_CM_EVENT_DISCONNECTED), T(dst_addr, "192.0.2.2:7"));
}

static void a_disconnection_needs_no_trace_of_the_peer(void **state)
{
	hang_up(false);
	pass(3);
	expect(ONLY("peer-qp-missing: The peer at 192.0.2.2:7 disconnected, .* posted on QP 17"));
	hang_up(false);
	destroy_qp(0);
	EMIT(&script, 0, EV_CM(get_cm_event_enter), N(pid, 100));
	pass(3);
	expect(ONLY("peer-qp-missing: .* 3.0 s in rdma_get_cm_event"));
	hang_up(false);
	destroy_qp(0);
	pass(3);
	expect(NOTHING);
	hang_up(true);
	EMIT(&script, 0, EV_CM(get_cm_event_enter), N(pid, 100));
	pass(3);
	expect(NOTHING);
}

static void the_cause_is_the_wait_and_not_the_watchdog(void **state)
{
	static const int signals[] = { SIGALRM, SIGKILL, SIGABRT };

	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
		converse(IBV_QPT_RC);
		note(0, placement.rank, 0);
		note(1, placement.rank, 1);
		post_message(0);
		complete(0, IBV_WC_SEND);
		pass(5);
		die(0, signal, signals[i]);
		if (signals[i] == SIGALRM)
			die(1, signal, SIGALRM);
		expect("not-polling: In rank 1 .* has not polled.*\n(note: .*\n)?$");
	}
}

static void port_event(enum ibv_event_type type)
{
	EMIT(&script, 0, type == IBV_EVENT_PORT_ERR ? EV(async_error) : EV(get_async_event),
	     T(dev, "rxe0"), N(context, ID(0, CONTEXT_ID)), N(event_type, type), N(port_num, 1));
}

static void flap(const char *last_state)
{
	struct noted_port *port;

	begin();
	tell(0);
	port_event(IBV_EVENT_PORT_ERR);
	port = noted_port_add(script.notes[0]->ports);
	port->device = "rxe0";
	port->port = 1;
	port->state = last_state;
}

static void a_port_came_back(void **state)
{
	flap("ACTIVE");
	pass(3);
	expect("unread-events: .* port 1 came back, and that event was never read.*\nnote: .*\n$");
	flap("ACTIVE");
	port_event(IBV_EVENT_PORT_ACTIVE);
	pass(3);
	expect(ONLY("note: .* went down and came back"));
	flap("DOWN");
	pass(3);
	expect(ONLY("port-down: "));
}

static void a_server_may_destroy_its_clients_sends(void **state)
{
	for (int watchdog = 0; watchdog < 2; watchdog++) {
		begin();
		post_message(0);
		post_message(0);
		post_message(0);
		destroy_qp(0);
		complete(0, IBV_WC_SEND);
		pass(3);
		die(0, signal, watchdog ? SIGALRM : SIGTERM);
		expect(watchdog ? ONLY("destroyed-work: .* 2 signalled sends") :
				  ONLY("note: .* 2 signalled sends"));
	}
}

static void move_to(int end, enum ibv_qp_state old, enum ibv_qp_state new)
{
	EMIT(&script, end, EV(modify_qp), T(dev, "rxe0"), OF_QP(end), N(qp_type, IBV_QPT_RC),
	     N(attr_mask, IBV_QP_STATE), N(old_state, old), N(qp_state, new));
}

static void a_reset_drops_sends_too(void **state)
{
	for (int polled = 0; polled <= 2; polled++) {
		begin();
		post_message(0);
		post_message(0);
		move_to(0, IBV_QPS_RTS, IBV_QPS_ERR);
		move_to(0, IBV_QPS_ERR, IBV_QPS_RESET);
		for (int i = 0; i < polled; i++)
			complete(0, IBV_WC_SEND);
		pass(3);
		die(0, signal, SIGALRM);
		expect(polled == 2 ? NOTHING :
		       polled	   ? ONLY("destroyed-work: .* 1 signalled send .* reset QP 17") :
				     ONLY("destroyed-work: .* 2 signalled sends .* reset QP 17"));
	}
}

static void without_a_status_the_process_must_have_connected_again(void **state)
{
	for (int connects = 0; connects < 2; connects++) {
		begin();
		note(0, state, "running");
		post_message(0);
		move_to(0, IBV_QPS_RTS, IBV_QPS_RESET);
		if (connects)
			move_to(0, IBV_QPS_RTR, IBV_QPS_RTS);
		pass(3);
		note(0, ended_ns, script.now);
		expect(connects ? ONLY("destroyed-work: ") : ONLY("note: .* 1 signalled send"));
	}
}

static void arm(void)
{
	EMIT(&script, 1, EV(req_notify_cq), N(cq, ID(1, CQ_ID)), N(solicited_only, 0));
}

/* Nothing shows what end 1 sleeps in, so only the order of the message and the arming tells. */
static void a_sleep_in_poll_is_blamed_only_after_a_late_arming(void **state)
{
	for (int is_late = 0; is_late < 2; is_late++) {
		script_begin(&script);
		script.has_channel = true;
		for (int end = 0; end < 2; end++) {
			script_open(&script, end, true, false);
			note(end, pid, 100 + end);
			note(end, state, "sleeping");
		}
		tell(0);
		tell(1);
		post_receive(1);
		if (!is_late)
			arm();
		pass(1);
		post_message(0);
		complete(0, IBV_WC_SEND);
		script.now += MILLISECOND;
		if (is_late)
			arm();
		pass(5);
		expect(is_late ? ONLY("cq-not-drained: In process 101 .* armed only after") :
				 ONLY("not-polling: In process 101 "));
	}
}

#define SERVER "192.0.2.2:7"

static void cm_event(int end, int id, enum rdma_cm_event_type type, const char *client)
{
	bool is_request = type == RDMA_CM_EVENT_CONNECT_REQUEST;

	EMIT(&script, end,
	     type == RDMA_CM_EVENT_UNREACHABLE || type == RDMA_CM_EVENT_REJECTED ?
		     EV_CM(cm_error) :
		     EV_CM(get_cm_event),
	     N(pid, 100 + end), N(id, id), N(listen_id, is_request ? 8 : 0), N(event, type),
	     N(status, type == RDMA_CM_EVENT_REJECTED ? 8 : 0), T(src_addr, end ? SERVER : client),
	     T(dst_addr, end ? client : SERVER));
}

static const char *const clients[] = { "192.0.2.1:1", "192.0.2.1:2", "192.0.2.1:3" };

static void listen_with(int backlog)
{
	begin();
	EMIT(&script, 1, EV_CM(listen), N(pid, 101), N(id, 8), T(src_addr, "0.0.0.0:7"),
	     N(backlog, backlog));
}

static void connect_from(int client)
{
	EMIT(&script, 0, EV_CM(connect), N(pid, 100), N(id, 10 + client),
	     T(src_addr, clients[client]), T(dst_addr, SERVER));
}

static void take_request(int client)
{
	cm_event(1, 10 + client, RDMA_CM_EVENT_CONNECT_REQUEST, clients[client]);
	cm_event(0, 10 + client, RDMA_CM_EVENT_ESTABLISHED, clients[client]);
}

/* The third request never arrives. */
static void crowd(int backlog, bool at_once)
{
	listen_with(backlog);
	for (int i = 0; i < 3; i++) {
		connect_from(i);
		if (!at_once && i < 2)
			take_request(i);
	}
	for (int i = 0; at_once && i < 2; i++)
		take_request(i);
	pass(3);
}

static void only_a_full_backlog_is_blamed_for_a_lost_request(void **state)
{
	const char *full =
		ONLY("cm-unanswered: .* never got 1 connection request: its backlog of 2");

	crowd(2, true);
	expect(full);
	crowd(2, true);
	cm_event(0, 12, RDMA_CM_EVENT_UNREACHABLE, clients[2]);
	expect(full);
	crowd(3, true);
	expect(NOTHING);
	crowd(2, false);
	cm_event(0, 12, RDMA_CM_EVENT_UNREACHABLE, clients[2]);
	expect(ONLY("gid-unreachable: .* got no answer"));
	/* The CM's own retry got through. */
	crowd(2, true);
	take_request(2);
	pass(3);
	expect(NOTHING);
	crowd(2, true);
	die(0, exit_status, 0);
	expect(NOTHING);
}

static void disconnect(int end)
{
	EMIT(&script, end, EV_CM(disconnect), N(pid, 100 + end), N(id, 10),
	     T(src_addr, end ? SERVER : clients[0]), T(dst_addr, end ? clients[0] : SERVER));
}

static void a_disconnect_needs_an_answer(void **state)
{
	enum {
		IGNORES,
		ANSWERS,
		DESTROYS,
		NOBODY_WAITS
	};

	for (int way = IGNORES; way <= NOBODY_WAITS; way++) {
		listen_with(1);
		connect_from(0);
		take_request(0);
		disconnect(0);
		if (way != NOBODY_WAITS)
			EMIT(&script, 0, EV_CM(get_cm_event_enter), N(pid, 100));
		cm_event(1, 10, RDMA_CM_EVENT_DISCONNECTED, clients[0]);
		if (way == ANSWERS)
			disconnect(1);
		if (way == DESTROYS)
			EMIT(&script, 1, EV_CM(destroy_id), N(pid, 101), N(id, 10));
		pass(3);
		expect(way == IGNORES ? ONLY("cm-unanswered: In process 101 .* process 100") :
					NOTHING);
	}
}

static void a_server_that_failed_explains_its_rejections(void **state)
{
	listen_with(1);
	EMIT(&script, 1, EV_CM(get_cm_event_failed), N(pid, 101), N(errno, EACCES));
	die(1, exit_status, 1);
	connect_from(0);
	cm_event(0, 10, RDMA_CM_EVENT_REJECTED, clients[0]);
	expect(ONLY("credentials-changed: In process 101 "));
}

static void a_low_port_is_refused_for_another_reason(void **state)
{
	for (int is_low = 0; is_low < 2; is_low++) {
		begin();
		EMIT(&script, 0, EV_CM(bind_addr_failed), N(pid, 100), N(errno, EACCES),
		     T(src_addr, is_low ? "0.0.0.0:564" : "0.0.0.0:5640"));
		expect(is_low ? ONLY("unexplained: ") : ONLY("credentials-changed: "));
	}
}

static void refuse_path(int end, const char *gid)
{
	EMIT(&script, end, EV(modify_qp_failed), T(dev, "rxe0"), OF_QP(end), N(errno, ETIMEDOUT),
	     N(is_global, 1), N(ah_port_num, 1), N(sgid_index, 1), T(sgid, "::ffff:192.0.2.9"),
	     T(dgid, gid));
}

static void a_gid_that_nobody_has_is_named_once(void **state)
{
	begin();
	for (int i = 0; i < 100; i++)
		refuse_path(0, "::ffff:9.9.9.9");
	refuse_path(1, "::ffff:9.9.9.8");
	expect(ONLY("gid-unreachable x101: .*; no recorded port has that GID"));
	begin();
	refuse_path(0, "::ffff:192.0.2.2");
	expect(ONLY("gid-unreachable: .* no neighbour\\. Check"));
}

static void refuse_qp(int inline_data)
{
	begin();
	EMIT(&script, 0, EV(create_qp), T(dev, "rxe0"), N(context, ID(0, CONTEXT_ID)), N(qp, 90),
	     N(qp_num, 90), N(qp_type, IBV_QPT_RC), N(max_inline_data, 64));
	EMIT(&script, 0, EV(create_qp_failed), T(dev, "rxe0"), N(context, ID(0, CONTEXT_ID)),
	     N(qp_type, IBV_QPT_RC), N(errno, ENOMEM), N(max_inline_data, inline_data),
	     N(send_cq, 91));
}

static void a_fix_does_not_contradict_the_trace(void **state)
{
	refuse_qp(64);
	expect(ONLY("unexplained: .* after it\\. Something ran out"));
}

static void read_pieces(int count, int stride, bool waits)
{
	begin();
	for (int i = 0; i < count; i++) {
		uint64_t address = (uint64_t)i * stride;
		uint32_t length = 64, key = 1;
		union event_buffer room;

		event_init(&room.event, EV(post_send));
		room.event.source = &script.sources[0];
		room.event.time = script.now += MILLISECOND;
		event_set(&room.event, (struct field_value[]){ OF_QP(0),
							       N(wr_id, 1),
							       N(opcode, IBV_WR_RDMA_READ),
							       N(length, length),
							       N(send_flags, 0),
							       N(num_sge, 1),
							       N(remote_addr, address),
							       N(rkey, 1),
							       {} });
		((struct rdma_core_verbs_post_send *)VERBS(&room.event, post_send))->sge_addr =
			&address;
		((struct rdma_core_verbs_post_send *)VERBS(&room.event, post_send))->sge_length =
			&length;
		((struct rdma_core_verbs_post_send *)VERBS(&room.event, post_send))->sge_lkey =
			&key;
		model_feed(script.model, &room.event);
		if (i || waits)
			complete(0, IBV_WC_RDMA_READ);
	}
	if (!waits)
		complete(0, IBV_WC_RDMA_READ);
}

static void only_pieces_that_could_be_merged_get_advice(void **state)
{
	read_pieces(2001, 64, false);
	expect(ONLY(
		"small-requests: .* 128064 bytes in 2001 reads of 64 bytes .* took 2.0 s, or 100%"));
	read_pieces(2001, 128, false);
	expect(NOTHING);
	read_pieces(2001, 64, true);
	expect(NOTHING);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_client_waits_for_a_server_that_has_gone),
		cmocka_unit_test(a_target_that_is_killed_with_its_sender_is_not_missing),
		cmocka_unit_test(the_waiter_may_be_killed_or_time_out),
		cmocka_unit_test(a_rank_leaves_with_status_0),
		cmocka_unit_test(a_datagram_is_awaited_too),
		cmocka_unit_test(an_idle_server_is_no_finding),
		cmocka_unit_test(a_disconnection_needs_no_trace_of_the_peer),
		cmocka_unit_test(the_cause_is_the_wait_and_not_the_watchdog),
		cmocka_unit_test(a_port_came_back),
		cmocka_unit_test(a_server_may_destroy_its_clients_sends),
		cmocka_unit_test(a_reset_drops_sends_too),
		cmocka_unit_test(without_a_status_the_process_must_have_connected_again),
		cmocka_unit_test(a_sleep_in_poll_is_blamed_only_after_a_late_arming),
		cmocka_unit_test(only_a_full_backlog_is_blamed_for_a_lost_request),
		cmocka_unit_test(a_disconnect_needs_an_answer),
		cmocka_unit_test(a_server_that_failed_explains_its_rejections),
		cmocka_unit_test(a_low_port_is_refused_for_another_reason),
		cmocka_unit_test(a_gid_that_nobody_has_is_named_once),
		cmocka_unit_test(a_fix_does_not_contradict_the_trace),
		cmocka_unit_test(only_pieces_that_could_be_merged_get_advice),
	};

	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
