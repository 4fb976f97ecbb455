# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""DEVX objects on the software mlx5. UCX's own are tried in the long suite."""
import pytest

from lib.dump import Dump
from lib.readers import explain, report
from lib.record import Record
from safety.builds import stock_env


@pytest.fixture(params=["shim", "preload"])
def library(request, build):
    return stock_env(build) if request.param == "preload" else {}


def test_objects_get_the_events_of_verbs(soft, library):
    record = Record(soft, "soft-devx host </dev/null", env=library).wait()
    trace = record.trace
    qp = trace.one("create_qp", verb="mlx5dv_devx_obj_create", qp_type="IBV_QPT_RC",
                   send_cq=trace.one("create_cq", cqe=16)["cq"])
    assert trace.one("modify_qp", qp_state="IBV_QPS_RTR")["dest_qp_num"] == qp["qp_num"]
    assert trace.one("reg_mr", iova=0x10000, length=12345)["rkey"] & 0xff == 0x42
    [listed] = report(record.folder)["queue_pairs"]
    assert listed["peer"]["qp_num"] == qp["qp_num"]


def test_a_refused_command_gives_its_status_and_syndrome(soft, library):
    record = Record(soft, "soft-devx refused", env=library)
    record.job.wait(check=False)
    failed = record.trace.one("devx_command_failed")
    assert (failed["firmware_status"], failed["syndrome"]) == (9, 0x503)
    [finding] = explain(record.folder)["findings"]
    assert "syndrome 0x503" in finding["summary"]
    assert "INIT, RTR and RTS" in finding["fix"]


def test_rings_on_a_gpu_are_not_read(soft):
    job = soft.start("sleep 1000 | soft-devx gpu")
    job.wait_for("ready")
    dump = Dump(soft, "--all")
    assert dump.one("live_qp_attr")["dest_qp_num"] == dump.one("live_qp")["qp_num"]
    assert not dump.trace.named("qp_queues") and not dump.trace.named("cq_queue")
    assert "it is in a device's memory" in dump.text and dump.result.returncode == 0
