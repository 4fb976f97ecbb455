# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Configuring and building the project."""
import functools
import os
import subprocess
from pathlib import Path
from typing import Any, Iterable, Optional
from unittest import SkipTest

from .util import SYSTEM_PATH, TOP, Failure, cached, checked, run

RELEASES = ["65.0", "56.1"]


@functools.cache
def _fetch(version: str) -> Optional[Path]:
    with cached(f"rdma-core_{version}.orig.tar.gz") as tarball:
        if not tarball.exists():
            result = run("cmake", f"-DRDMA_CORE_VERSION={version}", f"-DOUT={tarball.parent}",
                         "-P", TOP / "cmake/Fetch.cmake", check=False)
            if "Cannot get rdma-core" in result.stderr:
                return None
            checked(result)
        return tarball


def release() -> str:
    """The one under test: the newest that can be had."""
    for version in RELEASES:
        if _fetch(version):
            return version
    raise Failure("cannot download rdma-core; docs/testing.md says where to put its tarball")


def upstream(version: Optional[str] = None) -> Path:
    """Upstream's tarball, fetched once. A test is skipped if only another release can be had."""
    tarball = _fetch(version or release())
    if not tarball:
        raise SkipTest(f"rdma-core {version} cannot be downloaded, only {release()}")
    return tarball


class Build:
    """A build folder."""

    def __init__(self, path: Path, source: Path = TOP):
        self.path = path.resolve()
        self.source = source
        self.bin = self.path / "bin"
        self.lib = self.path / "lib"
        self.include = self.path / "include"

    @property
    def env(self) -> dict[str, str]:
        """What makes any program, the distribution's too, use this build."""
        return {"PATH": f"{self.bin}:{SYSTEM_PATH}", "LD_LIBRARY_PATH": str(self.lib)}

    def _cmake(self, *arguments: Any, check: bool) -> "subprocess.CompletedProcess[str]":
        # With relative paths, ccache serves one build folder from another's results.
        return run("cmake", *arguments, check=check, env={
            **os.environ, "PATH": SYSTEM_PATH, "CMAKE_C_COMPILER_LAUNCHER": "ccache",
            "CCACHE_BASEDIR": "/", "CCACHE_NOHASHDIR": "1"})

    def configure(self, generator: str = "Ninja", check: bool = True, forget: Iterable[str] = (),
                  **options: Any) -> "subprocess.CompletedProcess[str]":
        """Each option becomes a -D; None leaves out one of the defaults. forget is -U."""
        defaults: dict[str, Any] = {"IN_PLACE": 1, "NO_PYVERBS": 1, "NO_MAN_PAGES": 1}
        if "RDMA_CORE_SOURCE" not in options:
            defaults["RDMA_CORE_SOURCE"] = upstream(options.get("RDMA_CORE_VERSION"))
        defines = [f"-D{name}={value}" for name, value in {**defaults, **options}.items()
                   if value is not None]
        return self._cmake("-S", self.source, "-B", self.path, "-G", generator,
                           *(f"-U{pattern}" for pattern in forget), *defines, check=check)

    def make(self, *targets: str, check: bool = True) -> "subprocess.CompletedProcess[str]":
        return self._cmake("--build", self.path, "--parallel", os.cpu_count() or 1,
                           "--target", *(targets or ["all"]), check=check)


def shared_build() -> Build:
    """The build that all suites use, as it stands."""
    return Build(Path(os.environ.get("TRACE_TEST_BUILD") or TOP / "build-tests"))


def update_shared_build() -> Build:
    build = shared_build()
    if not os.environ.get("TRACE_TEST_PREBUILT"):
        build.configure(TRACE_TESTS="ON", TRACE_WERROR="ON", TRACE_SUBPKG="ON",
                        CMAKE_EXPORT_COMPILE_COMMANDS="ON")
        build.make()
    return build
