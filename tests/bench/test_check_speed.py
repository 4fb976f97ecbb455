# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What `record --check` adds to `record`."""
import shutil
import statistics

from lib.record import Record

KINDS = ["write", "send", "receive"]
SMALL, LARGE = 64, 4 << 20


def nanoseconds(host, kind, size, *options):
    record = Record(host, ["bench-check", kind, size], *options).wait()
    shutil.rmtree(record.folder)
    return float(record.job.stdout)


def added(host, kind, size):
    return statistics.median(nanoseconds(host, kind, size, "--check")
                             - nanoseconds(host, kind, size) for _ in range(5))


def test_checking_is_quick(table, host):
    small = [added(host, kind, SMALL) for kind in KINDS]
    large = [LARGE / added(host, kind, LARGE) for kind in KINDS]
    table("`record --check` on mlx5", ["", *KINDS],
          [["ns added to a request of 64 bytes", *(f"{each:.0f}" for each in small)],
           ["GB/s of requests of 4 MiB", *(f"{each:.1f}" for each in large)]])
    assert max(small) <= 100 and min(large) >= 5
