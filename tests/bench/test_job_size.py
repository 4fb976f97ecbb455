# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The readers on the ring's traces: speed, and growth with a job's ranks and events."""
from lib.readers import report
from test_readers_speed import ROUNDS, cost

READERS = ("report", "explain")
MOST_MEGABYTES = {410: 150, 512: 150, 4096: 1000}


def record(host, ranks, events):
    folder = host.mkdtemp("load") / "job"
    host.run(f"seq 0 {ranks - 1} | xargs -P4 -I% env PMI_RANK=% PMI_SIZE=4096 rdma-trace record "
             f"--max-size 0 -o {folder} -- env LD_PRELOAD=libfake-rdma.so "
             f"bench-verbs mlx5_0 load 2000000 {events // 3 + 1} 1", timeout=1800)
    return folder


def best(*command):
    return min(cost(*command) for _ in range(ROUNDS))


def test_many_ranks(build, host, table):
    folder = record(host, 4096, 2000)
    costs = {(reader, ranks): best(build.bin / "rdma-trace", reader,
                                   *(folder / f"rank-{rank}" for rank in range(ranks)))
             for reader in READERS for ranks in MOST_MEGABYTES}
    table("Reading a job", ["Reader", "Ranks", "CPU seconds", "Peak MB"],
          [[f"`{reader}`", ranks, f"{seconds:.2f}", f"{megabytes:.0f}"]
           for (reader, ranks), (seconds, megabytes) in costs.items()])
    assert all(costs[reader, ranks][1] < MOST_MEGABYTES[ranks] for reader, ranks in costs)


def test_many_events(build, host, table):
    rows, seconds = [], {}
    for events in 1_000_000, 10_000_000:
        folder = record(host, 1, events)
        assert report(folder)["events"] >= events
        library = best("babeltrace2", "-o", "dummy", folder)[0]
        for reader in READERS:
            seconds[reader, events] = best(build.bin / "rdma-trace", reader, folder)[0]
            rows.append([f"`{reader}`", f"{events:,}", f"{seconds[reader, events]:.2f}",
                         f"{library / seconds[reader, events]:.1f}"])
    table("Reading a ring's trace", ["Reader", "Events", "CPU seconds", "Times babeltrace2"], rows)
    for reader in READERS:
        assert library / seconds[reader, 10_000_000] >= 4
        assert seconds[reader, 10_000_000] < 13 * seconds[reader, 1_000_000]
