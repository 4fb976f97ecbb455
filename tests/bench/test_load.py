# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""`rdma-trace record`, with its defaults, keeps up with a busy program."""
import json
import shutil

from lib.ctf import count_events
from lib.record import Record, load

# Each is a post_send, a completion and mlx5's own post_send.
EVENTS_PER_REQUEST = 3
SECONDS = 10
# Back end, events a second, threads, and the share that may be lost.
LOADS = [("ring", 5e6, 1, 0), ("ring", 5e6, 64, 0.01), ("ring", 5e6, 500, 0.01),
         ("lttng", 1e6, 1, 0)]


def measure(host, devices, backend, target, threads):
    # A little over the target, since threads that take turns finish late.
    per_second = int(target * 1.05 / EVENTS_PER_REQUEST)
    requests = per_second * SECONDS // threads * threads
    record = Record(host, load(devices, requests, threads, per_second), "--backend", backend).wait()
    fired = requests * EVENTS_PER_REQUEST
    rate = fired / json.loads(record.job.stdout)["load_ns"] * 1e9
    found, lost = count_events(record.folder), record.summary[1]
    dropped = record.notes.get("events_dropped", 0)
    size = sum(path.stat().st_size for path in record.folder.rglob("*"))
    shutil.rmtree(record.folder)
    # The objects have a few events too.
    assert fired < found + dropped + lost < fired + 100 * threads
    return rate, fired, found, dropped, lost, size // found


def test_little_is_lost(table, host, devices):
    rows = [measure(host, devices, *row[:3]) for row in LOADS]
    table(f"`rdma-trace record` for {SECONDS} s",
          ["Back end", "Threads", "Events a second", "Fired by requests", "In the trace",
           "Dropped at 1 GiB", "Lost", "Bytes each"],
          [[backend, threads, *(f"{figure:,.0f}" for figure in row)]
           for (backend, _, threads, _), row in zip(LOADS, rows)])
    for (_, target, _, share), (rate, fired, _, _, lost, _) in zip(LOADS, rows):
        assert rate >= target, "the machine was too slow to make the load"
        assert lost <= share * fired
