# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Nanoseconds on the memory-backed providers, beside upstream's builds."""
import contextlib
import itertools
import statistics

import pytest

from bench import states
from bench.counts import OPERATIONS, has_site
from bench.states import (ABSENT, BARE, COUNTERS, IDLE, NO_DAEMON, RECORD_LTTNG, RECORD_RING,
                          RECORDING_SITES, RECORDING_VERBS, STOCK, UPSTREAM_IDLE,
                          UPSTREAM_RECORDING, UPSTREAM_USDT)
from lib.fake import DEVICES
from lib.layouts import layouts

STATES = [STOCK, UPSTREAM_USDT, UPSTREAM_IDLE, ABSENT, NO_DAEMON, IDLE, COUNTERS,
          UPSTREAM_RECORDING, RECORDING_SITES, BARE, RECORDING_VERBS, RECORD_LTTNG, RECORD_RING]
# New processes, so that no figure rests on one layout of memory.
PROCESSES = 5
ROUNDS = 21
OPEN_ROUNDS = 21
WITH_EVENT = [name for name in OPERATIONS if not name.endswith("_empty")]
# A work request is posted, and its completion is polled.
REQUESTS = [("post_send", "poll_cq"), ("post_recv", "poll_cq"), ("wr_calls", "start_poll")]
# The most that counters may add while they miss their target. It is a share of the untraced
# request's time, which depends less on the machine than nanoseconds do.
COUNTERS_SHARE = {"post_send": 0.45, "post_recv": 0.45, "wr_calls": 0.8}


@pytest.fixture(scope="module")
def subjects(build):
    with states.enter_all(build, STATES) as entered:
        yield entered


@pytest.fixture(scope="module")
def rounds(subjects):
    """By device, a list of rounds: ns by state, threads and operation, from one moment."""
    found = {device: [] for device in DEVICES}
    for _, device in itertools.product(range(PROCESSES), DEVICES):
        with contextlib.ExitStack() as stack:
            timers = {(state, threads): stack.enter_context(subjects[state].timer(device, threads))
                      for threads in (1, 2) for state in STATES}
            found[device] += [{(*key, name): ns for key, timer in timers.items()
                               for name, ns in timer().items()} for _ in range(ROUNDS)]
    return found


def added(times, state, *names):
    return sum(times[state, 1, name] - times[STOCK, 1, name] for name in names)


def medians(rounds, columns, figure, applies=lambda device, column: True):
    """The machine's speed drifts, so figure(times, column) is found within each round."""
    return {(device, column): statistics.median(figure(times, column) for times in rounds[device])
            for device in DEVICES for column in columns if applies(device, column)}


@pytest.fixture
def judge(table, rounds):
    def show_and_check(title, limit, columns, figure, applies=lambda device, column: True,
                       digits=2, excuse=None):
        """excuse(cells) fails unless a known miss is as it was, and returns its reason."""
        cells = medians(rounds, columns, figure, applies)
        table(f"{title} (target: at most {limit})",
              ["", *(" + ".join(name) if isinstance(name, tuple) else name for name in columns)],
              [[device, *(f"{cells[device, column]:.{digits}f}" if applies(device, column) else ""
                          for column in columns)] for device in DEVICES])
        reason = excuse and excuse(cells)
        if reason:
            pytest.xfail(f"{reason}: see docs/performance.md")
        assert max(cells.values()) <= limit
    return show_and_check


@pytest.mark.parametrize("device", DEVICES)
def test_every_state(table, rounds, device):
    def median(*key):
        return statistics.median(times[key] for times in rounds[device])

    table(f"Nanoseconds on {device}, with one thread / with two", ["", *OPERATIONS],
          [[state.name, *(f"{median(state, 1, name):.0f} / {median(state, 2, name):.0f}"
                          for name in OPERATIONS)] for state in STATES])
    # The method has to tell an event from none.
    assert median(BARE, 1, "post_send") > median(STOCK, 1, "post_send") + 20


