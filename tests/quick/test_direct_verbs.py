# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""rdma_core_verbs on QPs and CQs that mlx5dv_*, efadv_* and hnsdv_* made."""
import errno

import pytest

from lib import fake
from lib.fake import INLINE, SIGNALED, Run, request

ABSENT = -1
POSTS = ["post_send", "wr_complete"]
POLLS = ["poll_cq", "start_poll"]
# hns has no call of its own for a CQ.
MAKERS = {"efa_0": ("efadv_create_cq", "efadv_create_qp_ex", "IBV_QPT_DRIVER"),
          "hns_0": ("ibv_create_cq_ex", "hnsdv_create_qp", "IBV_QPT_RC"),
          "mlx5_0": ("mlx5dv_create_cq", "mlx5dv_create_qp", "IBV_QPT_RC")}

each_device = pytest.mark.parametrize("device", fake.DEVICES)


@pytest.fixture
def record(host, host_lttng):
    """Run fake-verbs on direct objects. Tracing must change none of its answers."""
    def run(endpoint, *commands):
        with host_lttng.record("rdma_core_verbs:*") as session:
            traced = Run(host, f"{endpoint} direct", *commands)
        untraced = Run(host, f"{endpoint} direct", *commands, env={"RDMA_CORE_TRACE": "off"})
        assert traced.answers == untraced.answers
        return traced, session.trace
    return run


def rows(events, *fields):
    return [tuple(event[field] for field in fields) for event in events]


@each_device
def test_life_cycle(record, device):
    make_cq, make_qp, qp_type = MAKERS[device]
    run, trace = record(device, f"refuse_cq error={errno.ENOSPC}", f"refuse_qp error={errno.EPERM}")
    cq = trace.one("create_cq", dev=device, verb=make_cq, cqe=128)["cq"]
    qp = trace.one("create_qp", verb=make_qp, qp_type=qp_type, qp_num=run.qp_num, send_cq=cq,
                   recv_cq=cq, pd=trace.one("alloc_pd")["pd"])["qp"]
    assert trace.named("modify_qp", qp=qp).column("qp_state") == [fake.INIT, fake.RTR, fake.RTS]
    trace.one("create_cq_failed", verb=make_cq, errno="ENOSPC")
    trace.one("create_qp_failed", verb=make_qp, errno="EPERM")
    trace.one("destroy_qp", qp=qp)
    trace.one("destroy_cq", cq=cq)


def test_efadv_create_driver_qp(record):
    run, trace = record("efa_0 plain", request(5, 8), "post_send")
    qp = trace.one("create_qp", verb="efadv_create_driver_qp", qp_num=run.qp_num)["qp"]
    trace.one("post_send", qp=qp, wr_id=5)


@each_device
@pytest.mark.parametrize("post", POSTS)
def test_sends(record, device, post):
    run, trace = record(device, request(1 << 63, 100), request(2, 10, 20, opcode=fake.SEND_IMM),
                        request(3, 5, 6, flags=SIGNALED | INLINE), post)
    first, second = run.addr, run.addr + fake.SGE_SPACING
    sends = trace.named("post_send", qp=trace.one("create_qp")["qp"], qp_num=run.qp_num)
    assert rows(sends, "wr_id", "opcode", "send_flags", "length", "sge_length", "sge_lkey") == [
        (1 << 63, "IBV_WR_SEND", SIGNALED, 100, [100], [run.lkey]),
        (2, "IBV_WR_SEND_WITH_IMM", SIGNALED, 30, [10, 20], [run.lkey] * 2),
        (3, "IBV_WR_SEND", SIGNALED | INLINE, 11, [5, 6], [])]
    assert sends.column("sge_addr")[:2] == [[first], [first, second]]
    destination = ((trace.one("create_ah")["ah"], fake.REMOTE_QPN, fake.QKEY)
                   if device == "efa_0" else (0, ABSENT, ABSENT))
    assert rows(sends, "ah", "remote_qpn", "remote_qkey", "remote_addr", "rkey") == [
        (*destination, ABSENT, ABSENT)] * 3


@each_device
def test_rdma_through_the_wr_calls(record, device):
    opcodes = [fake.READ, fake.WRITE, fake.WRITE_IMM]
    _, trace = record(device, *(request(opcode, 4096, opcode=opcode) for opcode in opcodes),
                      "wr_complete address_first=1")
    assert rows(trace.named("post_send"), "opcode", "remote_addr", "rkey", "length") == [
        (opcode, fake.REMOTE_ADDR, fake.REMOTE_KEY, 4096) for opcode in opcodes]


@each_device
def test_an_aborted_batch_is_not_shown(record, device):
    run, trace = record(device, request(1, 8), request(2, 8), "wr_abort", request(3, 8),
                        "wr_complete", "execute")
    assert run.answers == [0, 0, 1]
    assert trace.named("post_send").column("wr_id") == [3]
    assert not trace.named("post_send_failed")


@each_device
@pytest.mark.parametrize("post, posted, refused", [
    ("post_send", [1], (2, 1, ABSENT)), ("wr_complete", [], (1, ABSENT, 3))])
