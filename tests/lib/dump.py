# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""One `rdma-trace dump`, and programs to try it on."""
import functools
import json
from typing import Any

from . import ctf
from .machine import Machine
from .record import Puppet

# A puppet ends when its pipe is collected.
_alive: list[Puppet] = []


def started(machine: Machine, endpoint: str = "mlx5_0", *commands: str, before: Any = (),
            **how: Any) -> Puppet:
    """A fake-verbs that has obeyed the commands. `before` is what runs it, such as unshare."""
    puppet = Puppet(machine, endpoint)
    machine.start([*before, *puppet.command], **how)
    _alive.append(puppet)
    puppet.do(*commands)
    return puppet


class Dump:
    """The options name the processes; a number stands for --pid."""

    def __init__(self, machine: Machine, *options: Any, pause: float = 0.1, **how: Any):
        self.folder = machine.mkdtemp("dump") / "hang"
        words = ["--pid", *options] if isinstance(options[0], int) else options
        self.result = machine.run(["rdma-trace", "dump", "--pause", pause, "-o", self.folder,
                                   *words], check=False, **how)
        self.text = " ".join(self.result.stdout.split())

    @functools.cached_property
    def trace(self) -> ctf.Trace:
        assert self.result.returncode in (0, 1), self.result.stderr
        return ctf.read(self.folder)

    def one(self, event: str) -> Any:
        [found] = self.trace.named(event)
        return found

    @property
    def notes(self) -> Any:
        [file] = self.folder.glob("host-*/rdma-trace.json")
        return json.loads(file.read_text())
