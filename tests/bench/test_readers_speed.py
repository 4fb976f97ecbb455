# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The readers beside `babeltrace2 -o dummy`: speed, memory, and growth with the trace."""
import os
import subprocess

from lib.readers import report

SIZES = [1_000_000, 10_000_000]
ROUNDS = int(os.environ.get("TRACE_BENCH_ROUNDS", 3))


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
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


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
