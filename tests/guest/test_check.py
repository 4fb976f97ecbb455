# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""`record --check` on Soft-RoCE, which pins pages as an adapter does."""
import re

import pytest

from lib.readers import explain, redacted
from lib.record import Record
from lib.util import TOP

SOURCE = (TOP / "tests/programs/buffers.c").read_text().splitlines()
# The summary, and the comment on the line that posted.
REUSED = {
    "send_changed": (r"send, wr_id 5, still needed its 256 bytes .* received other bytes",
                     "send_changed"),
    "write_changed": (r"write, wr_id 102, still needed .* unfinished \d+.* ms after",
                      "write_changed"),
    "receives_shared": (r"receive, wr_id 1, was pending when wr_id 2 .* at expect", "receives"),
    "receives_overlap": (r"receive, wr_id 1, was pending when wr_id 2", "receives"),
    "reads_shared": (r"read, wr_id 1, was pending when wr_id 2", "reads_shared"),
}
# The call that took the pages, and the function that made it.
STALE = {
    "unmapped": ("munmap", "replace"), "mapped_over": ("mmap", "map_at"),
    "discarded": ("madvise", "discard"), "moved": ("mremap", "moved"),
    "freed": ("free", "reallocate"), "heap_trimmed": ("free", "reallocate"),
    "detached": ("shmdt", "detached"), "receive_discarded": ("madvise", "receive_discarded"),
    "by_syscall": ("munmap", "by_syscall"), "by_instruction": ("a call that was not seen", ""),
    "peer_unmapped": ("munmap", "replace"),
}
HEALTHY = re.findall(r"CASE\((ok_\w+)\)", "".join(SOURCE))
CASES = [*REUSED, *STALE, *HEALTHY, "unseen_answer"]


class Run:
    def __init__(self, guest):
        record = Record(guest, " && ".join(f"buffers {case}" for case in CASES), "--check").wait()
        lines = [line.split() for line in record.job.stdout.splitlines()]
        self.pids = {case: int(pid) for case, pid, _ in lines}
        self.bytes = {case: outcome for case, _, outcome in lines}
        self.folder = record.folder
        self.found = explain(record.folder)

    def findings(self, case):
        return [each for each in self.found["findings"] if each["pid"] == self.pids[case]]


@pytest.fixture(scope="module")
def checked(booted_guest):
    return Run(booted_guest)


def was_posted_at(finding, comment):
    return any(SOURCE[frame["line"] - 1].endswith(f"/* {comment} */")
               for frame in finding["stack"] if frame["file"].endswith("buffers.c"))


@pytest.mark.parametrize("case", REUSED)
def test_a_reused_buffer_names_its_request_and_its_post(checked, case):
    [finding] = checked.findings(case)
    assert (checked.bytes[case], finding["cause"]) == ("wrong", "buffer-reused")
    assert re.search(REUSED[case][0], finding["summary"]), finding["summary"]
    assert was_posted_at(finding, REUSED[case][1]), finding["stack"]


@pytest.mark.parametrize("case", STALE)
def test_a_stale_mapping_names_its_region_and_what_took_its_pages(checked, case):
    [finding] = checked.findings(case)
    call, caller = STALE[case]
    assert (checked.bytes[case], finding["cause"]) == ("wrong", "stale-mapping")
    assert re.search(f"registered at enrol .* after {call} had taken .* away"
                     + (f", at {caller} " if caller else r"\."), finding["summary"]), finding
    assert case != "peer_unmapped" or was_posted_at(finding, case), finding["stack"]


@pytest.mark.parametrize("case", [*HEALTHY, "unseen_answer"])
def test_right_bytes_give_no_finding(checked, case):
    assert (checked.bytes[case], checked.findings(case)) == ("right", [])


def test_only_an_answer_that_was_not_seen_gives_a_note(checked):
    [note] = checked.found["notes"]
    assert "unseen_answer" in note and "right only if the peer had answered" in note
    assert len(checked.found["findings"]) == len(REUSED) + len(STALE)


def test_a_redacted_trace_has_the_same_causes(checked):
    assert [each["cause"] for each in explain(redacted(checked.folder))["findings"]] == [
        each["cause"] for each in checked.found["findings"]]
