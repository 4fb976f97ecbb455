// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What `explain` makes of devices and jobs that the guest cannot stand for. */
#include <rdma/rdma_cma.h>

#include "tests/unit/unit.h"
#include "explain/triggers.h"
#include "explain/words.h"
#include "script.h"

#define OF_QP(end) T(dev, "rxe0"), N(qp, ID(end, QP_ID)), N(qp_num, 17 + (end))

static struct script script;

static void open_pair(const char *provider)
{
	script_begin(&script);
	script.provider = provider;
	script_open(&script, 0, true, false);
	script_open(&script, 1, true, false);
}

static void post(int end, enum ibv_wr_opcode opcode, int64_t length, int64_t rkey)
{
	EMIT(&script, end, EV(post_send), N(qp, ID(end, QP_ID)), N(qp_num, 17 + end), N(wr_id, 1),
	     N(opcode, opcode), N(length, length), N(remote_addr, 0), N(rkey, rkey),
	     N(send_flags, 0));
}

static void fail_with(int end, enum ibv_wc_status status)
{
	EMIT(&script, end, EV(completion_failed), N(cq, ID(end, CQ_ID)), N(qp_num, 17 + end),
	     N(wr_id, 1), N(status, status));
}

/* The findings as lines of "CAUSE: SUMMARY", and then the notes, must match. */
static void expect(const char *pattern)
{
	g_autoptr(GString) text = g_string_new("");
	struct inquiry *q;

	model_finish(script.model);
	q = inquire(script.model, NULL);
	for (guint i = 0; i < q->findings->len + q->notes->len; i++) {
		bool note = i >= q->findings->len;
		const struct finding *finding =
			note ? q->notes->pdata[i - q->findings->len] : q->findings->pdata[i];
		g_autofree char *summary = summary_of(q, finding);

		g_free(fix_of(q, finding));

		g_string_append_printf(text, "%s: %s\n",
				       note ? "note" : cause_names[finding->cause], summary);
	}
	inquiry_free(q);
	model_free(script.model);
	if (!g_regex_match_simple(pattern, text->str, G_REGEX_ANCHORED, 0))
		fail_msg("%s does not match:\n%s", pattern, text->str);
}

#define ONLY(pattern) pattern ".*\n$"
#define NOTHING "$"

static void write_with_key(int64_t rkey)
{
	post(0, IBV_WR_RDMA_WRITE, 8, rkey);
	fail_with(0, IBV_WC_REM_ACCESS_ERR);
}

static void an_unknown_key_is_stale_unless_devx_may_have_made_it(void **state)
{
	open_pair("hns");
	write_with_key(0x700);
	expect(ONLY("stale-key: .*rkey 0x700, which no live region"));
	open_pair("mlx5");
	write_with_key(0x700);
	expect(ONLY("unexplained: .*though DEVX may have made it"));
}

static void register_keys(int end, const char *verb, int lkey, int rkey)
{
	EMIT(&script, end, EV(reg_mr), T(dev, "rxe0"), T(verb, verb), N(pd, ID(end, PD_ID)),
	     N(mr, 100), N(addr, 0), N(length, 64), N(access, 15), N(lkey, lkey), N(rkey, rkey));
}

static void a_key_of_the_wrong_kind_or_end_is_named_on_any_device(void **state)
{
	open_pair("mlx5");
	register_keys(1, "ibv_reg_mr", 0x700, 0x701);
	write_with_key(0x700);
	expect(ONLY("stale-key: .*that is a region's lkey"));
	open_pair("mlx5");
	register_keys(0, "ibv_reg_mr", 0x700, 0x700);
	write_with_key(0x700);
	expect(ONLY("stale-key: .*the sender's own region"));
}

