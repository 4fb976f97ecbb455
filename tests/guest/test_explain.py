# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""`rdma-trace explain` on Soft-RoCE: each cause in several forms, and runs that have none."""
import re
import shutil

import pytest

from lib.lttng import Daemon
from lib.readers import (edit_metadata, explain, findings, rdma_trace, record_cases, redacted,
                         report)

ONE, TWO = "faulty threads", "faulty processes"
# A second space gives a case a run of its own.
ALONE = "faulty  processes"
POSTED_WINDOW = "server.window=64 server.window_type=2"
# rxe tries for ever with this, so that no error is polled.
HANG = "retry=7 rnr_retry=7 wait_ms=1000"

# Each run has exactly one finding, which matches the pattern.
FAULTS = {
    "peer-qp-missing": {
        f"{ONE} qpn_skew=100": "but the QP that is connected to it is QP",
        f"{TWO} both.qpn_skew=256 op=send": "its counterpart is QP .* of process",
        f"{ONE} server.qpn_skew=7": "but the QP that sends to it is QP",
        f"{ONE} server.state=init": "never got past INIT",
        f"{TWO} warm_up=2 server.leave=destroy": "was destroyed before the request was posted",
        f"{ONE} server.leave=error op=send": "was moved to ERR",
        f"{ALONE} warm_up=1 server.leave=crash": "seems to have exited or been killed",
        f"{ONE} {HANG} server.leave=destroy": "was destroyed before the request",
        f"{ONE} both.type=ud op=send qpn_skew=9": "sends datagrams to QP .* gets none",
        f"{ONE} both.type=ud op=send qkey_skew=1": "Q_Key 0x1112 .* only those with 0x1111",
    },
    "gid-unreachable": {
        f"{ONE} gid_skew=5": r"sends to ::ffff:192\.0\.2\.6, but its peer",
        f"{ONE} {HANG} both.gid_skew=5": r"is at ::ffff:192\.0\.2\.1",
        "misuse empty_gid_slot": "GID index 9, where the port of rxe0 has no GID",
        "misuse gid_of_other_family": "link-local IPv6 address fe80:.* cannot reach the IPv4",
        "cm_misuse no_route 10.1.2.3": r"has a route to 10\.1\.2\.3",
    },
    "missing-grh": {
        "misuse no_grh": r"QP \d+ was given a path without a GRH",
        "misuse handle_without_grh": "address handle was given a path without a GRH",
    },
    "bad-qp-transition": {
        "misuse skipped_state": "cannot go from RESET to RTR",
        "misuse missing_attribute": "from INIT to RTR without IBV_QP_MIN_RNR_TIMER",
        "misuse extra_attribute": "with IBV_QP_QKEY, which that step does not take",
        "misuse no_such_port": "rxe0 has no port 2",
        "misuse early_send": "still in RTR when a send was posted",
    },
    "mtu-mismatch": {
        f"{TWO} mtu=2 length=4096": "512 bytes, but its peer, .*, has 1024",
        f"{ONE} server.mtu=1 length=600 op=write_imm": "messages over 256 bytes arrive",
        f"{ONE} both.type=ud op=send length=2000": "datagram of 2000 bytes, .* only 1024",
    },
    "psn-mismatch": {
        f"{ONE} psn_skew=50": "numbers its packets from",
        f"{ONE} {HANG} psn_skew=1 op=read": "numbers its packets from",
        # It is acknowledged as a repeat, and never delivered.
        f"{ONE} psn_skew=-5 op=send wait_ms=1000": "does not carry them out",
    },
    "receiver-not-ready": {
        f"{TWO} op=send server.receives=0": "wr_id 1, went to .* never posted a receive",
        f"{ONE} op=write_imm count=3 server.receives=2": "wr_id 3, .* and posted 2 in all",
        f"{ONE} {HANG} op=send count=2 server.receives=1 server.srq=1": "shared receive queue",
        f"{ONE} both.type=ud op=send server.receives=0": "so each was dropped",
        f"{ONE} op=send count=3 server.receives=2 server.srq=1": "not refilled in time, and got 2",
        "overreach reset_without_receives": "whose reset threw away 2 posted receives",
    },
    "receive-too-small": {
        f"{TWO} op=send length=100 server.receive_length=64": "room for 64 bytes, .* sent it 100",
        f"{ONE} op=send length=3000 server.poll=0": "room for 2048 bytes, .* sent it 3000",
        f"{ONE} op=send server.receive_length=8 server.srq=1": "room for 8 bytes",
        f"{ONE} both.type=ud op=send server.receive_length=64": "needs 40 more",
    },
    "local-range": {
        f"{ONE} offset=4090": "write, wr_id 1, reaches 58 bytes past the end of .* lkey",
        f"{ONE} op=read offset=-8": "read, .* 8 bytes before the start",
        f"{ONE} op=send server.offset=4090": "receive, wr_id 1, reaches .* past the end",
    },
    "remote-range": {
        f"{TWO} remote_offset=3968 length=256 wr_id=9":
            r"write, wr_id 9, reaches 128 bytes past the end of the region with rkey 0x\w+, "
            r"which process \d+ registered with 4096 bytes",
        f"{ONE} op=atomic length=8 remote_offset=8192": "fetch-and-add, .* 4096 bytes past the end",
        f"{ONE} count=9 signal_every=4 id_step=0 extended=1 remote_offset=-1": "1 byte before",
        f"{ONE} op=atomic length=8 remote_offset=4 extended=1": "address 0x.* no multiple of 8",
        f"{ONE} op=atomic length=8 remote_offset=4": "wr_id 1 .* no multiple of 8",
    },
    "stale-key": {
        f"{TWO} warm_up=1 server.deregister=1": "rkey .* deregistered before the request",
        f"{ONE} deregister=1": "lkey .* deregistered before the request",
        f"{ONE} server.window=64 server.deregister=1": "the window with rkey .* freed",
        f"{ONE} {POSTED_WINDOW} server.invalidate=1": "the window with rkey .* invalidated",
        f"{ONE} rkey_skew=0x10000": "which no live region or window",
    },
    "access-flags": {
        f"{TWO} server.access=5": "needs IBV_ACCESS_REMOTE_WRITE on the region",
        f"{ONE} op=read server.access=1": "needs IBV_ACCESS_REMOTE_READ on the region",
        f"{ONE} op=read access=0": "needs IBV_ACCESS_LOCAL_WRITE",
        f"{ONE} op=atomic length=8 server.qp_access=6": "REMOTE_ATOMIC, which the qp_access_flags",
        f"{ONE} op=read server.window=64": "needs IBV_ACCESS_REMOTE_READ on the window",
        f"{ONE} op=read {POSTED_WINDOW} server.extended=1": "REMOTE_READ on the window",
        "misuse remote_write_alone": "without IBV_ACCESS_LOCAL_WRITE",
    },
    "wrong-pd": {
        f"{ONE} other_pd=1": "lkey .* in another protection domain",
        f"{TWO} op=read server.other_pd=1": "rkey .* in another protection domain",
    },
    "memlock-limit": {
        "misuse one_large_region": "1048576 bytes.* limit of 262144 bytes",
        "misuse many_small_regions": r"32768 bytes, with \d+ bytes pinned already",
        "overreach regions_for_peers": "limit of 1572864 bytes",
    },
    "limit-exceeded": {
        "misuse huge_queue": r"is 1073741824, and rxe0 allows 32767 \(max_cqe\)",
        "overreach grown_cq": "is 32768, and rxe0 allows 32767",
        "overreach deep_qp": r"max_recv_wr is \d+, and rxe0 allows \d+ \(max_qp_wr\)",
        "overreach wide_qp": "max_send_sge is 33, and rxe0 allows 32",
        "overreach inline_qp": "max_inline_data is 912, and rxe0 allows no more than 512",
        "overreach deep_srq": r"max_wr is \d+, and rxe0 allows \d+ \(max_srq_wr\)",
        "overreach wide_srq": "max_sge is 28, and rxe0 allows 27",
        "overreach no_such_vector": "comp_vector is 1, and rxe0 allows 0",
        "overreach many_reads": "max_rd_atomic is 200, and rxe0 allows 128",
        "overreach long_timeout": "is 40, and the protocol allows 31",
        "overreach wide_send": r"has 9 scatter entries, and QP \d+ allows 8",
        "overreach wide_receive": r"has 9 scatter entries, and QP \d+ allows 8",
        "overreach long_inline": r"has 900 bytes inline, and QP \d+ allows 128",
        "overreach many_receives": "this was number 32, and it was made for 16",
        "overreach many_channels": "needs a file descriptor",
        "cm_misuse long_request 192.0.2.1": "200 bytes of private data, .* allows 56",
        "cm_misuse long_reply 192.0.2.1": "200 bytes of private data, .* allows 196",
        "cm_misuse long_refusal 192.0.2.1": "200 bytes of private data, .* allows 148",
        "cm_misuse  deep_request 192.0.2.1": "initiator_depth is 200, and rxe0 allows 128",
        f"{ONE} op=read server.rd_atomic=0": r"a read or atomic in flight, .* allows 0",
    },
    "bad-memory": {
        "mixups shifted_iova": "iova 0x.* is at another offset within its page",
        "overreach hole": r"12288 bytes at 0x\w+ cannot be registered: nothing is mapped at",
        "overreach no_access": "allows no access, like a guard page or a GPU's memory",
        "overreach read_only": "is read-only, and the access flags ask to write",
        "overreach short_file": "is of a file, which is too short",
        "overreach negative_length": "passes the end of the address space",
        "overreach on_demand": "rxe0 refuses on-demand paging",
        "overreach dmabuf": "the driver of rxe0 takes no dma-buf",
    },
    "resource-leak": {
        "overreach same_region_again": "locked-memory limit .* registered again later",
        "overreach region_per_message": "not used again once it had registered the next",
        "overreach channel_per_message": r"open files with \d+ completion channels",
    },
    "cq-not-drained": {
        "overreach armed_late": "armed only after that completion came",
        "overreach armed_once": "not armed again after its last event",
        "overreach solicited_only": "armed for solicited completions only",
    },
    "send-queue-full": {
        "misuse long_chain": "no completion had been polled for the last 31",
        "misuse unsignalled_chain": "none of the 31 in it was signalled",
    },
    "cq-overrun": {
        f"{ONE} cqe=3 count=20 poll_after_ms=300 wait_ms=100 async=1": "room for 3 overflowed",
        f"{ONE} cqe=7 count=9 id_step=0 poll_after_ms=300 wait_ms=100": "9 .* due, and only 7",
        f"{ONE} op=send count=12 server.cqe=3 wait_ms=1000": "room for 3 must have overflowed",
    },
    "unacked-events": {
        "misuse unacked_cq_event": "1 completion event got from it was not acknowledged",
        "cm_misuse unacked_event 192.0.2.1": "RDMA_CM_EVENT_ADDR_RESOLVED was never acknowledged",
    },
    "resource-busy": {
        "misuse busy_pd": r"protection domain .* in use by the memory region with lkey .*, QP \d+",
        "misuse busy_cq": r"completion queue .* in use by QP \d+, QP \d+ and QP \d+",
        "misuse busy_channel": "completion channel .* in use by a completion queue",
    },
    "cm-rejected": {
        "cm_misuse no_listener 192.0.2.1": "nothing listens .* IB_CM_REJ_INVALID_SERVICE_ID",
        "cm_misuse rejected 192.0.2.1": r"by process \d+, which called rdma_reject \(reason 28",
    },
    "address-in-use": {
        "cm_misuse same_source 192.0.2.1": r"The port of 192\.0\.2\.1:\d+ is taken",
        "cm_misuse second_listener 192.0.2.1": r"The port of 0\.0\.0\.0:\d+ is taken",
    },
    "unexplained": {
        "misuse unknown_flag": "ibv_reg_mr.* failed with EINVAL .* no more work",
    },
}
# Runs with two faults, root cause first.
CHAINS = {
    "misuse unacked_async_event": ["cq-overrun", "unacked-events"],
    f"{ONE} retry=7 depth=4 count=20 qpn_skew=100 poll_after_ms=1000":
        ["peer-qp-missing", "send-queue-full"],
}
HEALTHY = [
    f"{TWO} count=10 signal_every=4",
    f"{ONE} op=send count=3 both.flush=1",
    f"{ONE} op=send count=3 poll=0 server.srq=1",
    f"{ONE} op=send count=3 rnr_retry=7 server.receives=0 wait_ms=0 flush=1",
    f"{ONE} depth=2 count=30 try_again=1",
    f"{ONE} server.mtu=1 length=256",
    f"{ONE} both.type=uc op=send psn_skew=3",
    f"{ONE} {POSTED_WINDOW}",
    "misuse probe",
    "misuse reconnect",
    "misuse pd_left_to_exit",
    "overreach inline_probe",
    "overreach modify_again",
    "overreach drain_and_post",
    "overreach drain_and_go_on",
    "overreach idle_sleep",
    "overreach lazy_reaping",
    "cm_misuse late_listener 192.0.2.1",
]
CASES = [(cause, line, pattern) for cause, forms in FAULTS.items()
         for line, pattern in forms.items()]
