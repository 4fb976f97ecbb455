# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""One event for each call that makes, changes or destroys an object, and the state dump."""
import errno
from types import SimpleNamespace

import pytest

from guest.checks import ABSENT, assert_fields
from lib.lttng import Daemon
from lib.steps import Steps

GID = "::ffff:192.0.2.1"


def start(guest, **options):
    return Steps(guest, program="life-cycles", pauses=1, user=True, **options)


def calls(program):
    """What the program says that it did: (event, errno)."""
    lines = (line.split() for line in program.job.stdout.splitlines() if line[0] != "{")
    return [(name, int(error)) for name, error in lines]


@pytest.fixture(scope="module")
def run(booted_guest):
    """`trace` is of the whole run; `late` starts when all the objects exist."""
    with Daemon(booted_guest) as daemon:
        with daemon.record() as whole:
            program = start(booted_guest)
            with daemon.record() as late:
                facts = program.finish()
    return SimpleNamespace(trace=whole.trace, late=late.trace, calls=calls(program),
                           pid=program.job.pid, path=whole.path, **facts)


def test_one_event_per_call(run):
    events = [event for event in run.trace if "duration_ns" in event and "live_" not in event.name]
    assert [(event.name.split(":")[1], event.get("errno", 0)) for event in events] == [
        ("open_device", 0),
        *((f"{name}_failed" if error else name, error) for name, error in run.calls)]
    for event in events:
        assert event["duration_ns"] > 0 and event["dev"] == "rxe0"
        assert event.level == ("WARNING" if "errno" in event else "INFO")


def test_results_are_those_of_an_untraced_run(run, guest):
    untraced = start(guest, env={"RDMA_CORE_TRACE": "off"})
    untraced.finish()
    assert calls(untraced) == run.calls
    assert {0, errno.EBADF, errno.EBUSY, errno.EOPNOTSUPP} <= {error for _, error in run.calls}


def test_device_and_port(run):
    device = run.trace.one("open_device")
    assert_fields(device, pid=run.pid, procname="life-cycles", provider="rxe")
    assert_fields(run.trace.one("port"), context=device["context"], port_num=1, lid=ABSENT,
                  link_layer="IBV_LINK_LAYER_ETHERNET", state="IBV_PORT_ACTIVE",
                  active_mtu="IBV_MTU_1024", speed_mbps=2500)
    assert_fields(run.trace.one("gid", gid_index=1), gid=GID, gid_type="IBV_GID_TYPE_ROCE_V2")


def test_arguments_and_results(run):
    one = run.trace.one
    pd, cq, srq = one("alloc_pd")["pd"], one("create_cq")["cq"], one("create_srq")["srq"]
    assert_fields(one("reg_mr"), pd=pd, addr=run.addr, iova=run.addr, length=8192, access=0xf,
                  lkey=run.lkey, rkey=run.rkey, fd=ABSENT)
    assert_fields(one("alloc_mw"), pd=pd, type="IBV_MW_TYPE_2", rkey=run.mw_rkey)
    assert_fields(one("create_cq"), cqe=20, comp_vector=0,
                  channel=one("create_comp_channel")["channel"])
    assert_fields(one("resize_cq"), cq=cq, cqe=100, actual_cqe=run.cqe)
    assert_fields(one("create_srq"), pd=pd, max_wr=run.srq_wr, max_sge=2)
    assert_fields(one("modify_srq"), srq=srq, srq_limit=4, max_wr=ABSENT)
    assert_fields(one("create_qp"), pd=pd, send_cq=cq, recv_cq=cq, srq=srq, qp_num=run.qp_num,
                  qp_type="IBV_QPT_UD")
    assert_fields(one("modify_qp"), old_state="IBV_QPS_RESET", qp_state="IBV_QPS_INIT",
                  qkey=0x1234, port_num=1, pkey_index=0, dest_qp_num=ABSENT, path_mtu=ABSENT)
    assert_fields(one("create_ah"), dgid=GID, sgid=GID, sgid_type="IBV_GID_TYPE_ROCE_V2")
    assert_fields(one("attach_mcast"), qp_num=run.qp_num, gid="ff0e::42", lid=0xc001)


def test_arguments_of_failures(run):
    one = run.trace.one
    assert_fields(one("reg_mr_failed", errno="ENOMEM"), length=1 << 20, memlock_limit=64 << 10,
                  memlock_exempt=0)
    assert_fields(one("create_wq_failed"), max_wr=9, max_sge=2, errno="EOPNOTSUPP")
    assert_fields(one("create_flow_failed"), qp_num=run.qp_num, priority=3)
    assert_fields(one("reg_dmabuf_mr_failed"), addr=16, length=4096, iova=32, fd=0)
    assert_fields(one("modify_cq_failed"), cq_count=5, cq_period=6)


LIVES = [("context", "open_device", "live_device", "close_device"),
         ("pd", "alloc_pd", "live_pd", "dealloc_pd"),
         ("mr", "reg_mr", "live_mr", "dereg_mr"),
         ("mw", "alloc_mw", "live_mw", "dealloc_mw"),
         ("channel", "create_comp_channel", "live_comp_channel", "destroy_comp_channel"),
         ("cq", "create_cq", "live_cq", "destroy_cq"),
         ("srq", "create_srq", "live_srq", "destroy_srq"),
         ("qp", "create_qp", "live_qp", "destroy_qp"),
         ("ah", "create_ah", "live_ah", "destroy_ah"),
         ("gid", "attach_mcast", "live_mcast", "detach_mcast")]


@pytest.mark.parametrize("key, made, live, gone", LIVES, ids=[life[2] for life in LIVES])
def test_late_recording_begins_with_the_live_object(run, key, made, live, gone):
    created, dumped = dict(run.trace.one(made)), run.late.one(live)
    del created["duration_ns"]
    if key == "cq":
        created["actual_cqe"] = run.cqe  # it was resized
    assert_fields(dumped, **created)
    assert run.late.one(gone)[key] == created[key]
    assert dumped.time < run.late.named("destroy_qp_enter")[0].time
    assert run.late.named(made) == []


def test_late_recording_has_attributes(run):
    assert_fields(run.late.one("live_qp_attr"), qp_state="IBV_QPS_INIT", qkey=0x1234)
    assert run.late.one("live_port") == run.trace.one("port")


def test_metadata_of_all_events_is_small(run):
    [metadata] = run.path.rglob("metadata")
    for provider in ("verbs", "cm", "umad", "efa", "hns", "mlx5", "rxe"):
        assert f"rdma_core_{provider}:".encode() in metadata.read_bytes()
    assert metadata.stat().st_size < 256 << 10
