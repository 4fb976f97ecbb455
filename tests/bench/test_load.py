# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""`rdma-trace record`, with its defaults, keeps up with a million events a second."""
import json

from bench.states import count_events
from lib.record import Record

# A little over the target. Each is a post_send, a completion and mlx5's own post_send.
REQUESTS_PER_SECOND = 340_000
EVENTS_PER_REQUEST = 3
SECONDS = 10


def test_nothing_is_lost(table, host, build):
    requests = REQUESTS_PER_SECOND * SECONDS
    record = Record(host, ["env", f"LD_PRELOAD={build.lib}/libfake-rdma.so", "bench-verbs",
                           "mlx5_0", "load", REQUESTS_PER_SECOND, requests]).wait()
    fired = requests * EVENTS_PER_REQUEST
    rate = fired / json.loads(record.job.stdout)["load_ns"] * 1e9
    found, lost = count_events(host, record.folder), record.summary[1]
    size = sum(path.stat().st_size for path in record.folder.rglob("*"))
    table(f"`rdma-trace record` for {SECONDS} s",
          ["Events a second", "Fired by requests", "In the trace", "Lost", "Bytes each"],
          [[f"{rate:,.0f}", f"{fired:,}", f"{found:,}", lost, size // found]])
    assert rate >= 1e6, "the machine was too slow to make the load"
    # The objects have a few events too.
    assert lost == 0 and fired < found < fired + 100
