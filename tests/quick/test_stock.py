# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""`dump` and `top` on a process that has nothing of ours in it."""
import re
from pathlib import Path

import pytest

from lib.dump import Dump, started
from lib.fake import request
from lib.record import sends
from lib.top import sample
from safety.builds import stock_env


@pytest.mark.parametrize("endpoint", ["mlx5_0", "mlx5_0 srq", "mlx5_0 direct", "efa_0"])
def test_the_queues_read_as_with_our_library(host, build, endpoint):
    commands = [*sends(300), "post_recv wr_id=1 sge=64", request(7, 64), "post_send", "execute",
                request(8, 64), "post_send"]
    pids = [started(host, endpoint, *commands, env=env).pid for env in ({}, stock_env(build))]
    assert "librdma-core-trace" not in Path(f"/proc/{pids[1]}/maps").read_text()

    def seen(pid):
        trace = Dump(host, pid).trace
        [qp] = sample(host, pid)["qps"]
        return [qp["outstanding_sends"], *(
            trace.named(event).column(field) for event, fields in [
                ("qp_queues", ["qp_num", "sends", "unfinished", "wr_id", "receives"]),
                ("cq_queue", ["completions", "waiting"]), ("srq_queue", ["receives"])]
            for field in fields)]

    assert seen(pids[1]) == seen(pids[0]) and seen(pids[1])[0] == 2


@pytest.mark.parametrize("device", ["mlx5_0", "efa_0"])
def test_the_distributions_own_library(host, build, devices, device):
    server = host.start(["stdbuf", "-oL", "ibv_ud_pingpong", "-d", device, "-r", 77, "-p", 0],
                        env={**stock_env(build, "debian"), **devices, "PATH": "/usr/bin"})
    server.wait_for("local address")
    dump = Dump(host, server.pid)
    assert [dump.one("qp_queues")[key] for key in ("sends", "receives")] == [0, 77]
    assert dump.one("cq_queue")["completions"] == 0


@pytest.mark.parametrize("where", ["mapped", "heap"])
def test_the_search_touches_no_page_that_is_not_resident(host, build, where):
    job = host.start(f"sleep 1000 | fake-large {where} 512", env=stock_env(build))
    job.wait_for("ready")
    pid = int(job.stdout.split()[1])

    def in_use():
        return re.findall(r"^(?:Rss|VmPTE).*", Path(f"/proc/{pid}/status").read_text(), re.M)

    before = in_use()
    assert Dump(host, pid).one("qp_queues") and in_use() == before