PAIRS = [(cause, line) for cause, line, _ in CASES if line.startswith(TWO)]


@pytest.fixture(scope="module")
def traces(booted_guest):
    with Daemon(booted_guest) as daemon:
        cases = {line: re.match(r"(faulty +\w+|\w+ *) (.*)", line).groups()
                 for line in [*(line for _, line, _ in CASES), *CHAINS, *HEALTHY]}
        recorded = record_cases(daemon, list(cases.values()))
    return {line: recorded[case] for line, case in cases.items()}


def causes(*folders):
    return [finding.partition(":")[0] for finding in findings(*folders)]


@pytest.mark.parametrize("cause, line, pattern", CASES, ids=[line for _, line, _ in CASES])
def test_the_cause_is_named(traces, cause, line, pattern):
    found = findings(*traces[line])
    assert len(found) == 1 and re.match(f"{cause}: .*{pattern}", found[0]), found


def test_a_redacted_copy_has_the_same_causes(traces):
    assert {line: causes(redacted(*folders)) for line, folders in traces.items()} == \
        {line: causes(*folders) for line, folders in traces.items()}


@pytest.mark.parametrize("line", CHAINS)
def test_the_root_cause_comes_first(traces, line):
    assert causes(*traces[line]) == CHAINS[line]


@pytest.mark.parametrize("line", HEALTHY)
def test_a_healthy_run_has_no_findings(traces, line):
    assert findings(*traces[line]) == []


