# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Running `rdma-trace record`, and looking at what it leaves."""
import contextlib
import functools
import json
import os
import re
import signal
from pathlib import Path
from typing import Any, Iterator

from . import ctf
from .machine import Machine
from .readers import report
from .util import shell_line, wait_until

SUMMARY = re.compile(r"rdma-trace: recorded (?:(\d+)|[\d.]+ \w+ of) events?, (\d+) lost.*\. "
                     r"Next: rdma-trace (report|explain) (.+)")


def sends(count: int, first: int = 1) -> list[str]:
    """Commands for fake-verbs: that many sends, each polled."""
    return [command for wr_id in range(first, first + count) for command in
            (f"request wr_id={wr_id} opcode=2 flags=2 sge=64", "post_send", "execute", "poll_cq")]


def failed_send(wr_id: int, status: int) -> list[str]:
    return [command.replace("execute", f"execute status={status}") for command in sends(1, wr_id)]


def fake_line(*commands: str) -> str:
    """A shell line that has fake-verbs obey the commands and exit."""
    return f"printf '%s\\n' {shell_line(commands or ['poll_cq'])} | fake-verbs mlx5_0 >/dev/null"


def load(devices: dict[str, Any], requests: int, threads: int = 1,
         rate: int = 200_000) -> list[Any]:
    """A command that posts and polls that many requests on mlx5_0, at a rate a second."""
    return ["env", f"LD_PRELOAD={devices['LD_PRELOAD']}", "bench-verbs", "mlx5_0", "load", rate,
            requests, threads]


class Puppet:
    """A fake-verbs that lives until close(). Start it with `command`."""

    def __init__(self, machine: Machine, endpoint: str = "mlx5_0"):
        folder = machine.mkdtemp("puppet")
        self.answers, self.pid_file = folder / "answers", folder / "pid"
        os.mkfifo(folder / "orders")
        self.orders = os.fdopen(os.open(folder / "orders", os.O_RDWR), "w")
        self.expected = 1
        self.command = ["sh", "-c", f"echo $$ >{self.pid_file}; "
                        f"exec fake-verbs {endpoint} <{folder}/orders >{self.answers}"]

    def in_background(self, line: str) -> list[str]:
        """A command that starts it, and runs the shell line once it has opened its device."""
        return ["sh", "-c", f'"$@" & until [ -s {self.answers} ]; do sleep 0.02; done; {line}',
                "sh", *self.command]

    def do(self, *commands: str) -> None:
        """Wait until it has opened its device and obeyed the commands."""
        self.orders.writelines(f"{command}\n" for command in commands)
        self.orders.flush()
        self.expected += len(commands)
        wait_until(lambda: self.answers.exists() and
                   self.answers.read_text().count("\n") >= self.expected, "fake-verbs to answer")

    @property
    def pid(self) -> int:
        if not self.orders.closed:
            self.do()
        return int(self.pid_file.read_text())

    def close(self) -> None:
        self.do()
        self.orders.close()


class Record:
    """One `rdma-trace record` into a new folder. A string as the command is a shell line."""

    def __init__(self, machine: Machine, command: Any, *options: Any, backend: str = "",
                 **how: Any):
        self.folder = machine.mkdtemp("record") / "trace"
        words = ["sh", "-c", command] if isinstance(command, str) else command
        self.job = machine.start(["rdma-trace", "record", "-o", self.folder, *options,
                                  *(["--backend", backend] if backend else []),
                                  *(["--", *words] if words else [])], **how)

    def wait(self, status: int = 0) -> "Record":
        result = self.job.wait(check=False)
        assert result.returncode == status, result.stderr
        return self

    @property
    def notes(self) -> Any:
        return json.loads((self.folder / "rdma-trace.json").read_text())

    @functools.cached_property
    def trace(self) -> ctf.Trace:
        return ctf.read(self.folder)

    @property
    def posted(self) -> list[int]:
        return self.trace.named("rdma_core_verbs:post_send").column("wr_id")

    @property
    def summary(self) -> tuple[int, int, str]:
        """From the last line: events, events lost, and the subcommand to run next."""
        match = SUMMARY.fullmatch(self.job.stderr.splitlines()[-1])
        assert match and Path(match[4]) == self.folder, self.job.stderr
        # For a large trace of LTTng, the line has its size instead.
        return int(match[1] or report(self.folder)["events"]), int(match[2]), match[3]


LttngRecord = functools.partial(Record, backend="lttng")
# The process that takes the events out of each back end's buffers.
CONSUMERS = {"ring": "rdma-recorder", "lttng": "lttng-consumerd"}


def processes(machine: Machine, name: str) -> list[int]:
    """The machine's live processes whose names match a regular expression."""
    found = machine.run(f"pgrep --ns $$ --nslist mnt --runstates R,S,D,T '{name}'", check=False)
    assert found.returncode in (0, 1), found.stderr
    return [int(pid) for pid in found.stdout.split()]


@contextlib.contextmanager
def consumer_stopped(machine: Machine, backend: str = "ring") -> Iterator[None]:
    """So that a loss does not depend on the machine's speed."""
    [consumer] = processes(machine, CONSUMERS[backend])
    os.kill(consumer, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(consumer, signal.SIGCONT)


def leftovers(machine: Machine) -> list[Any]:
    """The processes and files that a recording with its own daemon must not leave."""
    files = machine.run("find /dev/shm /run/lttng -name 'rdma-trace*' -o -name 'shm-ust*'",
                        check=False).stdout
    return [*processes(machine, "^(lttng-|rdma-)"), *files.split()]
