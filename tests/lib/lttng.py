# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A real LTTng daemon on a Host or a Guest, driven by the plain `lttng` command."""
import contextlib
import functools
from typing import Any, Iterator

from . import ctf
from .machine import Machine
from .util import run, shell_line, wait_until

# The default of 3 s is too short for a busy machine, and early events would be missed.
PATIENCE = {"LTTNG_UST_REGISTER_TIMEOUT": "-1"}


@functools.cache
def release() -> tuple[int, int]:
    """The installed LTTng's, such as (2, 13)."""
    major, minor = run("pkg-config", "--modversion", "lttng-ust").stdout.split(".")[:2]
    return int(major), int(minor)


def protocol() -> int:
    """The number in the names of the daemon's socket and of the wait files."""
    return 11 if release() >= (2, 15) else 8


class Session:
    """A recording. `trace` is what it holds once it has been destroyed."""

    def __init__(self, daemon: "Daemon"):
        self.daemon = daemon
        self.path = daemon.machine.mkdtemp("trace")
        self.name = self.path.name

    def start(self) -> None:
        self.daemon.lttng(["start", self.name])

    def stop(self) -> None:
        self.daemon.lttng(["stop", self.name])

    @functools.cached_property
    def trace(self) -> ctf.Trace:
        return ctf.read(self.path)


class Daemon:
    """lttng-sessiond, for the length of a `with`."""

    def __init__(self, machine: Machine, user: bool = False):
        self.machine = machine
        self.user = user

    def __enter__(self) -> "Daemon":
        self.machine.env.update(PATIENCE)
        self.job = self.machine.start(["lttng-sessiond", "--no-kernel"], user=self.user,
                                      env={"LTTNG_APP_SOCKET_TIMEOUT": -1})
        self.machine.run("until lttng --no-sessiond list; do sleep 0.1; done", user=self.user)
        return self

    def __exit__(self, *_: Any) -> None:
        self.job.signal()
        self.job.wait(check=False)

    def lttng(self, *commands: list[Any]) -> str:
        """Run `lttng` once for each list of arguments."""
        lines = (shell_line(["lttng", "--no-sessiond", *command]) for command in commands)
        return self.machine.run(" && ".join(lines), user=self.user).stdout

    def wait_for_program(self, pid: int) -> None:
        """Wait until a program that started before the daemon has found it."""
        wait_until(lambda: f"<id>{pid}</id>" in self.lttng(["--mi=xml", "list", "--userspace"]),
                   f"process {pid} to register")

    @contextlib.contextmanager
    def record(self, events: str = "rdma_core_*", *rule: str,
               start: bool = True, check: bool = True) -> Iterator[Session]:
        """Record events (comma-separated); rule is more for `lttng enable-event`.

        Unless check is false, the session must end well.
        """
        session = Session(self)
        where = ["--userspace", "--session", session.name]
        self.lttng(["create", session.name, "--output", session.path],
                   ["enable-event", *where, events, *rule],
                   ["add-context", *where, "-t", "vpid", "-t", "vtid", "-t", "procname"],
                   *([["start", session.name]] if start else []))
        try:
            yield session
        finally:
            self.machine.run(["lttng", "--no-sessiond", "destroy", session.name], check=check,
                             user=self.user)
