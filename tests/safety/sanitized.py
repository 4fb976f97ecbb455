# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Builds with sanitizers.

The trace library, the module, rdma-trace, the unit tests and libibverbs with its shim are
instrumented. The providers, the test programs and LTTng are not.
"""
import contextlib
import functools

from lib.build import Build
from lib.util import TOP, run
from safety.builds import targets_of

TSAN_OPTIONS = "ignore_noninstrumented_modules=1"


class Sanitized(Build):
    """`prefix` makes a program of the ordinary build use this one."""

    def __init__(self, build, name, sanitizers, unit_tests, *targets):
        super().__init__(build.path / name)
        self.configure(TRACE_TESTS="ON", TRACE_SUBPKG="ON", CMAKE_BUILD_TYPE="None",
                       CMAKE_C_FLAGS=f"-Og -g1 -fsanitize={sanitizers}")
        self.unit_tests = targets_of(self, unit_tests)
        self.make("ibverbs", "rdma-core-trace", *self.unit_tests, *targets)
        runtime = run("gcc", f"-print-file-name=lib{name}.so").stdout.strip()
        self.prefix = ["env", f"LD_PRELOAD={runtime}", f"LD_LIBRARY_PATH={self.lib}:{build.lib}"]


@functools.cache
def with_asan(build):
    return Sanitized(build, "asan", "address,undefined", r".*/unit-[\w-]+", "rdma-trace")


@contextlib.contextmanager
def no_reports(host, leaks=False):
    """Reports go to files, so that none is lost in a child or a helper."""
    logs = host.mkdtemp("reports")
    log = f"log_path={logs}/report"
    host.env.update(ASAN_OPTIONS=f"{log}:detect_leaks={int(leaks)}", G_SLICE="always-malloc",
                    UBSAN_OPTIONS=f"{log}:print_stacktrace=1",
                    TSAN_OPTIONS=f"{log}:{TSAN_OPTIONS}:suppressions={TOP}/tests/safety/tsan.txt")
    try:
        yield
    finally:
        reports = "".join(path.read_text() for path in logs.iterdir())
        assert not reports, reports[:20000]