def test_a_refused_request(record, device, post, posted, refused):
    too_many_entries = request(2, *[1] * 8)
    run, trace = record(f"{device} datagram", request(1, 8), too_many_entries, request(3, 8), post,
                        request(4, 8), post, "execute")
    error, _, executed = run.answers
    assert error and executed == len(posted) + 1
    assert trace.named("post_send").column("wr_id") == [*posted, 4]
    assert rows(trace.named("post_send_failed", errno=error), "wr_id", "index", "batch") == [
        refused]


@each_device
def test_single_requests_that_are_refused(record, device):
    run, trace = record(device, f"modify_qp state={fake.RESET}", request(1, 8), "post_send",
                        "post_recv wr_id=2 sge=9")
    for event, wr_id, length in [("post_send", 1, 8), ("post_recv", 2, 9)]:
        trace.one(f"{event}_failed", qp_num=run.qp_num, wr_id=wr_id, length=length, num_sge=1,
                  index=0, errno=run.answers[wr_id])
        assert not trace.named(event)


@each_device
def test_single_requests(record, device):
    run, trace = record(device, request(1, 8), "post_send", request(2, 7, flags=SIGNALED | INLINE),
                        "post_send", "post_recv wr_id=3 sge=9")
    posted = [*trace.named("post_send"), *trace.named("post_recv")]
    assert rows(posted, "wr_id", "length", "sge_addr", "sge_length", "sge_lkey") == [
        (1, 8, [run.addr], [8], [run.lkey]), (2, 7, [run.addr], [7], []),
        (3, 9, [run.addr], [9], [run.lkey])]


def test_mlx5_rewrites_wr_complete(record):
    """It refuses batches from RESET until RTS, by changing the pointer that we wrap."""
    def batch_in(state, wr_id):
        return [f"modify_qp state={state}", request(wr_id, 8), "wr_complete"]

    states = [fake.RESET, fake.INIT, fake.RTR, fake.RTS, fake.RTS, fake.RESET]
    run, trace = record("mlx5_0", request(100, 8), "wr_complete",
                        *(line for wr_id, state in enumerate(states)
                          for line in batch_in(state, wr_id)))
    assert run.answers[::2] == [0, *[errno.EINVAL] * 3, 0, 0, errno.EINVAL]
    assert trace.named("post_send").column("wr_id") == [100, 3, 4]
    assert trace.named("post_send_failed", errno="EINVAL").column("wr_id") == [0, 1, 2, 5]


@each_device
@pytest.mark.parametrize("poll", POLLS)
def test_completions(record, device, poll):
    run, trace = record(
        f"{device} datagram", poll, request(1, 64), "post_send", "execute",
        "post_recv wr_id=2 sge=400 sge=100", "receive length=321 src_qp=45 imm=7", poll, poll)
    assert run.answers[-2:] == [[[1, 0], [2, 0]], []]
    trace.one("post_recv", wr_id=2, length=500, sge_length=[400, 100], qp_num=run.qp_num)
    polled = trace.named("completion", cq=trace.one("create_cq")["cq"], qp_num=run.qp_num,
                         status="IBV_WC_SUCCESS")
    assert rows(polled, "wr_id", "opcode", "byte_len", "wc_flags", "src_qp") == [
        (1, "IBV_WC_SEND", ABSENT, 0, ABSENT), (2, "IBV_WC_RECV", 321, fake.WC_WITH_IMM, 45)]


@each_device
@pytest.mark.parametrize("poll", POLLS)
def test_failed_completions(record, device, poll):
    # On EFA the vendor's error is the status itself.
    vendor = "" if device == "efa_0" else " vendor_err=0x88"
    run, trace = record(
        device, "post_recv wr_id=3 sge=8", request(1, 64), request(2, 64), "post_send",
        f"execute status={fake.REM_ACCESS_ERR}{vendor}",
        f"receive status={fake.WR_FLUSH_ERR}{vendor}", poll)
    failed = trace.named("completion_failed", qp_num=run.qp_num)
    assert rows(failed, "wr_id", "status") == [
        (1, "IBV_WC_REM_ACCESS_ERR"), (2, "IBV_WC_WR_FLUSH_ERR"), (3, "IBV_WC_WR_FLUSH_ERR")]
    assert failed.column("vendor_err") == ([7, 1, 1] if device == "efa_0" else [0x88] * 3)
    assert not trace.named("completion")


@each_device
def test_fields_that_a_cq_lacks_are_absent(record, device):
    _, trace = record(f"{device} datagram bare_cq", "post_recv wr_id=2 sge=400",
                      "receive length=321 src_qp=45", "start_poll")
    assert rows(trace.named("completion"), "wr_id", "qp_num", "byte_len", "src_qp") == [
        (2, ABSENT, ABSENT, ABSENT)]


@each_device
def test_rings_wrap(record, device):
    """Batches that fill the send queue, until the CQ has gone round several times."""
    laps = [range(first, first + 64) for first in range(0, 640, 64)]
    commands = [line for number, lap in enumerate(laps) for line in (
        *(request(wr_id, 8) for wr_id in lap), POSTS[number % 2], "execute", POLLS[number % 3 % 2])]
    _, trace = record(device, *commands)
    assert trace.named("post_send").column("wr_id") == list(range(640))
    assert trace.named("completion").column("wr_id") == list(range(640))
