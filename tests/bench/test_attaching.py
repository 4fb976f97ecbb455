# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What keeping the live objects costs a control verb, and how long a dump takes."""
import json
import time

from bench.states import NO_DAEMON, STOCK, enter
from lib.dump import Dump
from lib.steps import Steps
from safety.builds import stock_env

VERBS = ["alloc_pd", "dealloc_pd", "reg_mr", "dereg_mr", "create_ah", "destroy_ah", "create_cq",
         "destroy_cq", "create_qp", "modify_qp", "destroy_qp"]
ROUNDS = 15


def test_control_verbs(table, host, build):
    with enter(host, build, STOCK) as stock, enter(host, build, NO_DAEMON) as ours:
        rounds = [[subject.run("mlx5_0", "control") for subject in (stock, ours)]
                  for _ in range(ROUNDS)]
    before, after = ({verb: min(times[side][verb] for times in rounds) for verb in VERBS}
                     for side in (0, 1))
    added = {verb: after[verb] - before[verb] for verb in VERBS}
    table("Nanoseconds of a control verb on mlx5_0 (target: at most +1000)",
          ["", STOCK.name, NO_DAEMON.name],
          [[verb, before[verb], f"{added[verb]:+}"] for verb in VERBS])
    assert max(added.values()) <= 1000


def test_devx_calls(table, soft, build):
    rounds = [[json.loads(soft.run("soft-devx timed", env=env).stdout)
               for env in (stock_env(build), {})] for _ in range(ROUNDS)]
    before, after = ({call: min(times[side][call] for times in rounds) for call in rounds[0][0]}
                     for side in (0, 1))
    table("Nanoseconds of a DEVX call on the software mlx5 (target: at most +1000)",
          ["", STOCK.name, NO_DAEMON.name],
          [[call, before[call], f"{after[call] - before[call]:+}"] for call in before])
    assert all(after[call] - before[call] <= 1000 for call in before)


def test_a_dump_of_10000_qps(table, host, devices):
    target = Steps(host, "10000", "many-objects", pauses=1, env=devices)
    seconds = []
    for _ in range(5):
        start = time.monotonic()
        dump = Dump(host, target.job.pid, pause=1)
        seconds.append(time.monotonic() - start - 1)
    assert "10000 QPs, 10001 CQs, 10000 MRs" in dump.text
    assert len(dump.trace.named("qp_queues")) == 10000
    median = sorted(seconds)[2]
    table("`rdma-trace dump` of 10,000 each of QPs, CQs, MRs, AHs and PDs (target: at most 1 s)",
          ["", "seconds"], [["beside the pause, with the verdict", f"{median:.2f}"]])
    assert median <= 1