def test_recording_upstreams_events(judge):
    def stray_cells(cells):
        """Some runs have none, so this cannot insist on a miss."""
        over = [ratio for ratio in cells.values() if ratio > 1.05]
        assert max(cells.values()) <= 1.15, "the known miss has got worse"
        assert statistics.median(cells.values()) <= 1.05, "the typical cell has got worse"
        return over and f"{len(over)} of {len(cells)} cells missed, by up to {max(over):.2f}"

    judge("Recording one of upstream's events, over upstream's LTTng build", 1.05, WITH_EVENT,
          lambda times, name: times[RECORDING_SITES, 1, name] / times[UPSTREAM_RECORDING, 1, name],
          applies=has_site, excuse=stray_cells)


def test_bare_tracepoints_have_the_same_fields(host, host_lttng, build):
    with host_lttng.record("bare:*,rdma_core_verbs:*") as session:
        host.run(["bench-verbs-bare", "mlx5_0", "once"],
                 env={"LD_PRELOAD": build.lib / "libfake-rdma.so"})
    types = {event: [field[:2] for field in fields]
             for event, fields in layouts(session.path).items()}
    for event in ("post_send", "post_recv", "completion"):
        assert types[f"bare:{event}"] == types[f"rdma_core_verbs:{event}"]


def test_recording_verbs(judge):
    judge("What recording `rdma_core_verbs` adds, over what a bare tracepoint adds", 1.2,
          WITH_EVENT,
          lambda times, name: added(times, RECORDING_VERBS, name) / added(times, BARE, name))


def test_the_ring(judge):
    def closest_cell(cells):
        """It falls on either side of the target, so this cannot insist on a miss."""
        closest = ("mlx5_0", ("wr_calls", "start_poll"))
        assert all(ratio <= (0.135 if cell == closest else 1 / 8)
                   for cell, ratio in cells.items()), "the known miss has got worse"
        return cells[closest] > 1 / 8 and f"ibv_wr_* on mlx5 missed, with {cells[closest]:.3f}"

    judge("What `record` adds to a work request, over what its LTTng back end adds", 1 / 8,
          REQUESTS, lambda times, names: (added(times, RECORD_RING, *names) /
                                          added(times, RECORD_LTTNG, *names)),
          digits=3, excuse=closest_cell)


def test_counters(judge, rounds):
    def share(times, names):
        return added(times, COUNTERS, *names) / sum(times[STOCK, 1, name] for name in names)

    def look_ups(cells):
        assert max(cells.values()) > 10, "the target is met: remove this excuse"
        worse = {cell: found for cell, found in medians(rounds, REQUESTS, share).items()
                 if found > COUNTERS_SHARE[cell[1][0]]}
        assert not worse, "the known miss has got worse"
        return f"the look-ups take up to {max(cells.values()):.0f} ns"

    judge("ns that counters add to a work request", 10, REQUESTS,
          lambda times, names: added(times, COUNTERS, *names), excuse=look_ups)


def test_counters_with_two_threads(judge):
    def slowdown(times, state, names):
        one, two = (sum(times[state, threads, name] for name in names) for threads in (1, 2))
        return two / one

    judge("Slowdown from a second thread with counters, over that without", 1.1, REQUESTS,
          lambda times, names: slowdown(times, COUNTERS, names) / slowdown(times, STOCK, names))


def test_first_open(table, subjects):
    shown = [STOCK, ABSENT, NO_DAEMON, COUNTERS, IDLE, RECORD_RING]
    runs = [{state: subjects[state].run("efa_0", "open") for state in shown}
            for _ in range(OPEN_ROUNDS)]

    def more(state, key):
        return statistics.median(run[state][key] - run[STOCK][key] for run in runs)

    table("Added to the first `ibv_open_device`", ["", "µs", "threads", "descriptors"],
          [[state.name, f"{more(state, 'open_ns') / 1000:.0f}", more(state, "threads"),
            more(state, "descriptors")] for state in shown[1:]])
    assert more(ABSENT, "open_ns") < 100_000
