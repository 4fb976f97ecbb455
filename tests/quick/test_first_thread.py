# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A process whose first thread has ended is traced as any other."""
import os
import signal

import pytest

from lib.dump import NO_ATTACH, Dump
from lib.readers import explain
from lib.record import Record
from lib.stacks import functions
from lib.top import sample

LATE_MAIN = 'LD_PRELOAD="$LD_PRELOAD liblate-main.so" exec'


def test_a_failed_registration_is_described(host):
    record = Record(host, f"{LATE_MAIN} confined none listed")
    record.job.wait_for("working")
    record.job.signal(signal.SIGTERM)
    record.job.wait(check=False)
    assert record.trace.named("reg_mr_failed")[0]["mapping"] == "MAPPING_ANONYMOUS"
    assert "post" in functions(explain(record.folder)["findings"][0]["stack"])


def test_an_error_in_a_direct_queue_is_found(host):
    record = Record(host, f"{LATE_MAIN} fake-efa-direct 40 1 </dev/null").wait()
    if "nothing" in record.job.stdout:
        pytest.skip("this rdma-core has no direct path")
    assert record.trace.one("direct_error", status="IBV_WC_LOC_LEN_ERR")


def working(host, *before, **env):
    job = host.start([*before, "sh", "-c", f"{LATE_MAIN} confined none none"], env=env)
    job.wait_for("working")
    return job


@pytest.mark.parametrize("mode", ["auto", "off"])
def test_it_is_found_and_dumped(host, mode):
    job = working(host, SLURM_JOB_ID=os.getpid(), RDMA_CORE_TRACE=mode)
    dump = Dump(host, "--all", "--job", os.getpid())
    process = dump.one("process")
    assert (process["pid"], process["threads"]) == (job.pid, 2) and process["state"] in ("R", "S")
    assert dump.one("live_qp") and dump.result.returncode == 0
    assert "confined.c" in dump.text


def test_it_is_counted_and_recorded(host):
    job = working(host)
    assert sample(host, job.pid)["qps"][0]["sends_per_second"] > 0
    assert Record(host, "sleep 0.3", "--pid", job.pid).wait().posted


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can mount")
def test_its_container_may_forbid_attaching(host):
    record = Record(host, "true", "--pid", working(host, *NO_ATTACH).pid).wait(2)
    assert "no-attach exists where it runs" in record.job.stderr
