# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Open MPI jobs in which one rank goes wrong: `explain` must blame that one."""
import re

import pytest

from lib.mpi import OVER_MLX5, OVER_OFI, OVER_UCX
from lib.readers import explain, rdma_trace, redacted
from long.jobs import await_recorders, compiled

TRANSPORTS = {"ucx": OVER_MLX5, "ofi": f"FI_UNIVERSE_SIZE=4 {OVER_OFI}"}
GUILTY = {"neighbours": 2, "collectives": 1}
VERDICTS = {
    "kill": ("process-died", r"killed by signal 9 \(SIGKILL\) at \d\d:"),
    "exit": ("process-died", "exited with status 3"),
    "stop": ("not-polling", "was stopped"),
    "spin": ("not-polling", "alive and running, but has not polled since"),
}


@pytest.fixture(params=TRANSPORTS)
def transport(request):
    return request.param


@pytest.fixture(params=GUILTY)
def pattern(request):
    return request.param


@pytest.fixture
def machine(request, transport):
    """libfabric needs the kernel's CM."""
    return request.getfixturevalue("guest" if transport == "ofi" else "soft")


@pytest.fixture
def program(machine):
    return compiled(machine, "mpicc", "faulty_job")


@pytest.fixture
def record_job(machine, program, transport, pattern):
    def record(fault):
        folder = machine.mkdtemp("job") / "job"
        job = machine.start(f"exec env {TRANSPORTS[transport]} rdma-trace record -o {folder} -- "
                            f"{program} {pattern} {fault} {GUILTY[pattern]}")
        if fault in ("stop", "spin", "all-pause"):
            job.wait_for("has hung", timeout=600)
            job.signal()
        job.wait(check=False, timeout=600)
        await_recorders(machine)
        return folder
    return record


def blamed(folder):
    return [(finding["cause"], finding["rank"]) for finding in explain(folder)["findings"]]


@pytest.mark.parametrize("fault", VERDICTS)
def test_the_guilty_rank_is_blamed(record_job, pattern, fault):
    folder = record_job(fault)
    [finding] = explain(folder)["findings"]
    cause, words = VERDICTS[fault]
    assert (finding["cause"], finding["rank"]) == (cause, GUILTY[pattern])
    assert re.search(words, finding["summary"])
    assert [other["rank"] for other in finding["affected"]] == \
        [rank for rank in range(4) if rank != GUILTY[pattern]]
    assert rdma_trace("explain", folder).stdout.count("Affected: ranks") == 1
    assert blamed(redacted(folder)) == blamed(folder)


@pytest.mark.parametrize("fault, cause, state", [("stop", "not-polling", "stopped"),
                                                 ("spin", "straggler", "running")])
def test_a_dump_names_the_guilty_rank(machine, program, transport, pattern, fault, cause, state):
    folder = machine.mkdtemp("job") / "dump"
    job = machine.start(f"exec env {TRANSPORTS[transport]} "
                        f"{program} {pattern} {fault} {GUILTY[pattern]}")
    job.wait_for("has hung", timeout=600)
    machine.run(["rdma-trace", "dump", "--all", "-o", folder], check=False)
    job.signal()
    job.wait(check=False, timeout=600)
    found = explain(folder)
    [said] = found["findings"] + found["advice"]
    assert (said["cause"], said["rank"]) == (cause, GUILTY[pattern])
    assert f"the process is {state}" in said["summary"]


def test_the_slow_rank_is_named(record_job, pattern):
    found = explain(record_job("slow"))
    [advice] = found["advice"]
    assert (advice["cause"], advice["rank"]) == ("straggler", GUILTY[pattern])
    assert 200 < float(re.findall(r"about ([\d.]+) ms a step", advice["summary"])[0]) < 400
    assert found["findings"] == []


@pytest.mark.parametrize("fault", ["none", "balanced"])
def test_a_healthy_job_is_silent(record_job, fault):
    found = explain(record_job(fault))
    assert found["findings"] + found["advice"] == [] and found["whole"]


def test_a_job_that_is_cancelled_while_all_pause_has_no_culprit(record_job):
    assert blamed(record_job("all-pause")) == []


def test_a_recording_around_the_launcher(guest):
    program = compiled(guest, "mpicc", "faulty_job")
    folder = guest.mkdtemp("job") / "job"
    guest.run(["rdma-trace", "record", "-o", folder, "--", "sh", "-c",
               f"{OVER_UCX} {program} neighbours kill 2"], check=False, timeout=600)
    assert blamed(folder) == [("process-died", 2)]


def test_a_job_through_a_relay(guest):
    program = compiled(guest, "mpicc", "faulty_job")
    folder = guest.mkdtemp("relay")
    guest.start(["lttng-relayd", "--output", folder])
    guest.wait_listening(5343)
    guest.run(f"{TRANSPORTS['ofi']} rdma-trace record --relay 127.0.0.1 -b 256K -o job -- "
              f"{program} neighbours kill 2", check=False, timeout=600)
    await_recorders(guest)
    assert blamed(folder) == [("process-died", 2)]
