# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Two hosts whose clocks are hours apart, and whose QPs have the same numbers."""
from concurrent.futures import ThreadPoolExecutor

import pytest

from lib.lttng import Daemon
from lib.readers import findings, record_each, report, split

CASES = {
    "count=3": [],
    "remote_offset=3968 length=256": ["remote-range"],
    "warm_up=1 server.deregister=1": ["stale-key"],
    "warm_up=1 server.leave=destroy": ["peer-qp-missing"],
    "both.mtu=5 length=4096 wait_ms=1500": ["mtu-mismatch"],
    "psn_skew=9": ["psn-mismatch"],
    "op=send length=100 server.receive_length=64": ["receive-too-small"],
}


@pytest.fixture(scope="module")
def traces(guest_pair):
    server, client = guest_pair
    words = " , ".join(CASES)
    server.run("date --set '3 hours ago'")
    with Daemon(server) as there, Daemon(client) as here, ThreadPoolExecutor() as pool:
        runs = pool.map(record_each, [there, here],
                        [[f"faulty listen {words}"], [f"faulty {server.address} {words}"]])
        served, asked = (split(*run) for [run] in runs)
    return {case: [*served[number], *asked[number]] for number, case in enumerate(CASES)}


@pytest.mark.parametrize("words", CASES)
def test_the_cause_is_named(traces, words):
    found = findings(*traces[words])
    assert [finding.partition(":")[0] for finding in found] == CASES[words], found


def test_the_ends_are_joined(traces):
    qps = report(*traces["count=3"])["queue_pairs"]
    assert {qp["host"]: qp["peer"]["host"] for qp in qps} == {"guest1": "guest2",
                                                              "guest2": "guest1"}
    assert qps[0]["qp_num"] == qps[1]["qp_num"]