static void write_to(uint64_t start, int64_t length, uint64_t address)
{
	open_pair("hns");
	EMIT(&script, 1, EV(reg_mr), T(dev, "rxe0"), N(pd, ID(1, PD_ID)), N(mr, 100),
	     N(addr, start), N(iova, start), N(length, length), N(access, 15), N(lkey, 0x700),
	     N(rkey, 0x700));
	EMIT(&script, 0, EV(post_send), N(qp, ID(0, QP_ID)), N(qp_num, 17), N(wr_id, 1),
	     N(opcode, IBV_WR_RDMA_WRITE), N(length, 8), N(remote_addr, address), N(rkey, 0x700),
	     N(send_flags, 0));
	fail_with(0, IBV_WC_REM_ACCESS_ERR);
}

static void a_mangled_address_is_recognized(void **state)
{
	uint64_t start = 0x7f1290000000;

	write_to(start, 4096, 0x90000100);
	expect(ONLY("remote-range: .* only the low 32 bits"));
	write_to(start, 4096, 0xffffffff90000100);
	expect(ONLY("remote-range: .* only the low 32 bits"));
	write_to(start, 4096, GUINT64_SWAP_LE_BE(start + 256));
	expect(ONLY("remote-range: .* with its bytes swapped"));
	/* Any small number would fit these: an offset, and a region of 8 GiB. */
	write_to(0x7f1200000000, 4096, 256);
	expect(ONLY("remote-range: .* before the start"));
	write_to(start, INT64_C(1) << 33, 0x90000100);
	expect(ONLY("remote-range: .* before the start"));
}

static void register_pool(int id, int access)
{
	EMIT(&script, 0, EV(reg_mr), T(dev, "rxe0"), N(pd, ID(0, PD_ID)), N(mr, id),
	     N(addr, (int64_t)id << 20), N(length, 1 << 20), N(access, access), N(lkey, id),
	     N(rkey, id));
}

/* Six QPs come and go, and six regions stay. */
static void outlive_qps(bool one_each, int access)
{
	open_pair("hns");
	for (int i = 0; !one_each && i < 6; i++)
		register_pool(200 + i, access);
	for (int i = 0; i < 6; i++) {
		EMIT(&script, 0, EV(create_qp), T(dev, "rxe0"), N(context, ID(0, CONTEXT_ID)),
		     N(qp, 100 + i), N(qp_num, 100 + i), N(qp_type, IBV_QPT_RC));
		if (one_each)
			register_pool(200 + i, access);
		EMIT(&script, 0, EV(destroy_qp), T(dev, "rxe0"), N(qp, 100 + i),
		     N(qp_num, 100 + i));
	}
	EMIT(&script, 0, EV(reg_mr_failed), T(dev, "rxe0"), N(pd, ID(0, PD_ID)), N(length, 1 << 20),
	     N(errno, ENOMEM), N(memlock_limit, 6 << 20), N(pinned, 6 << 20));
}

static void regions_that_each_outlive_a_qp_have_leaked(void **state)
{
	outlive_qps(true, IBV_ACCESS_LOCAL_WRITE);
	expect(ONLY("resource-leak: .* of which 6 each outlived a QP"));
	outlive_qps(false, IBV_ACCESS_LOCAL_WRITE);
	expect(ONLY("memlock-limit: "));
	/* A peer may be reading these. */
	outlive_qps(true, IBV_ACCESS_REMOTE_READ);
	expect(ONLY("memlock-limit: "));
}

static void an_unimported_region_is_not_stale(void **state)
{
	for (int imported = 0; imported < 2; imported++) {
		open_pair("hns");
		register_keys(1, imported ? "ibv_import_mr" : "ibv_reg_mr", 0x700, 0x700);
		EMIT(&script, 1, EV(dereg_mr), T(dev, "rxe0"), N(mr, 100), N(lkey, 0x700),
		     N(rkey, 0x700));
		write_with_key(0x700);
		expect(imported ? ONLY("unexplained") : ONLY("stale-key: .*deregistered"));
	}
}

static void time_out(void)
{
	post(0, IBV_WR_RDMA_WRITE, 8, 1);
	script.now += SECOND;
	fail_with(0, IBV_WC_RETRY_EXC_ERR);
}

static void set_type(int end, enum ibv_qp_type type)
{
	EMIT(&script, end, EV(modify_qp), OF_QP(end), N(qp_type, type));
}

