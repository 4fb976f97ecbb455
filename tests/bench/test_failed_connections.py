# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The readers' time grows in step with failed connections that reuse their numbers and keys."""
import resource

import pytest

from lib.readers import rdma_trace
from lib.record import Record

SIZES = [3000, 30000]


def cpu_seconds(*arguments):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    assert rdma_trace(*arguments).returncode in (0, 1)
    return used() - before


@pytest.mark.parametrize("status", [4, 5, 10, 12, 13])
def test_failed_connections(host, table, status):
    folders = [Record(host, ["fake-refusals", "mlx5_0", "churn"],
                      env={"CHURN": f"{size} {status}"}).wait().folder for size in SIZES]
    times = {reader: [min(cpu_seconds(reader, folder) for _ in range(3)) for folder in folders]
             for reader in ("report", "explain", "export")}
    table(f"Connections that fail with status {status}",
          ["Reader", *(f"CPU seconds, {size:,}" for size in SIZES)],
          [[f"`{reader}`", *(f"{one:.2f}" for one in both)] for reader, both in times.items()])
    for small, large in times.values():
        assert large < 2 * small * SIZES[1] / SIZES[0]
