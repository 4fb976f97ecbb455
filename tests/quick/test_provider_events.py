# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Upstream's efa, hns and mlx5 events: every field, at every call site."""
import re
import tarfile

import pytest

from lib import fake
from lib.build import upstream
from lib.fake import INLINE, SIGNALED, Run, request
from lib.layouts import layouts

U8, U16, U32 = 0xff, 0xffff, 0xffffffff
POLLS = ["poll_cq", "start_poll"]
HEADERS = {"efa": "efa_trace.h", "hns": "hns_roce_u_trace.h", "mlx5": "mlx5_trace.h"}


@pytest.fixture
def record(host, host_lttng):
    """Run fake-verbs; return the run and the fields of each event of one name."""
    def run(event, endpoint, *commands):
        with host_lttng.record(f"rdma_core_{event}") as session:
            result = Run(host, endpoint, *commands)
        return result, [dict(fields) for fields in session.trace]
    return run


def test_mlx5_post_send(record):
    run, events = record(
        "mlx5:post_send", "mlx5_0",
        request(1, 4096),
        request(2, 10, 20, 300, opcode=fake.WRITE_IMM),
        request(3, 5, 6, opcode=fake.WRITE, flags=INLINE),
        request(4, 100, 0, 7, opcode=fake.READ),
        request(5, 8, opcode=fake.FETCH_ADD),
        request(6, opcode=fake.SEND_IMM),
        request(7, 1, 1, 1, 1, 1, 1, 1, 1),
        request(8, 1),
        "post_send")
    assert run.answers[0] != 0, "eight entries are more than the QP takes"
    assert events == [
        {"dev": "mlx5_0", "src_qp_num": run.qp_num, "opcode": opcode, "bytes": length}
        for opcode, length in [("send", 4096), ("rdma-write-with-imm", 330), ("rdma-write", 11),
                               ("rdma-read", 107), ("atomic-fetch-and-add", 8),
                               ("send-with-imm", 0)]]


def efa_sends(run, *rows):
    return [{"dev_name": "efa_0", "wr_id": wr_id, "op_type": op_type, "src_qp_num": run.qp_num,
             "dst_qp_num": fake.REMOTE_QPN, "ah_num": run.ah_num, "length": length}
            for wr_id, op_type, length in rows]


@pytest.mark.parametrize("post", ["post_send", "wr_complete"])
def test_efa_post_send(record, post):
    run, events = record("efa:post_send", "efa_0", request(1 << 60, 100), request(2, 10, 20),
                         request(3, 5, 6, flags=SIGNALED | INLINE), post)
    assert events == efa_sends(run, (1 << 60, 0, 100), (2, 0, 30), (3, 0, 11))


def test_efa_post_send_through_both_interfaces(record):
    run, events = record(
        "efa:post_send", "efa_0 direct",
        request(1, 70000, opcode=fake.READ), request(2, 80000, opcode=fake.WRITE), "wr_complete",
        request(3, 9), "post_send")
    assert events == efa_sends(run, (1, 1, 70000), (2, 2, 80000), (3, 0, 9))


def test_efa_post_recv(record):
    run, events = record("efa:post_recv", "efa_0", "post_recv wr_id=7 sge=1 sge=2 sge=3")
    assert events == [{"dev_name": "efa_0", "wr_id": 7, "qp_num": run.qp_num, "num_sge": 3}]


@pytest.mark.parametrize("poll", POLLS)
def test_efa_process_completion(record, poll):
    run, events = record(
        "efa:process_completion", "efa_0 direct",
        request(1, 64, opcode=fake.WRITE), "wr_complete", "execute",
        "post_recv wr_id=2 sge=500", "receive length=321 src_qp=45 slid=6",
        request(3, 64), "post_send", f"execute status={fake.REM_ACCESS_ERR}", poll, poll)
    sent = {"dev_name": "efa_0", "src_qp_num": run.qp_num, "dst_qp_num": U32, "ah_num": U16,
            "length": 0}
    assert events == [
        {**sent, "wr_id": 1, "status": 0, "opcode": fake.WC_WRITE},
        {"dev_name": "efa_0", "wr_id": 2, "status": 0, "opcode": fake.WC_RECV, "src_qp_num": 45,
         "dst_qp_num": run.qp_num, "ah_num": 6, "length": 321},
        {**sent, "wr_id": 3, "status": fake.REM_ACCESS_ERR, "opcode": fake.WC_SEND}]


# On RoCE v2, hns keeps only the class's DSCP.
@pytest.mark.parametrize("endpoint, rqpn, t_class", [
    ("hns_0", U32, U8), ("hns_0 datagram", fake.REMOTE_QPN, fake.TRAFFIC_CLASS >> 2)])
