# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Other generators, compilers, releases and machines, as far as the libraries with a shim."""
from build.support import has_loader, probes, readelf, words
from lib.build import Build
from lib.util import run

SHIMMED = ["ibverbs", "rdmacm", "ibumad", "efa"]
CROSS = {"CMAKE_SYSTEM_NAME": "Linux", "CMAKE_SYSTEM_PROCESSOR": "aarch64",
         "CMAKE_C_COMPILER": "aarch64-linux-gnu-gcc", "ENABLE_RESOLVE_NEIGH": 0}


def test_make_clang_and_static(tmp_path):
    build = Build(tmp_path)
    build.configure("Unix Makefiles", CMAKE_C_COMPILER="clang", ENABLE_STATIC=1, TRACE_WERROR="ON")
    build.make(*SHIMMED, "ibverbs-static", "ibumad-static", "rdma-core-trace",
               "rdma-core-trace-lttng", "rdma-core-trace-preload", "rdma-trace")
    assert "clang" in readelf(build.lib / "libibverbs.so.1", "--string-dump=.comment")
    assert "rdma_core_efa:post_send" in probes(build.lib / "libefa.so.1")
    assert has_loader(build.lib / "libibverbs.so.1")
    archives = list(build.path.glob("rdma-core/**/libib*.a"))
    assert len(archives) >= 2 and not any(map(has_loader, archives))


def test_older_release(tmp_path):
    build = Build(tmp_path)
    summary = words(build.configure(RDMA_CORE_VERSION="56.1", TRACE_WERROR="ON"))
    assert "56.1, 17 providers" in summary
    build.make(*SHIMMED, "rdma-core-trace")
    assert "rdma_core_efa:post_send" in probes(build.lib / "libefa.so.1")


def test_cross_compile_for_aarch64(tmp_path, monkeypatch):
    # This machine's own libraries are of no use to the target.
    monkeypatch.setenv("PKG_CONFIG_LIBDIR", str(tmp_path))
    build = Build(tmp_path)
    build.configure(TRACE_WERROR="ON", **CROSS)
    build.make(*SHIMMED, "ibv_devinfo")
    assert "AArch64" in readelf(build.lib / "libibverbs.so.1", "--file-header")
    assert has_loader(build.lib / "libibverbs.so.1")
    assert "rdma_core_efa:post_send" in probes(build.lib / "libefa.so.1")
    result = run("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", build.bin / "ibv_devinfo", "-h",
                 check=False)
    assert "Usage:" in result.stdout
