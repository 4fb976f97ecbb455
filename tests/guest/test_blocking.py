# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A call that hangs shows by its entry event."""
import pytest

from guest.checks import assert_fields
from lib.lttng import Daemon
from lib.steps import Steps


@pytest.fixture(scope="module")
def runs(booted_guest):
    """For each kind of object, the trace while its destroy hangs and the whole one."""
    with Daemon(booted_guest) as daemon, daemon.record() as whole:
        with daemon.record() as early:
            programs = {kind: Steps(booted_guest, kind, "unacked", pauses=1)
                        for kind in ("cq", "srq", "id")}
            for program in programs.values():
                booted_guest.run(f"until grep -q futex /proc/{program.job.pid}/wchan; "
                                 "do sleep 0.5; done")
        for program in programs.values():
            program.finish()
    return {kind: (early.trace.of(program.job.pid), whole.trace.of(program.job.pid))
            for kind, program in programs.items()}


@pytest.mark.parametrize("kind", ["cq", "srq", "id"])
def test_hang_is_the_last_event(runs, kind):
    hanging, whole = runs[kind]
    assert hanging[-1].name.endswith(f":destroy_{kind}_enter")
    assert whole.one(f"destroy_{kind}", **{kind: hanging[-1][kind]}).time > hanging[-1].time


def test_completion_event(runs):
    trace = runs["cq"][1]
    cq = trace.one("destroy_cq_enter", unacked_cq_events=1)["cq"]
    channel = trace.one("get_cq_event_enter")["channel"]
    assert trace.one("req_notify_cq") == {"cq": cq, "solicited_only": 0}
    assert trace.one("get_cq_event") == {"cq": cq, "channel": channel}
    assert trace.one("ack_cq_events") == {"cq": cq, "nevents": 1}


def test_asynchronous_event(runs):
    trace = runs["srq"][1]
    srq = trace.one("destroy_srq_enter", unacked_async_events=1)["srq"]
    assert trace.one("get_async_event_enter")["dev"] == "rxe0"
    for name in ("get_async_event", "ack_async_event"):
        assert_fields(trace.one(name), object=srq, event_type="IBV_EVENT_SRQ_LIMIT_REACHED")
