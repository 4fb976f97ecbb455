# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Jobs of four ranks, and what `dump` makes of them."""
import functools

from lib.conda import conda_prefix
from lib.dump import Dump
from lib.readers import explain
from lib.util import TOP, run, wait_until

RANKS = 4


@functools.cache
def compiled(guest, compiler, name, *flags):
    """Its name keeps the source from clang-tidy, which runs without these libraries' headers."""
    [source] = (TOP / "tests/long").glob(f"{name}.c*.in")
    path = guest.mkdtemp("program") / name
    run(compiler, "-g", "-o", path, "-x", "c++" if ".cc" in source.name else "c", source,
        "-x", "none", *flags)
    return path


@functools.cache
def nccl_variables():
    """Version 12 of the transport's table is hidden, but this build keeps its symbols."""
    library = conda_prefix("nccl=2.32.3.1", "libstdcxx", "libgcc") / "lib/libnccl.so.2"
    [table] = [line.split()[0] for line in run("nm", library).stdout.splitlines()
               if line.endswith(" ncclNetIb")]
    return {"NCCL_LIBRARY": library, "NCCL_TABLE": table, "NCCL_SOCKET_IFNAME": "lo",
            "NCCL_IB_GID_INDEX": 1}


def start_ranks(guest, command, env=None, of_rank=lambda rank: {}):
    """As torchrun does. They meet in a folder."""
    folder = guest.mkdtemp("ranks")
    return [guest.start(command, cwd=folder,
                        env={**(env or {}), **of_rank(rank), "RANK": rank, "WORLD_SIZE": RANKS,
                             "LOCAL_WORLD_SIZE": RANKS})
            for rank in range(RANKS)]


def await_fourth_step(*jobs):
    def arrived():
        said = "".join(job.stdout for job in jobs)
        failed = [job.stderr for job in jobs
                  if not job.running and job.wait(check=False).returncode not in (0, 137)]
        assert not failed
        # The first rank there may kill itself, and the launcher then ends the others.
        return said.count("fourth step") >= (RANKS if all(job.running for job in jobs) else 1)

    wait_until(arrived, "all ranks to reach the fourth step", 600)


def await_recorders(machine):
    """A recorder outlives its program, and finishes the trace."""
    machine.run("while pgrep --ns $$ --nslist mnt -r R,S,D -x rdma-recorder; do sleep 0.3; done")


def await_count(guest, name, more):
    value = f"$(cat /sys/class/infiniband/rxe0/ports/1/hw_counters/{name})"
    guest.run(f"goal=$(({value} + {more})); until [ {value} -ge $goal ]; do sleep 0.2; done",
              timeout=600)


class Verdict:
    """Of a dump of all that runs on the machine."""

    def __init__(self, guest, *options):
        self.dump = Dump(guest, "--all", *options, pause=2, timeout=600)
        self.text = self.dump.result.stdout
        self.json = explain(self.dump.folder)
        assert self.dump.result.returncode == bool(self.json["findings"]), self.dump.result.stderr
        self.all = self.json["findings"] + self.json["advice"]
        self.blamed = blamed(self.json)


def blamed(document):
    return [(each["cause"], each["rank"]) for each in document["findings"] + document["advice"]]


def settled(guest, *options):
    """The others may take a moment to come to rest."""
    for _ in range(5):
        verdict = Verdict(guest, *options)
        if verdict.json["progress"] != "moving":
            break
    return verdict


def ranks(processes):
    return sorted(process["rank"] for process in processes)
