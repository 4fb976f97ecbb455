# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""EFA's queues where a program drives them without verbs, as libfabric does."""
import os

import pytest

from lib.dump import Dump
from lib.readers import explain
from lib.record import Record
from lib.top import sample

LOCAL_LENGTH_ERROR = 1


def dumped(host, words, **env):
    job = host.start(f"sleep 1000 | fake-efa-direct {words}",
                     env={"SLURM_JOB_ID": os.getpid(), **env})
    job.wait_for("received")
    if "nothing" in job.stdout:
        pytest.skip("this rdma-core has no direct path")
    return Dump(host, "--all", "--job", os.getpid())


# After 40, the device has gone round the CQ, and verbs would find it empty.
@pytest.mark.parametrize("words, env", [
    ("5", {}), ("40", {}), ("5 0", {}), ("40 0", {}), ("5 0", {"RDMA_CORE_TRACE": "off"})])
def test_no_polled_entry_is_called_unpolled(host, words, env):
    dump = dumped(host, words, **env)
    assert "FI_EFA_USE_DATA_PATH_DIRECT=0" in dump.text and "nobody polled" not in dump.text
    assert not dump.trace.named("qp_queues") and dump.result.returncode == 0
    assert set(dump.trace.named("cq_queue").column("completions")) <= {-1}
    for qp in sample(host, dump.one("process")["pid"])["qps"]:
        assert (qp["stalled"], qp["outstanding_sends"], qp["outstanding_receives"]) == (None,) * 3


def test_an_error_in_the_ring_is_read(host):
    dump = dumped(host, f"40 {LOCAL_LENGTH_ERROR}")
    record = Record(host, f"fake-efa-direct 40 {LOCAL_LENGTH_ERROR} </dev/null").wait()
    for trace, made in (dump.trace, "live_qp"), (record.trace, "create_qp"):
        assert trace.one("direct_error", status="IBV_WC_LOC_LEN_ERR",
                         qp_num=trace.one(made)["qp_num"])
    assert "LOC_LEN_ERR" in explain(record.folder)["findings"][0]["symptom"]
