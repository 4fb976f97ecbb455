# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Our tests on another processor, and against newer LTTng and babeltrace2."""
import os

import pytest

from lib.util import TOP, debian_mirror, run

UNITS = {"count": "trace-subpkg/lib/counters/count.c", "map": "trace-subpkg/lib/map.c",
         "mode": "libibverbs/trace_mode.c"}
ON_TRIXIE = "unit sessions provider_events record readers counters awkward_hosts".split()


@pytest.fixture(scope="module")
def arm64_root(tmp_path_factory):
    """Unpacked and never entered, so the kernel need not know the format."""
    root = tmp_path_factory.mktemp("arm64")
    run("mmdebstrap", "--variant=extract", "--architectures=arm64", "--skip=check/qemu",
        "--include=libcmocka-dev", "bookworm", root, f"deb {debian_mirror()} bookworm main")
    return root


@pytest.mark.skipif(os.geteuid() != 0, reason="making a root folder takes root")
@pytest.mark.parametrize("unit", UNITS)
def test_units_on_aarch64(build, arm64_root, tmp_path, unit):
    assert set(UNITS) == {path.stem[5:] for path in (TOP / "tests/unit").glob("test_*.c")}
    [cmocka] = (arm64_root / "usr/lib/aarch64-linux-gnu").glob("libcmocka.so.0")
    run("aarch64-linux-gnu-gcc", "-O2", "-Wall", "-Werror", "-D_GNU_SOURCE", "-pthread",
        f"-I{TOP}", f"-I{build.include}", f"-idirafter{arm64_root}/usr/include",
        TOP / f"tests/unit/test_{unit}.c", TOP / UNITS[unit], cmocka, "-o", tmp_path / "unit")
    result = run("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-E", f"LD_PRELOAD={cmocka}",
                 tmp_path / "unit")
    assert "[  PASSED  ]" in result.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="making a root folder takes root")
def test_against_trixies_libraries(tmp_path):
    files = " ".join(f"tests/quick/test_{name}.py" for name in ON_TRIXIE)
    # mmdebstrap mounts /proc, /sys and /dev for the hooks, and removes the root itself.
    result = run(
        "mmdebstrap", "--variant=apt", "--format=null",
        '--customize-hook=git -c "safe.directory=*" clone "$TOP" "$1/clone"',
        f'--customize-hook=chroot "$1" env -i HOME=/root sh -c "cd /clone && tests/run {files}"'
        ' >"$OUT" 2>&1', "trixie", "/dev/null", f"deb {debian_mirror()} trixie main",
        env={**os.environ, "TOP": str(TOP), "OUT": str(tmp_path / "output")}, check=False)
    output = (tmp_path / "output").read_text()
    print(output.splitlines()[-1])
    assert result.returncode == 0 and " passed, 0 failed" in output, output[-8000:]