/* Another process may hold it open. */
static void a_closed_xrc_target_is_no_missing_peer(void **state)
{
	for (int xrc = 0; xrc < 2; xrc++) {
		open_pair("mlx5");
		set_type(0, xrc ? IBV_QPT_XRC_SEND : IBV_QPT_RC);
		set_type(1, xrc ? IBV_QPT_XRC_RECV : IBV_QPT_RC);
		EMIT(&script, 1, EV(destroy_qp), OF_QP(1));
		time_out();
		expect(xrc ? ONLY("unexplained") : ONLY("peer-qp-missing: .*was destroyed"));
	}
}

/* Each request names its DCT, so the QP's own path is blank. */
static void a_dc_initiator_has_no_path_to_be_wrong(void **state)
{
	for (int dc = 0; dc < 2; dc++) {
		int type = dc ? IBV_QPT_DRIVER : IBV_QPT_RC;

		open_pair("mlx5");
		EMIT(&script, 0, EV(modify_qp), OF_QP(0), N(qp_type, type),
		     N(qp_state, IBV_QPS_RESET), N(old_state, IBV_QPS_RTS));
		EMIT(&script, 0, EV(modify_qp), OF_QP(0), N(qp_type, type),
		     N(qp_state, IBV_QPS_RTR), T(dgid, "::"));
		time_out();
		expect(dc ? ONLY("unexplained: .*does not show why") :
			    ONLY("gid-unreachable: .*all zeros"));
	}
}

static void iwarp_has_no_psn_and_no_grh(void **state)
{
	for (int iwarp = 0; iwarp < 2; iwarp++) {
		open_pair(iwarp ? "siw" : "rxe");
		EMIT(&script, 0, EV(modify_qp), OF_QP(0), N(qp_type, IBV_QPT_RC), N(sq_psn, 50));
		time_out();
		expect(iwarp ? ONLY("unexplained: .*on iWARP") : ONLY("psn-mismatch"));

		open_pair(iwarp ? "siw" : "rxe");
		EMIT(&script, 0, EV(modify_qp_failed), OF_QP(0), N(qp_type, IBV_QPT_RC),
		     N(errno, EINVAL), N(attr_mask, IBV_QP_AV), N(is_global, 0), N(dlid, 0));
		expect(iwarp ? ONLY("unexplained") : ONLY("missing-grh"));
	}
}

static void port_error(int port)
{
	EMIT(&script, 0, EV(async_error), T(dev, "rxe0"), N(context, CONTEXT_ID),
	     N(event_type, IBV_EVENT_PORT_ERR), N(port_num, port));
}

static void only_a_port_in_use_is_a_cause(void **state)
{
	for (int port = 1; port <= 2; port++) {
		open_pair("mlx5");
		port_error(port);
		expect(port == 1 ?
			       ONLY("port-down: .*port 1 of rxe0, which QP 17 uses, went down") :
			       NOTHING);

		open_pair("mlx5");
		port_error(port);
		time_out();
		expect(port == 1 ? ONLY("port-down") : ONLY("unexplained: .*RETRY_EXC_ERR"));
	}
}

static void what_was_ruled_out_is_listed(void **state)
{
	open_pair("mlx5");
	post(0, IBV_WR_RDMA_WRITE, 8, 1);
	fail_with(0, IBV_WC_REM_OP_ERR);
	expect(ONLY(
		"unexplained: .*ruled out: .*, an address out of range, a stale key and different MTUs"));
}

static void open_srd(void)
{
	script_begin(&script);
	script.provider = "efa";
	script.type = IBV_QPT_DRIVER;
	script_open(&script, 0, true, false);
}

