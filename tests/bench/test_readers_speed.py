# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The readers beside `babeltrace2 -o dummy`: speed, memory, and growth with the trace."""
import os
import struct
import subprocess

from lib.readers import edit_metadata, report

SIZES = [1_000_000, 10_000_000]
ROUNDS = int(os.environ.get("TRACE_BENCH_ROUNDS", 3))
READERS = ("report", "explain")
# By how much two measurements of one thing differ.
NOISE = 1.15


def record(daemon, events):
    """Half posts and half completions, with the contexts that `rdma-trace record` adds."""
    folder = daemon.machine.mkdtemp("load")
    daemon.lttng(["create", "load", "--output", folder],
                 ["enable-channel", "-u", "--subbuf-size=4M", "--num-subbuf=8",
                  "--blocking-timeout=inf", "c"],
                 ["enable-event", "-u", "-c", "c", "rdma_core_verbs:*"],
                 ["add-context", "-u", "-c", "c", "-t", "vpid", "-t", "vtid"], ["start"])
    daemon.machine.run(["bench-verbs", "mlx5_0", "load", 10**9, events // 2, 1],
                       env={"LD_PRELOAD": "libfake-rdma.so", "LTTNG_UST_ALLOW_BLOCKING": 1})
    daemon.lttng(["destroy"])
    return folder


def cost(*command):
    """Seconds of CPU, and the peak of resident memory in MB."""
    # A child's peak starts at its parent's size, so the parent has to be small.
    with subprocess.Popen(["time", "--format=%M", *command], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE) as child:
        kilobytes = child.stderr.read().split()[-1]
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, int(kilobytes) / 1024


def test_readers(build, host_lttng, table):
    commands = {"babeltrace2 -o dummy": ["babeltrace2", "-o", "dummy"],
                **{reader: [build.bin / "rdma-trace", reader]
                   for reader in ("report", "explain", "export")}}
    best, rows = {}, []
    for events in SIZES:
        folder = record(host_lttng, events)
        assert report(folder)["events"] >= events
        rounds = [{name: cost(*command, folder) for name, command in commands.items()}
                  for _ in range(ROUNDS)]
        for name in commands:
            seconds, megabytes = best[name, events] = min(one[name] for one in rounds)
            speed = best["babeltrace2 -o dummy", events][0] / seconds
            rows.append([f"`{name}`", f"{events:,}", f"{seconds:.2f}", f"{speed:.0%}",
                         f"{megabytes:.0f}"])
    table("Reading a trace", ["Reader", "Events", "CPU seconds", "Speed", "Peak MB"], rows)

    small, large = SIZES
    for name in "report", "explain", "export":
        seconds, megabytes = best[name, large]
        assert best["babeltrace2 -o dummy", large][0] / seconds >= 0.6 and megabytes < 200
        assert seconds / large < 1.3 * best[name, small][0] / small


def record_job(host, ranks, events):
    folder = host.mkdtemp("load") / "job"
    host.run(f"seq 0 {ranks - 1} | xargs -P4 -I% env PMI_RANK=% PMI_SIZE=4096 rdma-trace record "
             f"--max-size 0 -o {folder} -- env LD_PRELOAD=libfake-rdma.so "
             f"bench-verbs mlx5_0 load 2000000 {events // 3 + 1} 1", timeout=1800)
    return folder


def least_cost(*command):
    return min(cost(*command) for _ in range(ROUNDS))


def spread_out(ranks):
    """They ran in turn on one host. Give each a host, and a clock by which all ran at once."""
    for host, rank in enumerate(ranks):
        with open(rank / "ring/requests_0_0", "rb") as stream:
            [begin] = struct.unpack_from("<Q", stream.read(40), 32)
        edit_metadata(rank, r'hostname = ".*"', f'hostname = "host{host}"')
        edit_metadata(rank, r"offset = \d+", f"offset = {10**18 - begin}")
        objects = rank / "ring/objects_0_0"
        objects.write_bytes(objects.read_bytes().replace(b"fe80::200:", b"fe80::%03x:" % host))


def test_many_ranks(build, host, table):
    folder = record_job(host, 4096, 2000)
    ranks = [folder / f"rank-{rank}" for rank in range(4096)]
    spread_out(ranks)
    rows = []
    for reader in READERS:
        command = [build.bin / "rdma-trace", reader]
        # All ten tenths, since one that is read again and again stays in the caches.
        tenths = sum(least_cost(*command, *ranks[i * 4096 // 10:(i + 1) * 4096 // 10])[0]
                     for i in range(10))
        seconds, megabytes = least_cost(*command, *ranks)
        rows.append([f"`{reader}`", round(tenths / 10, 2), round(seconds, 2),
                     round(10 * seconds / tenths, 1), round(least_cost(*command, *ranks[:512])[1]),
                     round(megabytes)])
    table("Reading a job", ["Reader", "CPU seconds, 410 ranks", "4,096", "Times",
                            "Peak MB, 512 ranks", "4,096"], rows)
    assert all(times < 10 * NOISE and some < 150 and whole < 1000
               for *_, times, some, whole in rows)


def test_many_events(build, host, table):
    rows, seconds = [], {}
    for events in 1_000_000, 10_000_000:
        folder = record_job(host, 1, events)
        assert report(folder)["events"] >= events
        library = least_cost("babeltrace2", "-o", "dummy", folder)[0]
        for reader in READERS:
            seconds[reader, events] = least_cost(build.bin / "rdma-trace", reader, folder)[0]
            rows.append([f"`{reader}`", f"{events:,}", f"{seconds[reader, events]:.2f}",
                         f"{library / seconds[reader, events]:.1f}"])
    table("Reading a ring's trace", ["Reader", "Events", "CPU seconds", "Times babeltrace2"], rows)
    for reader in READERS:
        assert library / seconds[reader, 10_000_000] >= 4
        assert seconds[reader, 10_000_000] < 10 * NOISE * seconds[reader, 1_000_000]
