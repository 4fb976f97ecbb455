# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Two guests on a faulty switch, under Open MPI, NCCL's transport and perftest.

Each job is recorded, and dumped while it suffers.
"""
import concurrent.futures
import shutil

import pytest

from lib.dump import Dump
from lib.mpi import PML_UCX, UCX
from lib.readers import explain
from lib.util import wait_until
from long.jobs import await_count, await_recorders, compiled, nccl_variables

# In each guest, a link to that guest's folder for the job.
HERE = "/run/job"
RECORD = f"rdma-trace record -o {HERE}/trace --"
# In place of ssh. The test starts the command on the second guest.
REMOTE_SHELL = f"""#!/bin/sh
shift
echo "$*" >{HERE}/draft && mv {HERE}/draft {HERE}/command
exec sleep 100000
"""


def perftest(guests, folders):
    line = f"{RECORD} ib_write_bw -F -x 1 -s 8192 -t 4 -Q 1 -u 16 -D 3000"
    guests[0].start(line)
    guests[0].wait_listening(18515)
    guests[1].start(f"{line} {guests[0].address}")


def nccl(guests, folders):
    for rank, guest in enumerate(guests):
        shutil.copy(compiled(guests[0], "gcc", "nccl_job", "-pthread"), folders[rank])
        guest.start(f"{RECORD} ./nccl_job ring endless 0", cwd=folders[rank],
                    env={**nccl_variables(), "NCCL_SOCKET_IFNAME": "eth0", "NCCL_IB_TIMEOUT": 16,
                         "RANK": rank, "WORLD_SIZE": 2})
    for rank in 0, 1:
        handle = folders[rank] / f"handle-{1 - rank}-{rank}"
        wait_until(handle.exists, "a rank to listen", 600)
        shutil.copy(handle, folders[1 - rank] / "copy").rename(folders[1 - rank] / handle.name)


def open_mpi(guests, folders):
    for folder in folders:
        shutil.copy(compiled(guests[0], "mpicc", "hanging_job"), folder)
        (folder / "shell").write_text(REMOTE_SHELL)
        (folder / "shell").chmod(0o755)
    settings = f"{UCX} UCX_RC_VERBS_TIMEOUT=250ms"
    guests[0].start("mpirun --allow-run-as-root --bind-to none --host guest1,guest2 -np 2 "
                    f"--mca plm_rsh_agent {HERE}/shell --leave-session-attached "
                    f"--mca btl self {PML_UCX} env {settings} {RECORD} "
                    f"{HERE}/hanging_job healthy 0")
    wait_until((folders[0] / "command").exists, "mpirun to call the second guest", 600)
    guests[1].start((folders[0] / "command").read_text())


def end(guest):
    guest.run("pkill -KILL -x 'ib_write_bw|nccl_job|hanging_job'", check=False)
    await_recorders(guest)


# What the switch drops, and what must be said of it. A lossy link can stall a send to the end.
FAULTS = {
    "all": ({}, {"packet-loss"}, "port 1 of rxe0 on guest2"),
    "a share": ({"share": 0.03}, {"retries", "packet-loss"}, "port 1 of rxe0 on guest2"),
    "one direction": ({"sender": 2}, {"packet-loss"}, "port 1 of rxe0 on guest2"),
    "large frames": ({"over": 600}, {"packet-loss"}, "MTU"),
}


@pytest.fixture
def folders(guest_pair):
    made = [guest.mkdtemp("job") for guest in guest_pair]
    for guest, folder in zip(guest_pair, made):
        guest.run(["ln", "-sfn", folder, HERE])
    yield made
    for guest in guest_pair:
        guest.kill_jobs()


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("program", [perftest, nccl, open_mpi])
def test_the_fault_is_named(guest_pair, folders, program, fault):
    rule, causes, words = FAULTS[fault]
    switch = guest_pair[0].switch
    # A switch's MTU is wrong from the start. The other faults befall a job that runs.
    if fault != "large frames":
        program(guest_pair, folders)
        await_count(guest_pair[0], "rcvd_pkts", 1000)
    with switch.dropping(**rule), concurrent.futures.ThreadPoolExecutor() as pool:
        if fault == "large frames":
            program(guest_pair, folders)
        wait_until(lambda: switch.dropped, "the switch to drop a frame", 600)
        dumps = list(pool.map(lambda guest: Dump(guest, "--all", pause=8, timeout=600).folder,
                              guest_pair))
        list(pool.map(end, guest_pair))
    for traces in dumps, [folder / "trace" for folder in folders]:
        document = explain(*traces)
        [said] = document["findings"] + document["advice"]
        assert said["cause"] in causes, said
        assert "ackets are lost" in said["summary"] and words in said["summary"] + said["fix"]
        assert "from port 1 of rxe0 on guest1" not in said["summary"] or fault != "one direction"