@pytest.mark.parametrize("post, opcodes, inline", [
    ("post_send", [fake.SEND, fake.SEND_IMM], INLINE),
    # The ibv_wr_* sites give the adapter's opcodes, and inline data is no flag there.
    ("wr_complete address_first=1", [0, 2], 0)])
def test_hns_post_send(record, endpoint, rqpn, t_class, post, opcodes, inline):
    run, events = record(
        "hns:post_send", endpoint, request(1 << 60, 100),
        request(2, 10, 20, 30, opcode=fake.SEND_IMM, flags=0),
        request(3, 5, 6, flags=SIGNALED | INLINE), post)
    # A datagram's inline data is packed into entries of the queue, and those are counted.
    inline_sges = 1 if "datagram" in endpoint else 2 if inline else 0
    assert events == [
        {"dev_name": "hns_0", "wr_id": wr_id, "num_sge": num_sge, "lqpn": run.qp_num,
         "rqpn": rqpn, "send_flags": flags, "msg_len": length, "opcode": opcode, "sl": fake.SL,
         "t_class": t_class}
        for wr_id, num_sge, flags, length, opcode in [
            (1 << 60, 1, SIGNALED, 100, opcodes[0]), (2, 3, 0, 60, opcodes[1]),
            (3, inline_sges, SIGNALED | inline, 11, opcodes[0])]]


@pytest.mark.parametrize("srq", ["", "srq"])
def test_hns_post_recv(record, srq):
    run, events = record("hns:post_recv", f"hns_0 {srq}", "post_recv wr_id=7 sge=1 sge=2")
    assert events == [{"dev_name": "hns_0", "wr_id": 7, "num_sge": 2,
                       "rqn": run.srq_num if srq else run.qp_num, "is_srq": bool(srq)}]


def hns_completion(run, wr_id, **fields):
    return {"dev_name": "hns_0", "wr_id": wr_id, "status": 0, "wc_flags": 0, "vendor_err": 0,
            "lqpn": run.qp_num, **fields}


@pytest.mark.parametrize("poll, absent", [
    ("poll_cq", {"pktype": U8, "rqpn": U32}), ("start_poll", {"pktype": 0, "rqpn": 0})])
def test_hns_poll_cq_of_sends(record, poll, absent):
    run, events = record(
        "hns:poll_cq", "hns_0", request(1, 77, opcode=fake.READ), "post_send", "execute",
        request(2, 8, opcode=fake.WRITE_IMM), "post_send",
        f"execute status={fake.REM_ACCESS_ERR} vendor_err=9", poll, poll)
    assert events == [
        hns_completion(run, 1, opcode=fake.WC_READ, byte_len=77, **absent),
        hns_completion(run, 2, opcode=fake.WC_WRITE, status=fake.REM_ACCESS_ERR, vendor_err=9,
                       wc_flags=fake.WC_WITH_IMM, byte_len=U32 if poll == "poll_cq" else 8,
                       **absent)]


@pytest.mark.parametrize("options, poll, known", [
    ("", "poll_cq", {"pktype": 2, "rqpn": 45, "byte_len": 321}),
    ("", "start_poll", {"pktype": 2, "rqpn": 45, "byte_len": 321}),
    ("bare_cq", "start_poll", {"pktype": U8, "lqpn": U32, "rqpn": U32, "byte_len": U32})])
def test_hns_poll_cq_of_datagrams(record, options, poll, known):
    run, events = record("hns:poll_cq", f"hns_0 datagram {options}", "post_recv wr_id=2 sge=500",
                         "receive length=321 src_qp=45 imm=1", poll)
    assert events == [
        hns_completion(run, 2, opcode=fake.WC_RECV, wc_flags=fake.WC_WITH_IMM, **known)]


def upstream_layouts(provider):
    """Each event's fields in order, with their types, from upstream's own header."""
    with tarfile.open(upstream()) as tar:
        member = next(entry for entry in tar if entry.name.endswith(f"/{HEADERS[provider]}"))
        header = re.sub(r"/\*.*?\*/", "", tar.extractfile(member).read().decode(), flags=re.S)
    found = {}
    for block in header.split("LTTNG_UST_TRACEPOINT_EVENT(")[1:]:
        fields = found[":".join(re.findall(r"\w+", block)[:2])] = []
        for kind, first, second in re.findall(r"lttng_ust_field_(\w+)\((\w+), (\w+)", block):
            fields.append((first, "string") if kind == "string" else (
                second, "int32_t" if first == "int" else first, 16 if "hex" in kind else 10))
    return found


@pytest.mark.parametrize("provider", HEADERS)
def test_names_and_types_are_upstreams(host, host_lttng, provider):
    with host_lttng.record(f"rdma_core_{provider}:*") as session:
        Run(host, f"{provider}_0", request(1, 8), "post_send", "post_recv sge=8", "execute",
            "poll_cq")
    assert layouts(session.path) == upstream_layouts(provider)
