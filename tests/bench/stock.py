# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Unpatched rdma-core, to measure against."""
import functools
import re
import shutil

from lib.build import Build, release, upstream
from lib.util import run

LIBRARIES = ["ibverbs", "efa", "hns", "mlx5"]


@functools.cache
def stock_build(build, tracing, version=None):
    """Upstream with its own -DTRACING, kept beside the build whose compiler and flags it has."""
    folder = "stock" if version in (None, release()) else f"stock-{version}"
    source = build.path / folder / "source"
    if not source.exists():
        unpacked = source.with_name("unpacked")
        shutil.rmtree(unpacked, ignore_errors=True)
        unpacked.mkdir(parents=True)
        run("tar", "-xf", upstream(version), "-C", unpacked, "--strip-components=1")
        unpacked.rename(source)
    stock = Build(source.with_name(tracing), source)
    if not (stock.path / "build.ninja").exists():
        stock.configure(RDMA_CORE_SOURCE=None, TRACING=tracing)
    rxe = re.search(r"lib/librxe-rdmav\d+\.so", (stock.path / "build.ninja").read_text())[0]
    stock.make(*LIBRARIES, rxe)
    return stock
