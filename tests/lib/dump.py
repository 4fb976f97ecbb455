# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""One `rdma-trace dump`, and programs to try it on."""
import functools
import json
import os
import shutil
import uuid
from typing import Any, Optional

from . import ctf
from .machine import Machine
from .record import Puppet, Record
from .top import sample
from .util import TOP, run, wait_until

# Runs a command where the administrator has forbidden attaching.
NO_ATTACH = ["unshare", "--mount", "sh", "-c", "mount -t tmpfs none /mnt; cp -a /etc/passwd /mnt;"
             "mkdir /mnt/rdma-core-trace; touch /mnt/rdma-core-trace/no-attach;"
             'mount --bind /mnt /etc; exec "$@"', "sh"]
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


def crowd(machine: Machine, count: int) -> str:
    """Starts that many idle fake-verbs, and returns the Slurm job that they are in."""
    job, folder = str(uuid.uuid4().int % 10**9), machine.mkdtemp("crowd")
    os.mkfifo(folder / "orders")
    all_of_them = machine.start(f"for i in $(seq {count}); do fake-verbs mlx5_0 <>{folder}/orders &"
                                " done; wait", env={"SLURM_JOB_ID": job})
    wait_until(lambda: all_of_them.stdout.count("\n") == count, "all to open their device")
    return job


def netlink_faults(machine: Machine, fault: str) -> dict[str, Any]:
    """The variables that put netlink_faults.c between rdma-trace and the kernel."""
    folder = machine.mkdtemp("netlink")
    run("gcc", "-shared", "-fPIC", "-o", folder / "faults.so", TOP / "tests/lib/netlink_faults.c")
    return {"LD_PRELOAD": folder / "faults.so", "NETLINK_FAULT": fault,
            "NETLINK_LOG": folder / "log"}


class Dump:
    """The options name the processes; a number stands for --pid."""

    def __init__(self, machine: Machine, *options: Any, pause: Optional[float] = 0.1, **how: Any):
        self.folder = machine.mkdtemp("dump") / "hang"
        words = ["--pid", *options] if isinstance(options[0], int) else options
        pausing = ["--pause", pause] if pause else []
        self.result = machine.run(["rdma-trace", "dump", *pausing, "-o", self.folder, *words],
                                  check=False, **how)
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
