# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Our tests on another processor, and against newer LTTng and babeltrace2."""
import pytest

from lib.build import upstream
from lib.util import TOP, debian_mirror, run
from long.fresh import needs_root, run_in_fresh_clone

TOOL = "trace-subpkg/rdma-trace"
UNITS = {"count": ["trace-subpkg/lib/counters/count.c"], "map": ["trace-subpkg/lib/map.c"],
         "mode": ["libibverbs/trace_mode.c"],
         "objects": [f"trace-subpkg/lib/{name}.c"
                     for name in ("lock", "map", "objects", "pool", "signals")],
         "ring": [*(f"trace-subpkg/lib/ring/{name}.c"
                    for name in ("area", "events", "stack", "threads", "writer")),
                  "tests/unit/ring_events.c",
                  *(f"{TOOL}/catalogue/{name}.c" for name in ("catalogue", "payload")),
                  *(f"{TOOL}/record/ring/{name}.c" for name in ("drain", "memory", "timeline"))]}


@pytest.fixture(scope="module")
def arm64_root(tmp_path_factory):
    """Unpacked and never entered, so the kernel need not know the format."""
    root = tmp_path_factory.mktemp("arm64")
    run("mmdebstrap", "--variant=extract", "--architectures=arm64", "--skip=check/qemu",
        "--include=libcmocka-dev,libglib2.0-dev", "bookworm", root,
        f"deb {debian_mirror()} bookworm main")
    return root


@needs_root
@pytest.mark.parametrize("unit", UNITS)
def test_units_on_aarch64(build, arm64_root, tmp_path, unit):
    # qemu-user has no seccomp.
    assert {*UNITS, "filter"} == {path.stem[5:] for path in (TOP / "tests/unit").glob("test_*.c")}
    lib = arm64_root / "usr/lib/aarch64-linux-gnu"
    libraries = [lib / name for name in ("libcmocka.so.0", "libglib-2.0.so.0", "libpcre2-8.so.0")]
    run("aarch64-linux-gnu-gcc", "-O2", "-Wall", "-Werror", "-D_GNU_SOURCE", "-pthread",
        f"-I{TOP}", f"-I{TOP / TOOL}", f"-I{build.include}", f"-idirafter{arm64_root}/usr/include",
        f"-isystem{arm64_root}/usr/include/glib-2.0", f"-isystem{lib}/glib-2.0/include",
        TOP / f"tests/unit/test_{unit}.c", *(TOP / source for source in UNITS[unit]), *libraries,
        "-o", tmp_path / "unit")
    result = run("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-E", f"LD_LIBRARY_PATH={lib}",
                 tmp_path / "unit")
    assert "[  PASSED  ]" in result.stderr


@needs_root
@pytest.mark.parametrize("suite", ["trixie", "forky"])
def test_against_newer_libraries(capsys, suite):
    summary = run_in_fresh_clone(suite, "tests/run quick", [upstream()]).splitlines()[-1]
    with capsys.disabled():
        print(f"\non {suite}: {summary}")
    assert summary.endswith(" passed, 0 failed, 0 skipped")
