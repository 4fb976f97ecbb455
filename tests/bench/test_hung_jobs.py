# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""How long it takes to dump many threads, and to judge a large job."""
import os
import re
import time
from pathlib import Path

import pytest

from lib.dump import Dump
from lib.readers import rdma_trace
from lib.record import load
from lib.stacks import build_places, dump_while_busy, start_places
from lib.util import run
from safety.builds import stock_env


def median_seconds(action):
    seconds = []
    for _ in range(3):
        start = time.monotonic()
        action()
        seconds.append(time.monotonic() - start)
    return sorted(seconds)[1]


def test_a_dump_of_64_processes(table, host):
    program = build_places(host)
    pids = [start_places(host, program, "sleep" if rank else "spin", 15) for rank in range(64)]
    seconds = median_seconds(lambda: Dump(host, *pids, pause=1)) - 1
    assert "960 idle helper threads" in Dump(host, *pids).text
    table("`rdma-trace dump` of 64 processes with 16 threads each (target: under 2 s)",
          ["", "seconds"], [["beside the pause, with the verdict", f"{seconds:.2f}"]])
    assert seconds < 2


def test_the_stop_of_a_running_thread(table, host):
    said = dump_while_busy(host, 100, 1)
    table("A stop, as the thread sees it (target: a median under 100 us)", [""], [[said]])
    median = int(said.split()[-2])
    assert median < 500
    if median >= 100:
        pytest.xfail("the program and the tool share too few processors: see docs/performance.md")


def test_the_dumps_of_4096_ranks(table, build, tmp_path):
    run(build.bin / "generated-job", "dump", 512, "lock", tmp_path)
    seconds = median_seconds(lambda: rdma_trace("explain", tmp_path))
    assert "straggler: In rank 21 " in rdma_trace("explain", tmp_path).stdout
    table("`rdma-trace explain` of 4,096 ranks' dumps (target: under 5 s)", ["", "seconds"],
          [["16 threads each, on 512 hosts", f"{seconds:.2f}"]])
    assert seconds < 5


@pytest.mark.parametrize("where", ["mapped", "heap"])
def test_a_stock_process_with_16_gb(table, host, build, where):
    if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") < 20 << 30:
        pytest.skip("needs 20 GB of memory")
    job = host.start(f"sleep 1000 | fake-large {where} 16384", env=stock_env(build))
    job.wait_for("ready")
    status = Path(f"/proc/{job.stdout.split()[1]}/status")
    before = re.findall(r"^Rss.*", status.read_text(), re.M)
    begun = time.monotonic()
    dump = Dump(host, "--all", pause=1)
    seconds = time.monotonic() - begun
    table("`rdma-trace dump` of a process with no trace library and 16 GB (target: under 5 s)",
          ["", "seconds"], [[f"{where}, with the pause", f"{seconds:.2f}"]])
    assert re.findall(r"^Rss.*", status.read_text(), re.M) == before
    assert seconds < 5 and dump.trace.named("qp_queues")


@pytest.mark.parametrize("library", ["ours", "stock"])
def test_waiting_for_a_stall(table, host, build, devices, library):
    for rank in range(8):
        host.start(load(devices, 10**9, rate=2000), env={
            "RANK": rank, "WORLD_SIZE": 8, "SLURM_JOB_ID": 812,
            **(stock_env(build) if library == "stock" else {})})
    watcher = host.start(["rdma-trace", "dump", "--all", "--job", 812, "--when-stalled", 3])

    def used():
        pids = [watcher.pid, *host.run(["pgrep", "-P", watcher.pid]).stdout.split()]
        assert len(pids) == 9
        return sum(int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) for pid in pids)

    time.sleep(3)
    before = used()
    time.sleep(20)
    share = (used() - before) / 20e9
    table("`rdma-trace dump --when-stalled` beside 8 ranks (target: under 1% of a core)",
          ["", "of a core"], [[library, f"{share:.2%}"]])
    assert share < 0.01
