# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Mistakes that give no error, or a misleading one, and the same programs without them."""
import re

import pytest

from lib.dump import Dump
from lib.readers import explain, rdma_trace

CASES = {
    "async_edge": "unread-events: .*rxe0 lay unread .* read was IBV_EVENT_SRQ_LIMIT_REACHED",
    "cq_edge": "cq-not-drained: .*slept in epoll .* an event lies unread in its channel",
    "destroyed_sends": r"destroyed-work: 3 signalled sends went .* destroyed QP \d+",
    "peer_leaves": r"process-died: .* ended at .*, and process \d+ then waited .* for a message",
    "ignored_status": "receive-too-small: .* went on after the failed completion, and exited with",
    "many_mappings": r"limit-exceeded: .* has (\d+) mappings, and vm.max_map_count allows \1",
    "small_address_space": r"limit-exceeded: .* only 0 bytes left of its address space",
    "small_reads": r"small-requests: .* 131072 bytes in 2048 reads of 64 bytes .* 1 request would",
}


def verdicts(folder):
    found = explain(folder)
    return [f"{one['cause']}: {one['summary']}" for one in found["findings"] + found["advice"]]


@pytest.mark.parametrize("case", CASES)
def test_the_cause_is_named_and_the_fix_ends_it(guest, case):
    folder = guest.mkdtemp("stalls")
    guest.run(f"rdma-trace record -o bad -- stalls {case};"
              f"rdma-trace record -o good -- stalls {case} fixed", cwd=folder)
    [found] = verdicts(folder / "bad")
    assert re.match(CASES[case], found), found
    assert verdicts(folder / "good") == []
    if case == "small_address_space":
        assert explain(folder / "bad")["findings"][0]["count"] == 3
        assert "It happened 3 times." in rdma_trace("explain", folder / "bad").stdout


@pytest.mark.parametrize("words, causes", [
    ("async_edge", ["unread-events"]), ("full_cq", ["cq-overrun"]), ("full_cq fixed", [])])
def test_a_dump_sees_unread_events_and_leaves_them(guest, words, causes):
    program = guest.start(["stalls", *words.split()], env={"NO_WATCHDOG": "1"})
    program.wait_for("waiting")
    for _ in range(2 if causes else 1):
        found = verdicts(Dump(guest, program.pid).folder)
        assert [text.partition(":")[0] for text in found] == causes, found
    assert program.running
