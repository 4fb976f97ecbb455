# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""rdma_core_cm: tests/programs/cm-calls.c."""
import json
from collections import Counter
from types import SimpleNamespace

import pytest

from guest.checks import assert_fields
from lib.ctf import Trace
from lib.lttng import Daemon

SERVER = "192.0.2.1:7001"


@pytest.fixture(scope="module")
def run(booted_guest):
    with Daemon(booted_guest) as daemon, daemon.record("rdma_core_cm:*") as session:
        facts = json.loads(booted_guest.run(["cm-calls"]).stdout)
    return SimpleNamespace(trace=session.trace, path=session.path, **facts)


def test_one_event_per_call(run):
    # Before the program's own channel, librdmacm tries out AF_IB with an id of its own.
    own = Trace(run.trace[run.trace.index(run.trace.named("create_event_channel")[-1]):])
    assert {name.split(":")[1]: count for name, count in own.counts().items()} == {
        "create_event_channel": 1, "create_id": 5, "bind_addr": 1, "listen": 1,
        "resolve_addr": 3, "resolve_route": 3, "connect": 3, "accept": 1, "reject": 1,
        "disconnect": 2, "destroy_id_enter": 7, "destroy_id": 7,
        "get_cm_event_enter": 14, "get_cm_event": 12, "cm_error": 2, "ack_cm_event": 14,
        "bind_addr_failed": 1, "resolve_addr_failed": 1, "resolve_route_failed": 1,
        "connect_failed": 1, "accept_failed": 1, "reject_failed": 1, "disconnect_failed": 1}


def test_parameters(run):
    assert_fields(run.trace.one("listen"), dev="rxe0", src_addr=SERVER, backlog=9)
    assert_fields(run.trace.named("resolve_addr")[0], dst_addr=SERVER, timeout_ms=60000)
    assert_fields(run.trace.named("resolve_route")[0], dst_addr=SERVER, timeout_ms=60001)
    assert_fields(run.trace.named("connect")[0], dst_addr=SERVER, qp_num=run.client,
                  responder_resources=1, initiator_depth=2, retry_count=3, rnr_retry_count=4,
                  private_data_len=8)
    assert_fields(run.trace.one("accept"), src_addr=SERVER, qp_num=run.server,
                  responder_resources=2, rnr_retry_count=5)
    assert_fields(run.trace.one("reject"), private_data_len=2)
    assert run.trace.named("disconnect").column("qp_num") == [run.client, run.server]
    assert_fields(run.trace.one("bind_addr_failed"), src_addr=SERVER, errno="EADDRINUSE")


def test_events_join_the_two_ends(run):
    request = run.trace.named("get_cm_event", event="RDMA_CM_EVENT_CONNECT_REQUEST")[0]
    assert_fields(request, id=run.trace.one("accept")["id"], status=0, remote_qpn=run.client,
                  listen_id=run.trace.one("listen")["id"],
                  dst_addr=run.trace.named("connect")[0]["src_addr"])
    assert run.trace.one("get_cm_event", event="RDMA_CM_EVENT_ESTABLISHED",
                         qp_num=run.client)["remote_qpn"] == run.server


def test_rejections_have_their_reason(run):
    errors = run.trace.named("cm_error", event="RDMA_CM_EVENT_REJECTED")
    assert errors.column("reject_reason") == ["IB_CM_REJ_CONSUMER_DEFINED",
                                              "IB_CM_REJ_INVALID_SERVICE_ID"]
    assert errors.column("status") == [28, 8] and errors[0].level == "WARNING"


def test_each_event_is_acknowledged(run):
    def events(*names):
        return Counter((event["id"], event["event"])
                       for name in names for event in run.trace.named(name))

    assert events("ack_cm_event") == events("get_cm_event", "cm_error")


def test_no_private_data(run):
    streams = [path.read_bytes() for path in run.path.rglob("channel*") if path.is_file()]
    assert any(SERVER.encode() in stream for stream in streams)
    assert not any(b"a secret" in stream for stream in streams)
