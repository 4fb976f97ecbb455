# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Core files, as the kernel and gdb write them."""
import signal
from pathlib import Path
from typing import Any
from unittest import SkipTest

from .dump import Dump
from .machine import Machine

# Each core goes to the folder in which its process runs.
WITH_CORES = ["prlimit", "--core=unlimited"]


def need_kernel_cores() -> None:
    pattern = Path("/proc/sys/kernel/core_pattern").read_text()
    if not pattern.startswith("core"):
        raise SkipTest(f"the kernel does not write cores to the current folder: {pattern}")


def kernel_core(machine: Machine, pid: int) -> Path:
    """Aborts a process that runs in a folder of its own."""
    need_kernel_cores()
    folder = Path(f"/proc/{pid}/cwd").resolve()
    machine.run(f"prlimit --core=unlimited --pid {pid}; kill -{int(signal.SIGABRT)} {pid}; "
                f"while [ -e /proc/{pid}/cwd/. ]; do sleep 0.02; done")
    [core] = folder.glob("core*")
    return core


def gdb_core(machine: Machine, pid: int) -> Path:
    folder = machine.mkdtemp("core")
    machine.run(["gcore", "-o", folder / "core", pid])
    return folder / f"core.{pid}"


def dump_cores(machine: Machine, *cores: Any) -> Dump:
    return Dump(machine, "--core", *cores, pause=None)