@pytest.mark.parametrize("hours", [-5, 5])
@pytest.mark.parametrize("cause, line", PAIRS, ids=[line for _, line in PAIRS])
def test_the_servers_clock_may_be_anything(traces, tmp_path, cause, line, hours):
    client, server = traces[line]
    moved = shutil.copytree(server, tmp_path / "server")
    edit_metadata(moved, r'hostname = ".*"', 'hostname = "far"')
    edit_metadata(moved, r"offset_s = (\d+);",
                  lambda found: f"offset_s = {int(found[1]) + hours * 3600};")
    assert causes(client, moved) == [cause]


@pytest.mark.parametrize("line", [line for cause, line in PAIRS if "receives=0" not in line])
def test_without_the_peer_it_claims_no_cause(traces, line):
    [finding] = explain(traces[line][0])["findings"]
    if "qpn_skew" in line:
        assert "though an untraced process might" in finding["summary"]
    else:
        assert finding["cause"] == "unexplained" and "was not traced" in finding["summary"]
        assert "Record the peer too" in finding["fix"]


def test_an_unseen_binding_is_no_stale_key(traces, tmp_path):
    [whole] = traces[f"{ONE} op=read {POSTED_WINDOW} server.extended=1"]
    partial = shutil.copytree(whole, tmp_path / "partial")
    edit_metadata(partial, "rdma_core_verbs:post_bind_mw", "another_program:some_event")
    assert causes(partial) == ["unexplained"]


