# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""NCCL's own InfiniBand transport, where a late rank leaves nothing unpolled."""
import re
import signal

import pytest

from lib.dump import Dump
from lib.readers import explain, redacted
from lib.stacks import functions
from lib.util import wait_until
from long.jobs import (RANKS, Verdict, await_fourth_step, await_recorders, blamed, compiled,
                       nccl_variables, ranks, settled, start_ranks)

SEVERAL_QPS = {"NCCL_IB_QPS_PER_CONNECTION": 4}
SPLIT = {**SEVERAL_QPS, "NCCL_IB_SPLIT_DATA_ON_QPS": 1}
# Each provider's queues have a reader of their own.
also_on_rxe = pytest.mark.parametrize("machine", ["soft", "guest"], indirect=True)


@pytest.fixture
def machine(request):
    return request.getfixturevalue(getattr(request, "param", "soft"))


def start(machine, shape, case, rank, env=None, before=(), **how):
    program = compiled(machine, "gcc", "nccl_job", "-pthread")
    jobs = start_ranks(machine, [*before, program, shape, case, rank],
                       {**nccl_variables(), **(env or {})}, **how)
    await_fourth_step(*jobs)
    return jobs


def record(machine, *arguments, end=None, **how):
    """end() is given the ranks, and ends those that would not end by themselves."""
    folder = machine.mkdtemp("nccl") / "job"
    jobs = start(machine, *arguments, before=["rdma-trace", "record", "-o", folder, "--"], **how)
    if end:
        end(jobs)
    for job in jobs:
        job.wait(check=False, timeout=600)
    await_recorders(machine)
    return explain(folder)


def cancel(jobs):
    jobs[0].machine.run("sleep 4")
    for job in jobs:
        job.signal()


@pytest.mark.parametrize("shape, case, rank, env", [
    ("ring", "pause", 1, {}), ("ring", "like-the-rest", 3, SEVERAL_QPS),
    ("tree", "like-the-rest", 0, {}), ("tree", "like-the-rest", 1, SPLIT),
    ("tree", "pause", 3, SEVERAL_QPS)])
def test_a_dump_names_the_late_rank(machine, shape, case, rank, env):
    start(machine, shape, case, rank, env)
    verdict = settled(machine)
    assert verdict.blamed == [("straggler", rank)], verdict.text
    [advice] = verdict.all
    assert ranks(advice["affected"]) == [other for other in range(RANKS) if other != rank]
    assert case != "pause" or "pause" in functions(advice["stack"])
    assert blamed(explain(redacted(verdict.dump.folder))) == verdict.blamed


@also_on_rxe
@pytest.mark.parametrize("case, cause", [("stop", "not-polling"), ("kill", "process-died")])
def test_a_dump_finds_a_rank_that_is_stopped_or_gone(machine, case, cause):
    start(machine, "ring", case, 2)
    assert settled(machine).blamed == [(cause, 2)]


def test_a_rank_that_waits_for_one_outside_the_dump_is_not_blamed(machine):
    jobs = start(machine, "ring", "pause", 1)
    settled(machine)
    assert blamed(explain(Dump(machine, jobs[2].pid, jobs[3].pid, pause=2).folder)) == []


@also_on_rxe
def test_a_circle_is_a_deadlock(machine):
    start(machine, "ring", "circle", 0)
    verdict = settled(machine)
    assert verdict.blamed == [("deadlock", 0)], verdict.text
    assert "rank 0 -> rank 3 -> rank 2 -> rank 1 -> rank 0" in verdict.all[0]["summary"]


@also_on_rxe
def test_receives_that_are_always_posted_blame_nobody(machine):
    start(machine, "ring", "like-the-rest", 1, {"NCCL_IB_PREPOST_RECEIVE_WORK_REQUESTS": 1,
                                                "NCCL_IB_RECEIVER_SIDE_MATCHING_SCHEME": 1})
    verdict = settled(machine)
    assert not verdict.all and verdict.json["progress"] == "still", verdict.text
    assert "No findings" not in verdict.text


def test_a_healthy_job_moves(machine):
    start(machine, "tree", "endless", 0, SEVERAL_QPS)
    verdict = Verdict(machine)
    assert not verdict.all and verdict.json["progress"] == "moving"


@pytest.mark.parametrize("shape, rank, env", [("ring", 1, {}), ("tree", 1, SEVERAL_QPS),
                                              ("tree", 0, SPLIT)])
def test_a_recording_names_the_slow_rank(machine, shape, rank, env):
    found = record(machine, shape, "slow", rank, env)
    assert blamed(found) == [("straggler", rank)]
    step = float(re.findall(r"about ([\d.]+) ms a step", found["advice"][0]["summary"])[0])
    assert 400 < step < 700


@pytest.mark.parametrize("shape, case", [("ring", "none"), ("tree", "balanced")])
def test_a_healthy_recording_is_silent(machine, shape, case):
    assert blamed(record(machine, shape, case, 0)) == []


@pytest.mark.parametrize("shape, case, cause", [
    ("ring", "pause", "not-polling"), ("tree", "like-the-rest", "not-polling"),
    ("ring", "kill", "process-died")])
def test_a_recording_of_a_hang(machine, shape, case, cause):
    found = record(machine, shape, case, 1, end=cancel)
    assert blamed(found) == [(cause, 1)] and len(found["findings"][0]["affected"]) == RANKS - 1


@pytest.mark.parametrize("waiter, ending", [(2, signal.SIGTERM), (0, signal.SIGKILL)])
def test_a_rank_that_its_watchdog_ends_is_a_victim(machine, waiter, ending):
    def end(jobs):
        wait_until(lambda: not jobs[waiter].running, "the watchdog")
        for job in jobs:
            machine.run(f"pkill -{int(ending)} -P {job.pid} -x nccl_job", check=False)

    found = record(machine, "ring", "pause", 1, end=end,
                   of_rank=lambda rank: {"WATCHDOG": 5} if rank == waiter else {})
    assert blamed(found) == [("not-polling", 1)]
    assert waiter in ranks(found["findings"][0]["affected"])
