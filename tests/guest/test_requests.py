# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The data path: tests/programs/requests.c, recorded whole, by level and by filter."""
import json
from types import SimpleNamespace

import pytest

from guest.checks import ABSENT, assert_fields
from lib.lttng import Daemon

SIGNALED = 2


@pytest.fixture(scope="module")
def run(booted_guest):
    with Daemon(booted_guest) as daemon, daemon.record() as whole, \
            daemon.record("rdma_core_*", "--loglevel=INFO") as info, \
            daemon.record("rdma_core_*", "--filter", "wr_id == 2 && qp_num >= 16") as filtered:
        facts = json.loads(booted_guest.run(["requests"]).stdout)
    return SimpleNamespace(trace=whole.trace, info=info.trace, filtered=filtered.trace,
                           sends=whole.trace.named("rdma_core_verbs:post_send"), **facts)


def test_only_accepted_requests_are_shown_as_posted(run):
    assert run.sends.column("wr_id") == [1, 2, 3, 4, 5, 6, 11, 22, 23, 24, 200]
    assert run.trace.named("post_recv").column("wr_id") == [101, 102, 111]


def test_one_completion_each(run):
    assert sorted(run.trace.named("completion").column("wr_id")) == [
        2, 3, 4, 5, 6, 11, 22, 23, 24, 101, 102, 111]


def test_chain(run):
    chain = run.sends[:6]
    assert [event["opcode"] for event in chain] == [
        f"IBV_WR_{name}" for name in ("RDMA_WRITE", "SEND", "RDMA_WRITE_WITH_IMM", "RDMA_READ",
                                      "ATOMIC_CMP_AND_SWP", "ATOMIC_FETCH_AND_ADD")]
    assert_fields(chain[0], qp_num=run.sender, send_flags=0, length=58, num_sge=3,
                  sge_addr=[run.addr, run.addr + 16, run.addr + 64], sge_length=[8, 20, 30],
                  sge_lkey=[run.lkey] * 3, remote_qpn=ABSENT)
    assert_fields(chain[1], send_flags=SIGNALED, remote_addr=ABSENT, rkey=ABSENT)
    for event in [chain[0], *chain[2:]]:
        assert_fields(event, remote_addr=run.addr + 2048, rkey=run.rkey)
    assert_fields(run.trace.one("post_recv", wr_id=101), qp_num=run.receiver, length=300,
                  sge_addr=[run.addr + 1024, run.addr + 1200], sge_length=[100, 200])


@pytest.mark.parametrize("wr_id, opcode, byte_len", [
    (2, "SEND", ABSENT), (3, "RDMA_WRITE", ABSENT), (4, "RDMA_READ", 58), (5, "COMP_SWAP", 8),
    (101, "RECV", 58), (102, "RECV_RDMA_WITH_IMM", 58),
    (24, "RDMA_READ", ABSENT),  # its CQ was made without lengths
])
def test_completion(run, wr_id, opcode, byte_len):
    qp_num = run.receiver if wr_id > 100 else run.extended_qp if wr_id > 20 else run.sender
    assert_fields(run.trace.one("completion", wr_id=wr_id), status="IBV_WC_SUCCESS", qp_num=qp_num,
                  opcode=f"IBV_WC_{opcode}", byte_len=byte_len, src_qp=ABSENT)


def test_failed_completion_has_nothing_made_up(run):
    event = run.trace.one("completion_failed")
    assert_fields(event, wr_id=200, status="IBV_WC_REM_ACCESS_ERR", qp_num=run.sender)
    assert set(event) == {"cq", "wr_id", "status", "qp_num", "vendor_err"}


def test_refusals_say_which_and_why(run):
    assert_fields(run.trace.one("post_send_failed", qp_num=run.sender),
                  wr_id=12, index=1, errno="EINVAL", num_sge=9)
    assert_fields(run.trace.one("post_recv_failed"), wr_id=112, index=1, errno="EINVAL")
    assert_fields(run.trace.one("post_send_failed", qp_num=run.extended_qp),
                  wr_id=30, batch=128, errno="ENOSPC")


def test_wr_calls(run):
    common = {"qp_num": run.extended_qp, "remote_addr": run.addr + 2048, "rkey": run.rkey}
    assert_fields(run.sends.one("post_send", wr_id=22), opcode="IBV_WR_RDMA_WRITE", length=11,
                  sge_addr=[run.addr, run.addr + 8], sge_length=[5, 6], **common)
    assert_fields(run.sends.one("post_send", wr_id=23), length=7, sge_lkey=[], **common)
    assert_fields(run.sends.one("post_send", wr_id=24), opcode="IBV_WR_RDMA_READ", length=9,
                  sge_lkey=[run.lkey], **common)


def test_modify_qp_has_what_its_mask_names(run):
    init, rtr, rts = run.trace.named("modify_qp", qp_num=run.sender)
    assert_fields(init, qp_access_flags=0xf, port_num=1, rq_psn=ABSENT, dgid="")
    assert_fields(rtr, old_state="IBV_QPS_INIT", qp_state="IBV_QPS_RTR", path_mtu="IBV_MTU_1024",
                  dest_qp_num=run.receiver, rq_psn=77, sq_psn=ABSENT, max_dest_rd_atomic=4,
                  min_rnr_timer=12, is_global=1, hop_limit=3, sgid_index=1,
                  dgid="::ffff:192.0.2.1", sgid="::ffff:192.0.2.1",
                  sgid_type="IBV_GID_TYPE_ROCE_V2")
    assert_fields(rts, timeout=20, retry_cnt=6, rnr_retry=5, sq_psn=77, max_rd_atomic=2,
                  dest_qp_num=ABSENT)


def test_upstream_event_of_rxe(run):
    events = run.trace.named("rdma_core_rxe:post_send")
    assert events[0] == {"dev": "rxe0", "src_qp_num": run.sender, "opcode": "rdma-write",
                         "bytes": 58}
    assert events.column("bytes")[:6] == [58, 58, 58, 58, 8, 8]


def test_level_info_has_all_but_the_data_path(run):
    def without(trace, *names):
        """LTTng's thread dumps the state for each session, at a time of its own."""
        return [event for event in trace
                if ":live_" not in event.name and not event.name.endswith(names)]

    assert without(run.info) == without(run.trace, ":post_send", ":post_recv", ":completion")
    assert run.info.named("completion_failed")


def test_filter(run):
    assert [event.name for event in run.filtered] == ["rdma_core_verbs:post_send",
                                                      "rdma_core_verbs:completion"]