def test_the_evidence_is_the_post_the_region_and_the_completion(traces):
    [finding] = explain(*traces[next(iter(FAULTS["remote-range"]))])["findings"]
    region, post, completion = finding["evidence"]
    assert region["event"] == "rdma_core_verbs:reg_mr" and region["pid"] != post["pid"]
    assert post["fields"]["rkey"] == region["fields"]["rkey"]
    assert completion["fields"]["status"] == "IBV_WC_REM_ACCESS_ERR"
    assert "remote access error" in finding["symptom"]


def test_the_report_joins_the_ends_and_counts_unsignalled_requests(traces):
    found = report(*traces[HEALTHY[0]])
    client, server = sorted(found["queue_pairs"], key=lambda qp: qp["pid"])
    for end, other in (client, server), (server, client):
        assert (end["peer"]["qp_num"], end["peer"]["pid"]) == (other["qp_num"], other["pid"])
    send = client["send"]
    assert send["operations"] == {"IBV_WR_RDMA_WRITE": 10} and send["bytes"] == 640
    assert (send["unsignalled"], send["completions"], send["peak_depth"]) == (7, 3, 10)
    assert send["latency"]["count"] == 3
    assert server["recv"]["posted"] == 16 and server["recv"]["latency"] is None
    assert [process["never_freed"] for process in found["processes"]] == [[], []]


def test_the_peak_depth_never_passes_the_size(traces):
    folders = traces["overreach many_receives"]
    recv = max((qp["recv"] for qp in report(*folders)["queue_pairs"]), key=lambda q: q["posted"])
    assert (recv["size"], recv["peak_depth"], recv["peak_outstanding"]) == (16, 16, 31)
    assert "peak depth 16 of 16 (up to 31 posted" in rdma_trace("report", *folders).stdout