static void srd_completes_in_any_order(void **state)
{
	enum {
		COUNT = 600
	};
	const struct qp *qp;

	open_srd();
	for (int i = 0; i < COUNT; i++)
		EMIT(&script, 0, EV(post_send), N(qp, QP_ID), N(qp_num, 17), N(wr_id, i),
		     N(opcode, IBV_WR_SEND));
	for (int i = COUNT; i--;)
		EMIT(&script, 0, EV(completion), N(cq, CQ_ID), N(qp_num, 17), N(wr_id, i),
		     N(opcode, IBV_WC_SEND));
	qp = model_object(script.model, QP_ID, OBJECT_QP);
	assert_int_equal(qp->queue[SEND].latency.count, COUNT);
	assert_int_equal(qp->queue[SEND].skipped, 0);
	expect(NOTHING);
}

static void srd_survives_a_receiver_that_is_not_ready(void **state)
{
	for (int again = 0; again < 2; again++) {
		open_srd();
		post(0, IBV_WR_SEND, 8, 0);
		fail_with(0, IBV_WC_RNR_RETRY_EXC_ERR);
		if (again)
			post(0, IBV_WR_SEND, 8, 0);
		expect(again ? ONLY("note: .*went on sending") : ONLY("receiver-not-ready"));
	}
}

/* Two SRD QPs that name no peer. The first has a handle for the second's address. */
static void open_srd_pair(void)
{
	script_begin(&script);
	script.provider = "efa";
	script.type = IBV_QPT_DRIVER;
	for (int end = 0; end < 2; end++) {
		script_open(&script, end, true, false);
		EMIT(&script, end, EV(modify_qp), OF_QP(end), N(qp_type, IBV_QPT_DRIVER),
		     N(dest_qp_num, 0));
	}
	EMIT(&script, 0, EV(create_ah), T(dev, "rxe0"), N(pd, PD_ID), N(ah, 100), N(is_global, 1),
	     T(dgid, "::ffff:192.0.2.2"));
}

static void srd_write_fails(int64_t length, enum ibv_wc_status status, int vendor_err)
{
	EMIT(&script, 0, EV(post_send), N(qp, QP_ID), N(qp_num, 17), N(wr_id, 1),
	     N(opcode, IBV_WR_RDMA_WRITE), N(length, length), N(remote_addr, 0), N(rkey, 1),
	     N(ah, 100), N(remote_qpn, 18));
	EMIT(&script, 0, EV(completion_failed), N(cq, CQ_ID), N(qp_num, 17), N(wr_id, 1),
	     N(status, status), N(vendor_err, vendor_err));
}

static void srd_is_checked_against_the_qp_that_it_sent_to(void **state)
{
	open_srd_pair();
	srd_write_fails(24, IBV_WC_REM_ACCESS_ERR, 7);
	expect(ONLY("remote-range: .*reaches 8 bytes past the end"));
	open_srd_pair();
	srd_write_fails(24, IBV_WC_REM_OP_ERR, 14);
	expect(ONLY("unexplained"));
	open_srd_pair();
	srd_write_fails(8, IBV_WC_REM_INV_RD_REQ_ERR, 9);
	expect(ONLY("peer-qp-missing: .*QP 18 of process 101 on right, which its device reports"));
}

static void max_msg_sz_is_no_limit_for_a_write_on_efa(void **state)
{
	open_srd_pair();
	srd_write_fails(INT64_C(3) << 30, IBV_WC_LOC_LEN_ERR, 6);
	expect(ONLY("unexplained"));
}

static void a_size_that_was_granted_is_not_over_the_limit(void **state)
{
	/* Its QP has 1000 entries. */
	for (int asked = 1000; asked <= 1001; asked++) {
		open_pair("hns");
		EMIT(&script, 0, EV(open_device), T(dev, "rxe0"), N(context, 100), N(pid, 100),
		     N(max_qp_wr, 500));
		EMIT(&script, 0, EV(create_qp_failed), T(dev, "rxe0"), N(context, 100),
		     N(max_send_wr, asked), N(errno, ENOMEM));
		expect(asked == 1000 ? ONLY("unexplained") : ONLY("limit-exceeded: .*allows 500"));
	}
}

