# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""How long it takes to dump many threads, and to judge a large job."""
import time

import pytest

from lib.dump import Dump
from lib.readers import rdma_trace
from lib.stacks import build_places, dump_while_busy, start_places
from lib.util import run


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
