# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Places, locks and waiting."""
import contextlib
import fcntl
import os
import shlex
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, Iterator, TypeVar

T = TypeVar("T")

TOP = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("TRACE_TEST_CACHE") or
             Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rdma-core-trace")
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
# Long enough for an emulated guest on a busy machine: only a hang should reach it.
TIMEOUT = 300.0


class Failure(Exception):
    """A command or a wait went wrong; the text says how."""


def checked(result: "subprocess.CompletedProcess[str]") -> "subprocess.CompletedProcess[str]":
    if result.returncode:
        raise Failure(f"`{shell_line(result.args)}` exited with {result.returncode}\n"
                      f"{result.stdout[-6000:]}{result.stderr[-6000:]}")
    return result


def shell_line(command: Any) -> str:
    """A string is a line for the shell already; a list is a program and its arguments."""
    return command if isinstance(command, str) else shlex.join(str(word) for word in command)


def run(*command: Any, check: bool = True, **options: Any) -> "subprocess.CompletedProcess[str]":
    """Run a program on this machine and capture what it prints."""
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                            errors="replace", **options)
    return checked(result) if check else result


def debian_mirror() -> str:
    """The one that this machine's apt uses."""
    return run("apt-get", "indextargets", "--format", "$(REPO_URI)",
               "Label: Debian").stdout.split()[0]


def wait_until(condition: Callable[[], T], what: str, timeout: float = TIMEOUT) -> T:
    """Return the first true value of condition()."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise Failure(f"waited {timeout:g} s for {what}")
        time.sleep(0.02)
    return value


@contextlib.contextmanager
def cached(name: str) -> Iterator[Path]:
    """A path in the cache, locked so that runs side by side make it once."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield CACHE / name