static void a_message_may_be_too_long_for_its_port(void **state)
{
	open_pair("mlx5");
	post(0, IBV_WR_SEND, INT64_C(3) << 30, 0);
	fail_with(0, IBV_WC_LOC_LEN_ERR);
	expect(ONLY("limit-exceeded: .*has 3221225472 bytes, and its port allows 1073741824"));
}

static void more_reads_in_flight_than_the_peer_takes(void **state)
{
	open_pair("mlx5");
	EMIT(&script, 0, EV(modify_qp), OF_QP(0), N(qp_type, IBV_QPT_RC), N(max_rd_atomic, 16));
	EMIT(&script, 1, EV(modify_qp), OF_QP(1), N(qp_type, IBV_QPT_RC), N(max_dest_rd_atomic, 8));
	for (int i = 0; i < 12; i++)
		post(0, IBV_WR_RDMA_READ, 8, 1);
	fail_with(0, IBV_WC_REM_INV_REQ_ERR);
	expect(ONLY("limit-exceeded: .*had 12 reads and atomics in flight, .* allows 8"));
}

static void the_devices_handles_run_out(void **state)
{
	for (int same = 0; same < 2; same++) {
		open_pair("efa");
		for (int i = 0; i < 100; i++) {
			EMIT(&script, 0, EV(create_ah), T(dev, "rxe0"), N(pd, PD_ID),
			     N(ah, 100 + i), N(dlid, same ? 1 : 1 + i));
			post(0, IBV_WR_RDMA_WRITE, 8, 1);
		}
		EMIT(&script, 0, EV(create_ah_failed), T(dev, "rxe0"), N(pd, PD_ID),
		     N(errno, ENOMEM));
		expect(same ? ONLY("resource-leak: .*100 address handles, of which 99 lead to the same place") :
			      ONLY("limit-exceeded: .*100 address handles on rxe0, which allows 100"));
	}
}

/* iWARP gives this status whether or not anything listens. */
static void a_traced_reject_outranks_the_status(void **state)
{
	open_pair("siw");
	EMIT(&script, 1, EV_CM(reject), N(pid, 101), T(src_addr, "192.0.2.2:7"),
	     T(dst_addr, "192.0.2.1:99"));
	EMIT(&script, 0, EV_CM(cm_error), N(pid, 100), T(src_addr, "192.0.2.1:99"),
	     T(dst_addr, "192.0.2.2:7"), N(event, RDMA_CM_EVENT_REJECTED),
	     N(status, -ECONNREFUSED));
	expect(ONLY("cm-rejected: .*by process 101 on right, which called rdma_reject"));
}

static void cm_event(int end, enum rdma_cm_event_type type, int id, int listener)
{
	EMIT(&script, end, EV_CM(get_cm_event), N(pid, 100 + end), N(id, id),
	     N(listen_id, listener), N(event, type),
	     T(dst_addr, end ? "192.0.2.1:7" : "192.0.2.2:98"));
}

/* End 1 rejects the request of end 0, and its own request is accepted or never made. */
static void one_of_two_crossed_requests_is_rejected_by_design(void **state)
{
	for (int crossed = 0; crossed < 2; crossed++) {
		open_pair("rxe");
		EMIT(&script, 1, EV_CM(reject), N(pid, 101), T(src_addr, "192.0.2.2:7"),
		     T(dst_addr, "192.0.2.1:99"));
		EMIT(&script, 0, EV_CM(cm_error), N(pid, 100), N(id, 1), N(listen_id, 0),
		     T(src_addr, "192.0.2.1:99"), T(dst_addr, "192.0.2.2:7"),
		     N(event, RDMA_CM_EVENT_REJECTED), N(status, 28));
		if (crossed) {
			cm_event(0, RDMA_CM_EVENT_CONNECT_REQUEST, 3, 2);
			cm_event(1, RDMA_CM_EVENT_ESTABLISHED, 4, 0);
			cm_event(0, RDMA_CM_EVENT_ESTABLISHED, 3, 0);
		}
		expect(crossed ? NOTHING : ONLY("cm-rejected"));
	}
}

