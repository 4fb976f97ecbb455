# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What tracing costs while nothing records, on the memory-backed providers."""
import platform

import pytest

from bench import counts
from bench.states import ABSENT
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
