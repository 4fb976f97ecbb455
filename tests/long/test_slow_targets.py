# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""`dump` and `top` where the kernel or a process's memory does not answer."""
import json
import os

import pytest

from lib.dump import Dump, netlink_faults, started
from lib.steps import Steps


def test_a_list_that_hangs_costs_only_the_rest_of_it(guest):
    dump = Dump(guest, Steps(guest, "connect pause").job.pid, env=netlink_faults(guest, "hang"))
    assert dump.one("process")["missing"] == (
        "some of the kernel's view, as it was not listed in time")
    assert [len(dump.trace.named(name)) for name in ("qp_queues", "kernel_qp", "kernel_mr")] == [
        2, 2, 0]


@pytest.mark.skipif(os.geteuid() != 0 or not os.path.exists("/dev/fuse"),
                    reason="needs root and FUSE")
def test_top_names_memory_that_blocks_its_reader(host, devices):
    job = {"SLURM_JOB_ID": os.getpid()}
    blocked = Steps(host, "block", "hostile", pauses=1, env={**devices, **job}).job.pid
    healthy = started(host, env=job).pid
    result = host.run(["rdma-trace", "top", "--json", "--job", os.getpid()])
    assert [process["pid"] for process in json.loads(result.stdout)["processes"]] == [healthy]
    assert result.stderr.count(f"process {blocked} (hostile) cannot be read in time") == 1
    assert host.run(["rdma-trace", "top", "--pid", blocked], check=False).returncode == 2
