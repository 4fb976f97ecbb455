# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A process and the LTTng daemon: start and stop, fork and dlclose."""
from pathlib import Path

import pytest

from lib.dump import started
from lib.lttng import Daemon
from lib.record import Record, sends
from lib.steps import Steps


def test_start_and_stop_reach_a_running_process(host, host_lttng, devices):
    with host_lttng.record(start=False) as session:
        steps = Steps(host, "open pd=1 pause pd=2 pause pd=4 pause pd=8",
                      env={**devices, "RDMA_CORE_TRACE": "lttng"})
        session.start()
        steps.resume()
        session.stop()
        steps.resume()
        session.start()
        steps.finish()
    assert len(session.trace.named("alloc_pd")) == 2 + 8


@pytest.mark.parametrize("mode, events", [("lttng", 3), ("auto", 0)])
def test_daemon_that_starts_later(host, devices, mode, events):
    steps = Steps(host, "open pause pd=3", env={**devices, "RDMA_CORE_TRACE": mode})
    with Daemon(host) as daemon, daemon.record() as session:
        if events:
            daemon.wait_for_program(steps.job.pid)
        steps.finish()
    assert len(session.trace.named("alloc_pd")) == events


def has_lttng(pid):
    return "liblttng-ust" in Path(f"/proc/{pid}/maps").read_text()


@pytest.mark.parametrize("events, start, loaded", [
    ("rdma_core_*", False, False), ("other:*", True, False), ("rdma_core_cm:*", True, True)],
    ids=["not-started", "other-events", "wanted"])
def test_auto_loads_lttng_only_for_a_session_that_wants_it(host, host_lttng, events, start, loaded):
    with host_lttng.record(events, start=start):
        pid = started(host).pid
        assert has_lttng(pid) == loaded
        assert not Path(f"/proc/{pid}/task/{pid}/children").read_text()


def test_a_recording_through_lttng_leaves_other_programs_alone(host):
    record = Record(host, "echo ready; exec sleep 60", backend="lttng")
    record.job.wait_for("ready")
    assert not has_lttng(started(host).pid)


@pytest.mark.parametrize("way, loaded", [(["before", "spawn"], False), (["none", "none"], True)],
                         ids=["own-filter", "inherited-filter"])
def test_the_helper_is_not_started_under_a_filter_that_may_kill_for_it(host, host_lttng, way,
                                                                       loaded):
    with host_lttng.record("rdma_core_verbs:open_device"):
        job = host.start(["confined", "exec", "kill=acct", "sh", "-c",
                          '"$@" & echo $!; wait', "sh", "confined", *way])
        job.wait_for("working")
        assert has_lttng(int(job.stdout.split()[0])) == loaded


@pytest.mark.parametrize("commands, event", [(sends(1, 7), "post_send"),
                                             (["modify_qp state=0"], "modify_qp")],
                         ids=["data-path", "control"])
def test_pid_takes_the_ring_beside_an_lttng_that_came_unasked(host, host_lttng, commands, event):
    with host_lttng.record("rdma_core_verbs:close_device") as session:
        puppet = started(host)
        assert has_lttng(puppet.pid)
        record = Record(host, None, "--pid", puppet.pid)
        record.job.wait_for("recording")
        puppet.do(*commands, *commands)
        puppet.close()
        assert record.wait().notes["backend"] == "ring"
    assert record.trace.named(f"rdma_core_verbs:{event}") and len(session.trace) == 1


def test_off_records_nothing(host, host_lttng, devices):
    with host_lttng.record() as session:
        Steps(host, "open pd", env={**devices, "RDMA_CORE_TRACE": "off"}).finish()
    assert session.trace == []


def test_fork_while_a_thread_traces(host, host_lttng, devices):
    """No child hangs, and none passes for its parent."""
    with host_lttng.record("rdma_core_verbs:close_device,rdma_core_verbs:alloc_pd") as session:
        steps = Steps(host, "open busy fork=100 pd=5", env=devices)
        steps.finish()
    parent = session.trace.of(steps.job.pid)
    assert len(parent.named("alloc_pd", vtid=steps.job.pid)) == 5
    assert len(parent.named("alloc_pd")) > 5
    assert parent.named("close_device") == []


def test_dlclose_of_libibverbs(host, host_lttng, devices):
    with host_lttng.record() as session:
        host.run(["reload", 20], env=devices)
    assert len(session.trace.named("alloc_pd")) == 20


def test_babeltrace_shows_an_absent_string_as_absent(host, host_lttng):
    """It would show an empty one with an earlier event's text."""
    with host_lttng.record("rdma_core_verbs:modify_qp") as session:
        host.run("for i in $(seq 20); do echo 'modify_qp state=0'; echo 'modify_qp state=1';"
                 " echo 'modify_qp state=2'; done | fake-verbs hns_0")
    lines = host.run(["babeltrace2", session.path]).stdout.splitlines()
    absent = [' dgid = "-"' in line for line in lines]
    assert absent == [" is_global = 1" not in line for line in lines] and len(set(absent)) == 2
