# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The verbs that Soft-RoCE refuses, on the memory-backed mlx5."""
import json
import os

import pytest


@pytest.fixture
def objects(host):
    """Starts fake-objects; the result's call lets it end, and gives its numbers."""
    def start(**how):
        go = host.shared / "go"
        job = host.start(f"until [ -e {go} ]; do sleep 0.05; done | fake-objects", **how)
        job.wait_for("}")

        def finish():
            go.touch()
            return json.loads(job.wait().stdout)
        return finish
    return start


def check_objects(trace, given, xrcd, flow, wq, dmabuf):
    """The four arguments name the events that describe such objects."""
    trace.one("close_xrcd", xrcd=trace.one(xrcd, oflags=os.O_CREAT)["xrcd"])
    rule = trace.one(flow, type="IBV_FLOW_ATTR_SNIFFER", priority=2, port_num=1,
                     qp=trace.one("destroy_qp")["qp"])
    trace.one("destroy_flow", flow=rule["flow"])
    region = trace.one(dmabuf, fd=42, addr=0x1000, length=0x2000, iova=0x51000, access=1,
                       lkey=given["dmabuf_lkey"])
    trace.one("dereg_mr", mr=region["mr"])
    queues = [trace.one(wq, verb=verb, wq_num=number, cq=trace.one("destroy_cq")["cq"])["wq"]
              for verb, number in zip(["ibv_create_wq", "mlx5dv_create_wq"], given["wq_nums"])]
    assert trace.named("destroy_wq_enter").column("wq") == queues
    assert trace.named("destroy_wq").column("wq") == queues
    return queues


def test_calls(host_lttng, objects):
    with host_lttng.record("rdma_core_verbs:*") as session:
        given = objects()()
    trace = session.trace
    queues = check_objects(trace, given, "open_xrcd", "create_flow", "create_wq", "reg_dmabuf_mr")
    assert trace.named("modify_wq", wq_state="IBV_WQS_RDY").column("wq") == queues
    assert trace.named("post_wq_recv", wr_id=9, sge_length=[100]).column("wq") == queues
    trace.one("modify_cq", cq=trace.one("create_cq")["cq"], cq_count=5, cq_period=60)
    trace.one("rereg_mr", mr=trace.one("reg_mr")["mr"], addr=given["addr"], length=4096,
              access=-1, lkey=given["lkey"])


def test_state_dump(host_lttng, objects):
    finish = objects(env={"RDMA_CORE_TRACE": "lttng"})
    with host_lttng.record("rdma_core_verbs:*") as session:
        given = finish()
    check_objects(session.trace, given, "live_xrcd", "live_flow", "live_wq", "live_mr")
    session.trace.one("live_mr", addr=given["addr"], length=4096, lkey=given["lkey"])
