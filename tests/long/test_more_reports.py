# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""More mistakes from public bug reports on GitHub, each rebuilt as a client and a server.

The causes are model-labelled.
"""
import re
from typing import NamedTuple

import pytest

from lib.readers import diagnoses, explain
from lib.record import Record


class Case(NamedTuple):
    # With the word "fixed" after it, it runs without its mistake.
    command: str
    report: str
    cause: str
    # To be recorded with `record --check`.
    wrong_data: bool
    symptom: str

    @property
    def name(self) -> str:
        return self.command.split()[-1]


HANG, WRONG_DATA = "Alarm clock", "wrong data"
LIMITED = "setpriv --bounding-set=-ipc_lock prlimit --memlock=8388608"
CASES = [
    Case("report-hangs missed_wakeup", "apache/brpc#3415",
         "a receive completed just before the server armed its CQ, and it slept without polling "
         "that CQ again", False, HANG),
    Case("report-hangs partial_drain", "linux-rdma/perftest#137",
         "the server polls once for each event, and sleeps with completions left in the CQ",
         False, HANG),
    Case("report-hangs deferred_reposts", "ofiwg/libfabric#6738",
         "the server never posts its used receives again, so the client's send retries forever",
         False, HANG),
    Case("report-hangs reset_in_flight", "kvcache-ai/Mooncake#2588",
         "the client reset a QP with writes outstanding, and waits for completions that the reset "
         "dropped", False, HANG),
    Case("report-cm one_sided_disconnect", "open-mpi/ompi#1770",
         "the server does not answer DISCONNECTED with rdma_disconnect, so the client waits for "
         "its own event", False, HANG),
    Case("report-errors retry_from_head", "PaddlePaddle/FastDeploy#8091",
         "a chain overflows the send queue, and each retry posts it from its head, not from "
         "bad_wr", False, "ibv_post_send: Cannot allocate memory"),
    Case("report-errors no_inline_room", "ROCm/mori#424",
         "an inline send on a QP that was created with max_inline_data 0",
         False, "ibv_post_send: Invalid argument"),
    Case("report-errors cached_rkey", "kvcache-ai/Mooncake#3737",
         "the server registered its memory anew, and the client goes on using the old rkey",
         False, "remote access error"),
    Case("report-errors truncated_address", "w180112/RDMA-example#3",
         "the remote address was cut to 32 bits, so it lies outside the server's region",
         False, "remote access error"),
    Case("report-errors stale_handshake", "kvcache-ai/Mooncake#3584",
         "the client replaced its QP during the handshake, and the server is connected to the "
         "destroyed one", False, "transport retry counter exceeded"),
    Case("report-errors peer_read_depth", "linux-rdma/perftest#114",
         "max_rd_atomic is the peer's limit, which is above this device's",
         False, "ibv_modify_qp: Invalid argument"),
    Case("report-errors daemonized", "vitalif/vitastor#107",
         "the client forked to become a daemon after opening the device, and the child uses the "
         "parent's objects", False, "ibv_post_send: Permission denied"),
    Case("report-cm no_rnr_retry", "spdk/spdk#2429",
         "the server accepts with rnr_retry_count 0, and the first send comes before its receives",
         False, "RNR retry counter exceeded"),
    Case("report-cm dropped_privileges", "chaos/diod#107",
         "the server called setuid after opening its CM channel, so the kernel refuses the "
         "channel", False, "rdma_get_cm_event: Permission denied"),
    Case("report-cm short_backlog", "openvstorage/volumedriver#184",
         "more clients connect at once than the listener's backlog of 4 holds",
         False, "connection timed out"),
    Case(f"{LIMITED} report-cm leaked_regions", "ofiwg/libfabric#7837",
         "each failed try to connect leaks a region, until no more memory can be locked",
         False, "ibv_reg_mr: Cannot allocate memory"),
    Case("report-cm long_rnr_timer", "ydb-platform/nbs#5790",
         "more sends are in flight than receives, and each RNR wait is 655 ms because "
         "min_rnr_timer is 0", False, "slow"),
    Case("report-data discarded_pages", "open-mpi/ompi#3685",
         "madvise(MADV_DONTNEED) discarded a cached region's pages, so a send reads the old ones",
         True, WRONG_DATA),
    Case("report-data freed_before_read", "ydb-platform/nbs#6290",
         "the client gave up on a request and reused its buffer before the server's RDMA read",
         True, WRONG_DATA),
    Case("report-data first_descriptor", "chimera-nas/chimera#950",
         "the server writes every chunk to the first remote buffer, so they overwrite each other",
         True, WRONG_DATA),
]
# What `explain` must say: a pattern for each finding, or else for each advice.
DIAGNOSES = {
    "missed_wakeup": ["cq-not-drained: .* armed only after that completion came"],
    "partial_drain": ["cq-not-drained: .* not polled to its end.* poll until the CQ is empty"],
    "deferred_reposts": ["receiver-not-ready: .* posted 16 in all.* post one again for each"],
    "reset_in_flight": ["destroyed-work: .* 4 signalled sends .* when the process reset QP"],
    "one_sided_disconnect": ["cm-unanswered: .* was not answered with rdma_disconnect"],
    "retry_from_head": ["send-queue-full: .* from its head, wr_id 0, and not from bad_wr, 6 times"],
    "no_inline_room": [r"limit-exceeded: .* 48 bytes inline, .* \(max_inline_data\)"],
    "cached_rkey": ["stale-key: .* deregistered before the request was posted.* the new key"] * 3,
    "truncated_address": ["remote-range: .* only the low 32 bits of an address in the region"],
    "stale_handshake": ["peer-qp-missing: .* has destroyed and replaced by QP"],
    "peer_read_depth": ["limit-exceeded: .* max_rd_atomic is 255, and rxe0 allows 128"],
    "daemonized": ["credentials-changed: .* the device was opened before a fork, and the child"],
    "no_rnr_retry": ["receiver-not-ready: .* rnr_retry is 0"],
    "dropped_privileges": ["credentials-changed: .* changed its user.* the CM channel was opened"],
    "short_backlog": ["cm-unanswered: .* never got 8 connection requests: its backlog of 4"],
    "leaked_regions": ["resource-leak: .* of which 7 each outlived a QP",
                       "cm-rejected: .* nothing listens on that port"],
    "long_rnr_timer": ["retries: .* no receive posted. At 655 ms each.* min_rnr_timer"],
    "discarded_pages": ["stale-mapping: .* after madvise had taken 65536 bytes"],
    # These two are missed. A correct program may also change memory that its peer then reads,
    # or write one value after another to the same place.
    "freed_before_read": [],
    "first_descriptor": [],
}
# Its first send does wait for a receive, for 655 ms.
ADVICE_WHEN_FIXED = {"no_rnr_retry": ["retries"]}


def recorded(guest, case, *words):
    """The command's result, and what `explain` makes of its trace."""
    record = Record(guest, [*case.command.split(), *words], *["--check"] * case.wrong_data)
    return record.job.wait(check=False), explain(record.folder)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_mistake_is_named(guest, case):
    result, found = recorded(guest, case)
    assert case.symptom in result.stderr
    said = [f"{entry['cause']}: {entry['summary']} {entry['fix']}" for entry in diagnoses(found)]
    patterns = DIAGNOSES[case.name]
    assert len(said) == len(patterns) and all(map(re.match, patterns, said)), said


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_without_the_mistake_nothing_is_found(guest, case):
    result, found = recorded(guest, case, "fixed")
    assert result.returncode == 0 and case.symptom not in result.stderr, result.stderr
    assert not found["findings"]
    assert [entry["cause"] for entry in found["advice"]] in ([], ADVICE_WHEN_FIXED.get(case.name))
