# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What `record --check` adds to `record`."""
import shutil
import statistics

import pytest

from lib.record import Record

KINDS = ["write", "send", "receive"]
SMALL, LARGE = 64, 4 << 20


def nanoseconds(host, words, *options):
    record = Record(host, ["bench-check", *words], *options).wait()
    shutil.rmtree(record.folder)
    return float(record.job.stdout)


def added(host, *words):
    return statistics.median(nanoseconds(host, words, "--check") - nanoseconds(host, words)
                             for _ in range(5))


@pytest.mark.parametrize("memory", [[], ["mapped"]], ids=["malloc", "mmap"])
def test_checking_is_quick(table, host, memory):
    small = [added(host, kind, SMALL, *memory) for kind in KINDS]
    large = [LARGE / added(host, kind, LARGE, *memory) for kind in KINDS]
    table(f"`record --check` on mlx5, of memory from {'mmap' if memory else 'malloc'} "
          "(targets: at most 100 ns, at least 5 GB/s)", ["", *KINDS],
          [["ns added to a request of 64 bytes", *(f"{each:.0f}" for each in small)],
           ["GB/s of requests of 4 MiB", *(f"{each:.1f}" for each in large)]])
    if memory and max(small) > 100:
        pytest.xfail("only the kernel can read such memory safely: see docs/performance.md")
    assert max(small) <= 100 and min(large) >= 5
