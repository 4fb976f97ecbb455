# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""`record --pid` and `top` on processes that were started with no variable."""
import json
import os
import signal
from pathlib import Path

import pytest

from lib.dump import attach_under_load, started
from lib.fake import request
from lib.readers import findings
from lib.record import Record, failed_send, load, processes, sends
from lib.top import sample, top
from lib.util import wait_until

CONTAINER = ["unshare", "--pid", "--fork", "--mount-proc", "--ipc", "--net", "--kill-child"]


def attach(host, pid, *options, **how):
    record = Record(host, None, "--pid", pid, *options, **how)
    record.job.wait_for("recording")
    return record


def stop(record):
    record.job.signal(signal.SIGINT)
    record.job.wait(check=False)
    return record


def traces_of(pid):
    """What a recording may leave in a process."""
    return ("rdma-trace" in Path(f"/proc/{pid}/maps").read_text().replace("rdma-core-trace", ""),
            os.listdir(f"/proc/{pid}/fd"), os.listdir(f"/proc/{pid}/task"))


def test_only_what_happens_meanwhile_is_recorded(host):
    puppet = started(host, "mlx5_0", *sends(2))
    before = traces_of(puppet.pid)
    for first in 10, 20:
        record = attach(host, puppet.pid)
        puppet.do(*sends(2, first))
        stop(record)
        puppet.do(*sends(2, 100))
        assert record.trace.named("rdma_core_verbs:post_send").column("wr_id") == [first, first + 1]
        assert record.notes["backend"] == "ring" and not record.notes["problems"]
        assert traces_of(puppet.pid) == before


@pytest.mark.parametrize("options", [[], ["--flight"]])
def test_a_hung_programs_objects_are_in_the_trace(host, options):
    puppet = started(host)
    os.kill(puppet.pid, signal.SIGSTOP)
    trace = stop(attach(host, puppet.pid, *options)).trace
    assert trace.named("live_qp_attr").column("qp_state")[0] == "IBV_QPS_RTS"


def test_a_failure_is_explained_with_objects_from_before(host):
    puppet = started(host)
    record = attach(host, puppet.pid)
    puppet.do(*failed_send(1, 13))
    [found] = findings(stop(record).folder)
    assert found.startswith("receiver-not-ready: QP")


def test_a_flight_recording_has_the_objects_from_before(host):
    puppet = started(host)
    record = attach(host, puppet.pid, "--flight")
    puppet.do(*sends(1), *failed_send(2, 10))
    trace = stop(record).trace
    assert trace.named("live_mr")[-1].time > trace.one("completion_failed").time


def test_a_second_recording_is_refused(host):
    puppet = started(host)
    record = attach(host, puppet.pid)
    second = Record(host, "true", "--pid", puppet.pid)
    assert "being recorded already" in second.job.wait(check=False).stderr
    puppet.do(*sends(1))
    assert len(stop(record).trace.named("rdma_core_verbs:post_send")) == 1


def test_the_process_lets_go_when_every_process_of_the_tool_is_killed(host):
    puppet = started(host)
    before, others = traces_of(puppet.pid), processes(host, "rdma-trace")
    attach(host, puppet.pid)
    puppet.do(*sends(1))
    assert traces_of(puppet.pid) != before
    ours = [pid for pid in processes(host, "rdma-trace") if pid not in others]
    for number in signal.SIGSTOP, signal.SIGKILL:
        for pid in ours:
            os.kill(pid, number)
    wait_until(lambda: puppet.do("poll_cq") or traces_of(puppet.pid) == before, "the lease to end")
    record = attach(host, puppet.pid)
    puppet.do(*sends(1))
    assert len(stop(record).trace.named("rdma_core_verbs:post_send")) == 1


def test_the_process_lets_go_after_a_thread_has_ended_without_its_destructors(host):
    job = host.start(["raw-exit"])
    job.wait_for("working")
    before = traces_of(job.pid)
    record = attach(host, job.pid)
    wait_until(lambda: traces_of(job.pid) != before, "the ring")
    job.signal(signal.SIGUSR1)
    job.wait_for("thread ended")
    posts = stop(record).trace.named("rdma_core_verbs:post_send")
    assert len({post.context["vtid"] for post in posts}) == 2
    wait_until(lambda: not job.running or traces_of(job.pid) == before, "the lease to end")
    assert job.running


@pytest.mark.parametrize("user", [False, True])
def test_from_the_host_into_a_container(host, devices, user):
    outer = host.start([*CONTAINER[:1], *["--map-root-user"] * user, *CONTAINER[1:],
                        *load(devices, 10**9, rate=2000)], user=user)
    children = Path(f"/proc/{outer.pid}/task/{outer.pid}/children")
    pid = int(wait_until(children.read_text, "the container"))
    # Until the program has opened its device, top refuses it.
    wait_until(lambda: top(host, pid, user=user, check=False), "the program to open its device")
    # It posts in bursts, 128 ms apart, and top's first look comes right after one.
    wait_until(lambda: any(qp["sends_per_second"] for qp in
                           sample(host, pid, "--interval", 0.5, user=user)["qps"]), "traffic")
    record = Record(host, "sleep 0.3", "--pid", pid, user=user).wait()
    assert record.trace.named("live_device").column("pid") == [1]
    assert record.trace.named("rdma_core_verbs:post_send") and not record.notes["untraced"]


def test_top_counts_while_it_runs_and_forgets_what_it_missed(host):
    puppet = started(host)
    assert "called no verb" in top(host, puppet.pid)

    def measured(*commands):
        job = host.start(["rdma-trace", "top", "--pid", puppet.pid, "--json", "-i", 0.5])
        while job.running:
            puppet.do("poll_cq", *commands)
        return json.loads(job.wait().stdout)["qps"][0]

    qp = measured(*sends(1))
    assert qp["sends_per_second"] > 0 and qp["latency"] is None
    assert measured(request(1, 64), "post_send")["stalled"]
    puppet.do("execute", "poll_cq", "poll_cq")
    assert not measured()["stalled"]


def test_a_process_without_the_library_is_told_apart(host):
    pid = started(host, env={"RDMA_CORE_TRACE": "off"}).pid
    record = Record(host, "true", "--pid", pid)
    assert "has not loaded the trace library" in record.job.wait(check=False).stderr
    assert not record.folder.exists()


def test_attaching_under_load_changes_no_result(host):
    attach_under_load(host, 20)
