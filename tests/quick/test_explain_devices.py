# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""`rdma-trace explain` on the memory-backed devices, for refusals that Soft-RoCE never gives."""
import re

import pytest

from lib.readers import explain, findings, rdma_trace
from lib.record import Record, fake_line

CASES = {
    "mlx5_0 pinned_cq": "memlock-limit: .*new completion queue is pinned too.* of 65536 bytes",
    "hns_0 pinned_qp": "memlock-limit: .*new QP is pinned too",
    # Its queues are the kernel's memory.
    "efa_0 pinned_cq": "unexplained: ibv_create_cq failed with ENOMEM",
    "mlx5_0 inline_qp": "limit-exceeded: max_inline_data is 2000",
    "efa_0 deep_receive_queue": "unexplained: ibv_create_qp failed with ENOMEM",
    "hns_0 deep_receive_queue": "limit-exceeded: .*max_recv_wr is 32768, and hns_0 allows 16384",
    "mlx5_0 closed_dmabuf": "bad-memory: .*descriptor 99 is not open",
    "efa_0 empty_region": "bad-memory: .*a region cannot be empty",
    "mlx5_0 rkey_as_lkey": "stale-key: .*that is a region's rkey",
    "mlx5_0 lkey_as_rkey": "stale-key: .*that is a region's lkey",
    "efa_0 shared_queue": "not-supported: .*ibv_create_srq failed .* driver of efa_0 lacks",
    "hns_0 unresolved": "gid-unreachable: .*no route or no neighbour",
}


def recorded(host, words):
    # Root is exempt from the locked-memory limit.
    return Record(host, ["setpriv", "--bounding-set=-ipc_lock", "fake-refusals",
                         *words.split()]).wait().folder


@pytest.mark.parametrize("words", CASES)
def test_the_cause_is_named(host, words):
    found = findings(recorded(host, words))
    assert len(found) == 1 and re.match(CASES[words], found[0]), found


def test_a_send_queue_within_max_qp_wr_may_be_too_deep(host):
    [finding] = explain(recorded(host, "mlx5_0 deep_send_queue"))["findings"]
    assert finding["fix"].startswith("Halve max_send_wr, now 16384")


def sent(host, endpoint, *sends):
    """Each send is the arguments of `request` and those of `execute`."""
    commands = [command for request, outcome in sends for command in
                (f"request {request}", "wr_complete", f"execute {outcome}", "poll_cq")]
    line = fake_line(*commands).replace("mlx5_0", endpoint)
    return Record(host, line).wait().folder


def test_a_routine_rnr_on_srd_hides_no_later_error(host):
    found = explain(sent(host, "efa_0 direct", ("wr_id=1 sge=64", "status=13"),
                         ("wr_id=2 sge=64", ""), ("wr_id=3 sge=70000", "status=4")))
    [finding], [note] = found["findings"], found["notes"]
    assert finding["cause"] == "local-range" and "wr_id 3" in finding["summary"]
    assert "went on sending" in note


@pytest.mark.parametrize("vendor_err, expected", {
    8: "unexplained: .*the peer reset the connection",
    9: "peer-qp-missing: .*to QP 17185 at .*no working QP of that number",
    13: "unexplained: .*answered earlier, but no longer does",
    15: "gid-unreachable: .*has never answered"}.items())
def test_efa_says_what_became_of_the_peer(host, vendor_err, expected):
    # The request overruns its region, which is not why the peer failed to take it.
    [found] = findings(sent(host, "efa_0 direct",
                            ("sge=70000", f"status=21 vendor_err={vendor_err}")))
    assert re.match(expected, found), found


@pytest.mark.parametrize("endpoint, size, limits", [
    ("efa_0", 8000, []), ("efa_0", 9000, ["8928"]), ("mlx5_0 datagram", 8000, ["4096"])])
def test_a_datagram_has_its_providers_limit(host, endpoint, size, limits):
    found = findings(sent(host, endpoint, (f"sge={size}", "")))
    assert [re.sub(r"mtu-mismatch: .* only (\d+).*", r"\1", line) for line in found] == limits


def test_a_probe_for_dma_bufs_is_not_even_a_note(host):
    found = explain(recorded(host, "mlx5_0 dmabuf_probe"))
    assert found["findings"] == found["notes"] == found["advice"] == []


def test_a_second_try_that_succeeds_is_a_note(host):
    found = explain(recorded(host, "hns_0 resolved_later"))
    [note] = found["notes"]
    assert found["findings"] == [] and "a later try took it to RTR" in note


@pytest.mark.parametrize("waits, causes", [(1, ["send-queue-full"]), (8, [])])
def test_a_full_queue_is_no_fault_in_a_program_that_often_waits_for_room(host, waits, causes):
    fill = ["request wr_id=1 opcode=0 flags=2 sge=64", "post_send"] * 70
    line = fake_line(*[*fill, "execute", "poll_cq"] * waits, *fill)
    found = explain(Record(host, line).wait().folder)
    assert [finding["cause"] for finding in found["findings"]] == causes
    assert any("took more once there was room" in note for note in found["notes"])


def test_a_command_that_wants_no_device_is_not_told_that_there_is_none(host):
    assert rdma_trace("explain", Record(host, ["true"]).wait().folder).returncode == 2
