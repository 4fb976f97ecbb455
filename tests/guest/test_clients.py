# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Debian's own programs: the trace counts what each says that it did."""
import contextlib
import re
from collections import Counter

import pytest

from lib.lttng import Daemon
from lib.readers import findings

POST_SEND = "rdma_core_verbs:post_send"


@pytest.fixture(scope="module")
def daemon(booted_guest):
    with Daemon(booted_guest) as daemon:
        yield daemon


@contextlib.contextmanager
def record_healthy(daemon):
    with daemon.record() as session:
        yield session
    assert session.trace.lost == 0
    assert findings(session.path) == []


@pytest.fixture
def record_pair(guest, daemon):
    """Run a server and its client. Returns the client's output, and each one's events."""
    def record(line, port=18515):
        command = f"/usr/bin/{line}".split()
        with record_healthy(daemon) as session:
            output, *jobs = guest.run_pair(command, port)
        return output, *(session.trace.of(job.pid) for job in jobs)

    return record


def said(pattern, output):
    return [int(number) for number in re.search(pattern, output, re.M).groups()]


def opcodes(trace, name):
    return Counter(str(opcode) for opcode in trace.named(name).column("opcode"))


@pytest.mark.parametrize("line, size", [
    ("ibv_rc_pingpong", 4096), ("ibv_rc_pingpong -e", 4096), ("ibv_rc_pingpong -N", 4096),
    ("ibv_ud_pingpong", 512),
    ("ibv_srq_pingpong -q 1", 4096),  # with more QPs it may send more than it says
])
def test_pingpong(record_pair, line, size):
    output, *ends = record_pair(f"{line} -g 1 -n 20 -r 32 -s {size}")
    total, iterations = said(r"(\d+) bytes in .*\n(\d+) iters", output)
    assert sum(sum(end.named(POST_SEND).column("length")) for end in ends) == total
    for end in ends:
        assert opcodes(end, POST_SEND) == {"IBV_WR_SEND": iterations}
        assert opcodes(end, "completion") == {"IBV_WC_SEND": iterations, "IBV_WC_RECV": iterations}
        assert len(end.named("post_srq_recv" if "srq" in line else "post_recv")) == 32
        events = len(end.named("get_cq_event"))
        assert (events > 0) == line.endswith("-e")
        assert sum(end.named("ack_cq_events").column("nevents")) == events
    if "ud" in line:
        [server_qp] = ends[0].named("create_qp").column("qp_num")
        assert set(ends[1].named(POST_SEND).column("remote_qpn")) == {server_qp}
        assert set(ends[1].named("completion", opcode="IBV_WC_RECV").column("src_qp")) == {
            server_qp}


@pytest.mark.parametrize("line, posted, completed", [
    ("ib_write_bw -s 1024 -Q 1", "IBV_WR_RDMA_WRITE", "IBV_WC_RDMA_WRITE"),
    ("ib_read_lat", "IBV_WR_RDMA_READ", "IBV_WC_RDMA_READ"),
    ("ib_atomic_bw -Q 1", "IBV_WR_ATOMIC_FETCH_AND_ADD", "IBV_WC_FETCH_ADD"),
])
def test_perftest(record_pair, line, posted, completed):
    output, server, client = record_pair(f"{line} -F -x 1 -n 50")
    size, iterations = said(r"#iterations.*\n +(\d+) +(\d+)", output)
    assert len(client.named(POST_SEND)) == iterations
    assert len(client.named(POST_SEND, opcode=posted, length=size,
                            rkey=server.one("reg_mr")["rkey"])) == iterations
    assert opcodes(client, "completion") == {completed: iterations}
    assert server.named(POST_SEND) == []


def test_fi_pingpong(record_pair):
    output, *ends = record_pair("fi_pingpong -p verbs -e msg -I 10 -S 1000", port=47592)
    size, sent = said(r"^(\d+) +(\d+) +=", output)
    for end in ends:
        assert len(end.named(POST_SEND, length=size)) == sent
        assert len(end.named("completion", opcode="IBV_WC_RECV", byte_len=size)) == sent


def test_ucx_perftest(guest, daemon):
    with record_healthy(daemon) as session:
        output = guest.run("/usr/bin/ucx_perftest -l -t put_lat -x rc_verbs -d rxe0:1 "
                           "-n 20 -w 0 -s 24").stdout
    [iterations] = said(r"^Final: +(\d+)", output)
    assert len(session.trace.named(POST_SEND, opcode="IBV_WR_RDMA_WRITE", length=24)) == iterations


def test_rping(guest, daemon):
    rping = ["/usr/bin/rping", "-a", guest.address, "-C", 7, "-v"]
    with record_healthy(daemon) as session:
        server = guest.start([*rping, "-s"])
        guest.run("until rdma resource show cm_id | grep -q LISTEN; do sleep 0.5; done")
        client = guest.start([*rping, "-c"])
        pings = client.wait().stdout.count("ping data")
        server.wait()
    server, client = session.trace.of(server.pid), session.trace.of(client.pid)
    assert pings == 7
    assert opcodes(client, POST_SEND) == {"IBV_WR_SEND": 2 * pings}
    assert opcodes(server, POST_SEND) == {"IBV_WR_SEND": 2 * pings, "IBV_WR_RDMA_READ": pings,
                                          "IBV_WR_RDMA_WRITE": pings}
    assert client.one("connect")["qp_num"] == client.one("create_qp")["qp_num"]
    assert server.one("accept")["qp_num"] == server.one("create_qp")["qp_num"]
    for end in (server, client):
        assert len(end.named("get_cm_event", event="RDMA_CM_EVENT_ESTABLISHED")) == 1
