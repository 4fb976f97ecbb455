# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Chains, scatter entries, many QPs and SRQs, on the memory-backed mlx5."""
import contextlib
import statistics

import pytest

from bench.states import COUNTERS, NO_DAEMON, RECORD_LTTNG, RECORD_RING, STOCK, enter_all
from lib.record import Record, load

STATES = [STOCK, NO_DAEMON, COUNTERS, RECORD_LTTNG, RECORD_RING]
PROCESSES, ROUNDS = 5, 9


@pytest.fixture(scope="module")
def rounds(build):
    found = []
    with enter_all(build, STATES) as subjects:
        for _ in range(PROCESSES):
            with contextlib.ExitStack() as stack:
                timers = {state: stack.enter_context(subjects[state].timer("mlx5_0", 1, "shapes"))
                          for state in STATES}
                found += [{state: timer() for state, timer in timers.items()}
                          for _ in range(ROUNDS)]
    return found


def added(rounds, state, shape):
    return statistics.median(times[state][shape] - times[STOCK][shape] for times in rounds)


def ratio(rounds, shape):
    return added(rounds, RECORD_LTTNG, shape) / added(rounds, RECORD_RING, shape)


def test_every_shape(table, rounds):
    shapes = list(rounds[0][STOCK])
    table("Nanoseconds of a request and its completion on mlx5", ["", *shapes], [
        [STOCK.name, *(f"{statistics.median(times[STOCK][shape] for times in rounds):.0f}"
                       for shape in shapes)],
        *([state.name, *(f"{added(rounds, state, shape):+.0f}" for shape in shapes)]
          for state in STATES[1:]),
        ["`record` over its LTTng back end",
         *(f"1/{ratio(rounds, shape):.1f}" for shape in shapes)]])
    assert all(added(rounds, RECORD_RING, shape) > 0 for shape in shapes)


def judge(figure, target):
    """A miss stays one. docs/performance.md has the causes."""
    if figure > target:
        pytest.xfail(f"{figure:.3g} misses {target:.3g}")


@pytest.mark.parametrize("shape, target, floor",
                         [("one QP", 14, 9), ("chains of 16", 24, 12), ("512 QPs", 10, 7)])
def test_the_ring(rounds, shape, target, floor):
    assert ratio(rounds, shape) >= floor
    judge(1 / ratio(rounds, shape), 1 / target)


@pytest.mark.parametrize("shape, target, share",
                         [("one QP", 10, 0.45), ("512 QPs", 20, 0.6), ("ibv_wr_*", 15, 1)])
def test_counters(rounds, shape, target, share):
    """The bound is a share of the untraced time, as machines differ."""
    assert added(rounds, COUNTERS, shape) <= share * statistics.median(
        times[STOCK][shape] for times in rounds)
    judge(added(rounds, COUNTERS, shape), target)


def test_dormant_wrappers_over_many_qps(rounds):
    assert added(rounds, NO_DAEMON, "512 QPs") <= 0.05 * rounds[0][STOCK]["512 QPs"]


def test_the_size_of_a_request(table, host, devices):
    requests = 200_000
    record = Record(host, load(devices, requests, rate=10**6)).wait()
    size = sum(file.stat().st_size for file in record.folder.rglob("requests_*")) / requests
    table("The trace of a request and its completion (target: 110 bytes)", ["", "bytes"],
          [["mlx5", f"{size:.0f}"]])
    assert size < 170
    judge(size, 110)
