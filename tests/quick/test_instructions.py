# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What tracing costs while nothing records, on the memory-backed providers."""
import platform

import pytest

from bench import counts
from bench.states import ABSENT, IDLE, State, Subject
from lib.fake import DEVICES
from lib.util import SYSTEM_PATH, run

# What misses its target with a later gcc, which arranges registers differently: the state, the
# device, the operation and the added instructions. Any other figure fails, a better one too.
MISSED = {
    "16": [(ABSENT, "efa_0", "post_send", 4), (ABSENT, "efa_0", "start_poll", 4),
           (ABSENT, "hns_0", "wr_calls", 7), (ABSENT, "hns_0", "poll_cq_empty", 4),
           (ABSENT, "hns_0", "start_poll_empty", 4)],
}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="counts by x86-64's trap flag")
def test_instruction_targets(host, build):
    compiler = run("cc", "-dumpversion", env={"PATH": SYSTEM_PATH}).stdout.strip()
    known = {f"{state.name}, {device}, {operation}: +{count}"
             for state, device, operation, count in MISSED.get(compiler, [])}
    missed = counts.check(host, build, DEVICES)
    assert {miss.partition(", above")[0] for miss in missed} == known, "\n".join(missed)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="counts by x86-64's trap flag")
def test_a_session_for_other_events_leaves_the_data_path_idle(host, host_lttng, build):
    """In `auto` a wrapper also tests whether a tool wants it, which is two instructions."""
    with host_lttng.record("rdma_core_verbs:alloc_pd"):
        asked, auto = (Subject(host, build, state).run("mlx5_0", "count", 1)
                       for state in (IDLE, State("auto", subpackage=True, daemon=True)))
    more = {name: auto[name] - asked[name] for name in counts.OPERATIONS}
    assert max(more.values()) <= 3, more
