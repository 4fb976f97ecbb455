# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What `rdma-trace top` reads from the queues of processes that were started with no variable."""
import json
import re

import pytest

from lib.dump import NO_ATTACH, Dump, crowd, started
from lib.fake import request
from lib.readers import report
from lib.record import load, sends
from lib.top import COUNTERS, sample, top
from lib.util import wait_until

FIGURES = "stalled", "outstanding_sends", "outstanding_receives"
STUCK = [request(1, 64), request(2, 64), "post_send", "post_recv sge=8"]


def figures(qp):
    return tuple(qp[key] for key in FIGURES)


def run_while_it_obeys(host, puppet, *commands):
    job = host.start(["rdma-trace", "top", "--pid", puppet.pid, "--json", "-i", 0.3])
    while job.running:
        puppet.do(*commands)
    return job.wait(check=False)


def while_it_obeys(host, puppet, *commands):
    """The QP of a process that calls verbs, and so takes the lease."""
    [qp] = json.loads(run_while_it_obeys(host, puppet, *commands).stdout)["qps"]
    return qp


@pytest.mark.parametrize("device", ["mlx5_0", "efa_0"])
def test_a_qp_that_was_stuck_before_top_started(host, device):
    puppet = started(host, device, *sends(3), *STUCK)
    asleep = sample(host, puppet.pid)
    [qp], [cq] = asleep["qps"], asleep["cqs"]
    assert figures(qp) == (True, 2, 1) and qp["outstanding_sends_exact"]
    assert qp["state"] == "IBV_QPS_RTS" and cq["size"] >= 127
    assert qp["sent"] is qp["errors"] is qp["sends_per_second"] is cq["empty_polls"] is None
    assert "stalled: 1 " in top(host, puppet.pid)
    metrics = top(host, puppet.pid, "--prometheus")
    assert re.search(r"^rdma_trace_qp_stalled.* 1$", metrics, re.M) and "_total{" not in metrics

    spinning = while_it_obeys(host, puppet, "poll_cq")
    assert figures(spinning) == (True, 2, 1) and spinning["sends_per_second"] == 0
    assert spinning["id"] == qp["id"]

    puppet.do("execute")
    assert figures(sample(host, puppet.pid)["qps"][0]) == (True, 2, 1)
    puppet.do("poll_cq")
    assert figures(sample(host, puppet.pid)["qps"][0]) == (False, 0, 1)


def test_nobody_waits_for_an_unsignalled_send(host):
    puppet = started(host, "mlx5_0", request(1, 64, flags=0), "post_send")
    assert figures(sample(host, puppet.pid)["qps"][0]) == (False, 1, 0)


def test_a_queue_that_is_never_empty_is_not_stalled(host):
    puppet = started(host, "mlx5_0", *STUCK)
    qp = while_it_obeys(host, puppet, "execute", *STUCK[:3], "poll_cq")
    assert qp["stalled"] is False and qp["outstanding_sends"] in (2, 4) and qp["latency"] is None


def test_a_busy_process_is_not_stalled(host, devices):
    job = host.start(load(devices, 10**9, threads=2, rate=20_000))
    wait_until(lambda: len(sample(host, job.pid)["qps"]) == 2, "its QPs")
    assert [qp["stalled"] for qp in sample(host, job.pid, "-i", 0.5)["qps"]] == [False] * 2


def test_what_cannot_be_read_is_not_called_zero(host):
    puppet = started(host, "hns_0", *STUCK)
    assert figures(while_it_obeys(host, puppet, "poll_cq")) == (None,) * 3
    summary, _, line = top(host, puppet.pid).splitlines()
    assert "stalled: ? " in summary and line.split()[6] == "?"
    assert not re.search(r"^rdma_trace_qp_(stalled|outstanding)",
                         top(host, puppet.pid, "--prometheus"), re.M)


def test_the_counters_of_an_earlier_top_are_not_believed(host):
    puppet = started(host, "hns_0")
    assert while_it_obeys(host, puppet, "poll_cq", request(1, 64), "post_send")["stalled"]
    puppet.do("execute", "poll_cq")
    [qp] = sample(host, puppet.pid)["qps"]
    assert figures(qp) == (None,) * 3 and qp["sent"] is None


@pytest.mark.parametrize("device, status, known", [
    ("mlx5_0", 0, (True, 2, 1)), ("hns_0", 2, (None,) * 3)])
def test_a_process_that_refuses_its_counters(host, device, status, known):
    result = run_while_it_obeys(host, started(host, device, *STUCK, before=NO_ATTACH), "poll_cq")
    [qp] = json.loads(result.stdout)["qps"]
    assert (result.returncode, figures(qp), qp["sent"]) == (status, known, None)
    assert result.stderr.count("no-attach exists where it runs") == 1


@pytest.mark.parametrize("env", [{}, COUNTERS])
def test_a_peer_on_roce_has_no_lid(host, env):
    """The program has set a dlid all the same, as UCX does."""
    pid = started(host, "hns_0", env=env).pid
    [qp] = sample(host, pid)["qps"]
    assert qp["peer"] == {"qp_num": qp["qp_num"], "lid": None, "gid": "fe80::200:0:0:2"}
    assert f" {qp['qp_num']}@fe80::200:0:0:2 " in top(host, pid)
    assert "peer_lid" not in top(host, pid, "--prometheus")
    assert report(Dump(host, pid).folder)["queue_pairs"][0]["peer"]["lid"] is None


def test_more_processes_than_descriptors(host):
    result = host.run(f"ulimit -n 32; rdma-trace top --json -i 0.05 --job {crowd(host, 40)}")
    assert len(json.loads(result.stdout)["processes"]) == 40 and not result.stderr