static void a_large_jobs_receives_cost_no_request(void **state)
{
	enum {
		ENDS = 450,
		RECEIVES = 1000
	};

	script_begin(&script);
	for (int end = 0; end < ENDS; end++) {
		script_open(&script, end, true, true);
		for (int i = 0; i < RECEIVES; i++)
			EMIT(&script, end, EV(post_srq_recv), N(srq, ID(end, SRQ_ID)), N(wr_id, i));
	}
	assert_int_equal(script.model->pending, ENDS * RECEIVES);
	assert_int_equal(script.model->forgotten, 0);
	expect(NOTHING);
}

/* Both ends of every pair are wrong, so that each must be searched for. */
static void a_counterpart_is_found_among_thousands(void **state)
{
	enum {
		ENDS = 4000
	};
	struct inquiry *q;

	script_begin(&script);
	for (int end = 0; end < ENDS; end++) {
		script_open(&script, end, true, false);
		EMIT(&script, end, EV(modify_qp), OF_QP(end), N(qp_type, IBV_QPT_RC),
		     N(dest_qp_num, 100000 + end), N(sq_psn, end), N(rq_psn, end ^ 1));
		post(end, IBV_WR_SEND, 8, 0);
		fail_with(end, IBV_WC_RETRY_EXC_ERR);
	}
	model_finish(script.model);
	q = inquire(script.model, NULL);
	assert_false(q->search_cut);
	assert_int_equal(q->all->len, ENDS);
	assert_int_equal(AS(finding, q->findings->pdata[0])->repeats, ENDS - 1);
	for (int i = 0; i < ENDS; i++)
		assert_int_equal(AS(finding, q->all->pdata[i])->cause, PEER_QP_MISSING);
	inquiry_free(q);
	model_free(script.model);
}

#define REUSED_KEY 0x700

/* A region of a new protection domain, or of the QP's own, takes the key. */
static void take_key(int end, int id, bool own_pd, int access)
{
	EMIT(&script, end, EV(reg_mr), T(dev, "rxe0"), N(pd, own_pd ? ID(end, PD_ID) : id + 1),
	     N(mr, id), N(addr, 0), N(length, 64), N(access, access), N(lkey, REUSED_KEY),
	     N(rkey, REUSED_KEY));
}

static void free_key(int end, int id)
{
	EMIT(&script, end, EV(dereg_mr), T(dev, "rxe0"), N(mr, id), N(lkey, REUSED_KEY),
	     N(rkey, REUSED_KEY));
}

static void churn_key(int end, int first_id)
{
	for (int id = first_id; id < first_id + 400; id += 2) {
		EMIT(&script, end, EV(alloc_pd), N(context, ID(end, CONTEXT_ID)), N(pd, id + 1));
		take_key(end, id, false, 15);
		free_key(end, id);
	}
}

/* The peer is on another host, whose clock is ahead, behind or the same. */
static void a_reused_key_means_the_region_of_its_time(void **state)
{
	for (int round = 0; round < 6; round++) {
		bool fails = round % 2;

		script_begin(&script);
		script.now = 1000 * SECOND;
		script.skew = (round / 2 - 1) * 500 * SECOND;
		script_open(&script, 0, true, false);
		script_open(&script, 1, true, false);
		churn_key(1, 1000);
		take_key(1, 100, true, fails ? IBV_ACCESS_LOCAL_WRITE : 15);
		post(0, IBV_WR_RDMA_WRITE, 8, REUSED_KEY);
		if (fails)
			fail_with(0, IBV_WC_REM_ACCESS_ERR);
		for (int end = 0; end < 2; end++)
			EMIT(&script, end, EV(destroy_qp), OF_QP(end));
		free_key(1, 100);
		churn_key(1, 2000);
		expect(fails ? ONLY("access-flags: ") : NOTHING);
	}
}

