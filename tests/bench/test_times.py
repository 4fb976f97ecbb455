# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Nanoseconds on the memory-backed providers, beside upstream's builds."""
import contextlib
import itertools
import os
import statistics
import tempfile
from pathlib import Path

import pytest

from bench import states
from bench.counts import OPERATIONS, has_site
from bench.states import (ABSENT, BARE, COUNTERS, IDLE, NO_DAEMON, RECORDING_SITES,
                          RECORDING_VERBS, STOCK, UPSTREAM_IDLE, UPSTREAM_RECORDING, UPSTREAM_USDT)
from lib.fake import DEVICES
from lib.layouts import layouts
from lib.machine import Host

STATES = [STOCK, UPSTREAM_USDT, UPSTREAM_IDLE, ABSENT, NO_DAEMON, IDLE, COUNTERS,
          UPSTREAM_RECORDING, RECORDING_SITES, BARE, RECORDING_VERBS]
ROUNDS = int(os.environ.get("TRACE_BENCH_ROUNDS", 15))
OPEN_ROUNDS = 51
WITH_EVENT = [name for name in OPERATIONS if not name.endswith("_empty")]
# A work request is posted, and its completion is polled.
REQUESTS = [("post_send", "poll_cq"), ("post_recv", "poll_cq"), ("wr_calls", "start_poll")]


@pytest.fixture(scope="module")
def subjects(build):
    """All states at once, each with a daemon of its own, so that rounds can alternate."""
    with contextlib.ExitStack() as stack:
        def enter(state):
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="trace-bench-"))
            host = stack.enter_context(contextlib.closing(Host(Path(folder))))
            return stack.enter_context(states.enter(host, build, state))

        yield {state: enter(state) for state in STATES}


@pytest.fixture(scope="module")
def times(subjects):
    """ns by state, device, threads and operation: the best of the rounds."""
    best = {}
    for _, device, threads, state in itertools.product(range(ROUNDS), DEVICES, (1, 2), STATES):
        result = subjects[state].run(device, "time", threads)
        for name in OPERATIONS:
            key = state, device, threads, name
            best[key] = min(best.get(key, result[name]), result[name])
    return best


def added(times, state, device, threads, *names):
    return sum(times[state, device, threads, name] - times[STOCK, device, threads, name]
               for name in names)


def judge(table, title, limit, columns, figure):
    """Show figure(device, column) for all of them, and fail if one is above the limit."""
    rows = {device: [figure(device, column) for column in columns] for device in DEVICES}
    table(f"{title} (target: at most {limit})",
          ["", *(" + ".join(name) if isinstance(name, tuple) else name for name in columns)],
          [[device, *("" if value is None else f"{value:.2f}" for value in row)]
           for device, row in rows.items()])
    assert max(value for row in rows.values() for value in row if value is not None) <= limit


@pytest.mark.parametrize("device", DEVICES)
def test_every_state(table, times, device):
    table("ns with one thread / with two", [device, *OPERATIONS],
          [[state.name, *(" / ".join(f"{times[state, device, threads, name]:.0f}"
                                     for threads in (1, 2)) for name in OPERATIONS)]
           for state in STATES])
    # The method has to tell an event from none.
    assert added(times, BARE, device, 1, "post_send") > 20


def test_recording_upstreams_events(table, times):
    def ratio(device, name):
        if not has_site(device, name):
            return None
        return times[RECORDING_SITES, device, 1, name] / times[UPSTREAM_RECORDING, device, 1, name]

    judge(table, "Recording one of upstream's events, over upstream's LTTng build", 1.05,
          WITH_EVENT, ratio)


def test_bare_tracepoints_have_the_same_fields(host, host_lttng, build):
    with host_lttng.record("bare:*,rdma_core_verbs:*") as session:
        host.run(["bench-verbs-bare", "mlx5_0", "once"],
                 env={"LD_PRELOAD": build.lib / "libfake-rdma.so"})
    types = {event: [field[:2] for field in fields]
             for event, fields in layouts(session.path).items()}
    for event in ("post_send", "post_recv", "completion"):
        assert types[f"bare:{event}"] == types[f"rdma_core_verbs:{event}"]


def test_recording_verbs(table, times):
    judge(table, "What recording `rdma_core_verbs` adds, over what a bare tracepoint adds", 1.2,
          WITH_EVENT, lambda device, name: (added(times, RECORDING_VERBS, device, 1, name) /
                                            added(times, BARE, device, 1, name)))


def test_counters(table, times):
    judge(table, "ns that counters add to a work request", 10, REQUESTS,
          lambda device, names: added(times, COUNTERS, device, 1, *names))


def test_counters_with_two_threads(table, times):
    def slowdown(state, device, names):
        one, two = (sum(times[state, device, threads, name] for name in names)
                    for threads in (1, 2))
        return two / one

    judge(table, "Slowdown from a second thread with counters, over that without", 1.1, REQUESTS,
          lambda device, names: slowdown(COUNTERS, device, names) / slowdown(STOCK, device, names))


def test_first_open(table, subjects):
    shown = [STOCK, ABSENT, NO_DAEMON, COUNTERS, IDLE]
    runs = [{state: subjects[state].run("efa_0", "open") for state in shown}
            for _ in range(OPEN_ROUNDS)]

    def more(state, key):
        return statistics.median(run[state][key] - run[STOCK][key] for run in runs)

    table("Added to the first `ibv_open_device`", ["", "µs", "threads", "descriptors"],
          [[state.name, f"{more(state, 'open_ns') / 1000:.0f}", more(state, "threads"),
            more(state, "descriptors")] for state in shown[1:]])
    assert more(ABSENT, "open_ns") < 100_000
