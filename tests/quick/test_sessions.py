# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A process and the LTTng daemon: start and stop, fork and dlclose."""
import pytest

from lib.lttng import Daemon
from lib.steps import Steps


def test_start_and_stop_reach_a_running_process(host, host_lttng, devices):
    with host_lttng.record(start=False) as session:
        steps = Steps(host, "open pd=1 pause pd=2 pause pd=4 pause pd=8", env=devices)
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