static void a_window_is_invalidated_only_on_its_own_device(void **state)
{
	const struct memory *window;

	open_pair("hns");
	for (int id = 100; id < 102; id++)
		EMIT(&script, 0, EV(post_bind_mw), T(dev, id == 100 ? "rxe0" : "rxe1"), N(mw, id),
		     N(rkey, REUSED_KEY), N(length, 8));
	post(0, IBV_WR_LOCAL_INV, 0, REUSED_KEY);
	for (int id = 100; id < 102; id++) {
		window = model_object(script.model, id, OBJECT_MW);
		assert_int_equal(AS(grant, window->grants.head->data)->ended != NULL, id == 100);
	}
	model_free(script.model);
}

/* Each has QP 50 on the first host. Only the last but one is ready, and gets a datagram. */
static void a_reused_qp_number_means_the_qp_of_its_time(void **state)
{
	for (int sender = 0; sender < 2; sender++) {
		script_begin(&script);
		script.type = IBV_QPT_UD;
		script_open(&script, 0, true, false);
		script_open(&script, 1, true, false);
		EMIT(&script, sender, EV(create_ah), N(pd, ID(sender, PD_ID)), N(ah, 99),
		     T(dgid, "::ffff:192.0.2.1"));
#define OF_TARGET T(dev, "rxe0"), N(qp, id), N(qp_num, 50)
		for (int id = 100; id < 300; id++) {
			EMIT(&script, 0, EV(create_qp), OF_TARGET, N(context, CONTEXT_ID),
			     N(qp_type, IBV_QPT_UD), N(send_cq, CQ_ID), N(recv_cq, CQ_ID));
			if (id == 298) {
				EMIT(&script, 0, EV(modify_qp), OF_TARGET, N(qp_type, IBV_QPT_UD),
				     N(qp_state, IBV_QPS_RTR), N(qkey, 5));
				EMIT(&script, sender, EV(post_send), N(qp, ID(sender, QP_ID)),
				     N(qp_num, 17 + sender), N(opcode, IBV_WR_SEND), N(ah, 99),
				     N(remote_qpn, 50), N(remote_qkey, 6), N(length, 8));
			}
			EMIT(&script, 0, EV(destroy_qp), OF_TARGET);
		}
		expect(ONLY("peer-qp-missing: .*Q_Key 0x6 to .* only those with 0x5"));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_unknown_key_is_stale_unless_devx_may_have_made_it),
		cmocka_unit_test(a_key_of_the_wrong_kind_or_end_is_named_on_any_device),
		cmocka_unit_test(a_mangled_address_is_recognized),
		cmocka_unit_test(regions_that_each_outlive_a_qp_have_leaked),
		cmocka_unit_test(an_unimported_region_is_not_stale),
		cmocka_unit_test(a_closed_xrc_target_is_no_missing_peer),
		cmocka_unit_test(a_dc_initiator_has_no_path_to_be_wrong),
		cmocka_unit_test(iwarp_has_no_psn_and_no_grh),
		cmocka_unit_test(only_a_port_in_use_is_a_cause),
		cmocka_unit_test(what_was_ruled_out_is_listed),
		cmocka_unit_test(srd_completes_in_any_order),
		cmocka_unit_test(srd_survives_a_receiver_that_is_not_ready),
		cmocka_unit_test(srd_is_checked_against_the_qp_that_it_sent_to),
		cmocka_unit_test(max_msg_sz_is_no_limit_for_a_write_on_efa),
		cmocka_unit_test(a_size_that_was_granted_is_not_over_the_limit),
		cmocka_unit_test(a_message_may_be_too_long_for_its_port),
		cmocka_unit_test(more_reads_in_flight_than_the_peer_takes),
		cmocka_unit_test(the_devices_handles_run_out),
		cmocka_unit_test(a_traced_reject_outranks_the_status),
		cmocka_unit_test(one_of_two_crossed_requests_is_rejected_by_design),
		cmocka_unit_test(a_large_jobs_receives_cost_no_request),
		cmocka_unit_test(a_counterpart_is_found_among_thousands),
		cmocka_unit_test(a_reused_key_means_the_region_of_its_time),
		cmocka_unit_test(a_window_is_invalidated_only_on_its_own_device),
		cmocka_unit_test(a_reused_qp_number_means_the_qp_of_its_time),
	};

	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
