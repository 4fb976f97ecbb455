# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""One `rdma-trace dump`, and programs to try it on."""
import functools
import json
import os
import shutil
from typing import Any

from . import ctf
from .machine import Machine
from .record import Puppet, Record
from .top import sample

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


def attach_under_load(machine: Machine, times: int) -> str:
    """Has record attach that often to a program that checks its results, and top and dump too."""
    pipe = machine.mkdtemp("load") / "input"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDWR), "w"):
        job = machine.start(f"exec fake-load <{pipe}")
        job.wait_for("working")
        threads, recorded = os.listdir(f"/proc/{job.pid}/task"), 0
        for turn in range(times):
            record = Record(machine, "sleep 0.02", "--pid", job.pid).wait()
            assert not record.notes["problems"] and not record.notes["untraced"], record.notes
            recorded += "rdma_core_verbs:post_send" in record.notes["counts"]
            shutil.rmtree(record.folder)
            if turn % 10 == 0:
                assert sample(machine, job.pid)["qps"]
                assert Dump(machine, job.pid).result.returncode == 0
        assert os.listdir(f"/proc/{job.pid}/task") == threads
    assert recorded > times / 2
    return f"{recorded} of {times} recordings had requests; {job.wait().stdout.splitlines()[-1]}"
