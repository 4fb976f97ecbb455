# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""How a recording ends: what a kill of every process costs, and how soon `record` returns."""
import os
import shutil
import signal
import time

from lib import ctf
from lib.record import Record, load, processes
from lib.util import wait_until

TRIES = 10


def cost_of_a_kill(host, devices, delay):
    """In ms. The program posts a batch every 5 ms, which is counted against us."""
    record = Record(host, load(devices, 10**9, rate=50_000), "--events", "verbs:post_send")
    wait_until(lambda: list(record.folder.glob("ring/requests_*")), "the first events")
    [recorder] = processes(host, "rdma-recorder")
    time.sleep(delay)
    os.kill(recorder, signal.SIGKILL)
    killed = time.time_ns()
    record.job.kill()
    return (killed - ctf.read(record.folder)[-1].time) / 1e6


def time_to_return(host, devices, backend):
    """In ms, after four seconds at three million events a second."""
    record = Record(host, ["sh", "-c", '"$@" >/dev/null; date +%s%N', "sh",
                           *load(devices, 4 * 10**6, rate=10**6)], backend=backend).wait()
    returned = time.time_ns()
    shutil.rmtree(record.folder)
    return (returned - int(record.job.stdout)) / 1e6


def test_endings(table, host, devices):
    kill = max(cost_of_a_kill(host, devices, 0.007 * number) for number in range(TRIES))
    ring, lttng = (time_to_return(host, devices, backend) for backend in ("ring", "lttng"))
    table("The end of a recording", ["", "ms", "Target"],
          [[f"lost to a kill of every process, the most of {TRIES}", f"{kill:.0f}", 100],
           ["from the command's end until `record` returns", f"{ring:.0f}", 1000],
           ["the same with `--backend lttng`", f"{lttng:.0f}", 1000]])
    assert kill <= 100 and max(ring, lttng) <= 1000
