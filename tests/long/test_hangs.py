# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Where `dump` says that the ranks of Open MPI and of gloo are stuck."""
import pytest

from lib.mpi import OVER_OFI, OVER_UCX
from lib.readers import explain, redacted
from lib.stacks import functions
from long.jobs import Verdict, await_fourth_step, blamed, compiled, ranks, settled, start_ranks

TRANSPORTS = {"ucx": OVER_UCX, "ofi": f"FI_UNIVERSE_SIZE=4 {OVER_OFI}",
              "shm": OVER_UCX.replace("UCX_TLS=", "UCX_TLS=sm,")}


@pytest.fixture
def start(guest):
    jobs = []

    def start_job(transport, case, rank=2, options=""):
        jobs.append(guest.start(f"exec env {TRANSPORTS[transport]} {options} "
                                f"{compiled(guest, 'mpicc', 'hanging_job')} {case} {rank}"))
        await_fourth_step(*jobs)

    yield start_job
    # The ranks are not in the launcher's process group.
    for job in jobs:
        guest.run(f"ranks=$(pgrep -P {job.pid}); kill -9 {job.pid} $ranks; for rank in $ranks; do "
                  "while [ -e /proc/$rank/fd/0 ]; do sleep 0.2; done; done")


@pytest.mark.parametrize("transport, case, words", [
    ("ucx", "lock", "blocked on a lock in pthread_mutex_lock < load_batch (hanging_job.c.in:"),
    ("shm", "spin", "running in go_wrong (hanging_job.c.in"),
    ("ofi", "checkpoint", "doing I/O in ")])
def test_a_live_rank_is_advice(guest, start, transport, case, words):
    start(transport, case)
    verdict = settled(guest)
    assert verdict.blamed == [("straggler", 2)], verdict.text
    [advice] = verdict.all
    assert words in advice["summary"] and ranks(advice["affected"]) == [0, 1, 3]
    assert functions(advice["stack"])[-3:] == ["go_wrong", "step", "main"]
    assert verdict.text.startswith("The job stands still") and len(verdict.text.splitlines()) <= 24
    odd, usual = verdict.json["stacks"][:2]
    assert (ranks(odd["processes"]), ranks(usual["processes"])) == ([2], [0, 1, 3])
    assert "ranks 0-1, 3: MPI_Allreduce < step (hanging_job.c.in:" in verdict.text
    assert blamed(explain(redacted(verdict.dump.folder))) == verdict.blamed


def test_a_stopped_rank_is_a_finding_over_shared_memory(guest, start):
    start("shm", "stop")
    assert settled(guest).blamed == [("not-polling", 2)]


def test_a_rank_that_is_gone(guest, start):
    start("ucx", "kill", options="--enable-recovery")
    verdict = settled(guest)
    assert ("process-died", 2) in verdict.blamed, verdict.text


@pytest.mark.parametrize("transport", TRANSPORTS)
@pytest.mark.parametrize("case, rank, call", [
    ("tag", 0, "MPI_Recv"), ("collectives", 2, "MPI_Barrier"), ("receives", 0, "MPI_Recv")])
def test_a_deadlock_is_named(guest, start, transport, case, rank, call):
    start(transport, case, rank)
    verdict = settled(guest)
    assert verdict.blamed == [("deadlock", rank)], verdict.text
    assert call in functions(verdict.all[0]["stack"]) and len(verdict.all[0]["affected"]) == 3
    assert blamed(explain(redacted(verdict.dump.folder))) == verdict.blamed


def test_without_stops_no_deadlock_is_claimed(guest, start):
    start("ucx", "collectives")
    verdict = settled(guest, "--no-stop")
    assert not verdict.all and "stands still" in verdict.text and "No findings" not in verdict.text


@pytest.mark.parametrize("transport, case, dumps", [
    ("ucx", "uneven", 30), ("ofi", "uneven", 25), ("shm", "uneven", 25), ("shm", "ping-pong", 20)])
def test_healthy_jobs_give_no_finding(guest, start, transport, case, dumps):
    start(transport, case)
    verdicts = [Verdict(guest) for _ in range(dumps)]
    assert [verdict.text for verdict in verdicts if verdict.json["findings"]] == []
    moving = [verdict for verdict in verdicts if verdict.json["progress"] == "moving"]
    assert len(moving) >= (dumps if case == "ping-pong" else 1)
    assert not any(verdict.all for verdict in moving)


def test_gloo(guest):
    program = compiled(guest, "g++", "gloo_job", "-lgloo", "-pthread")
    await_fourth_step(*start_ranks(guest, [program, 1]))
    verdict = settled(guest)
    assert verdict.blamed == [("straggler", 1)], verdict.text
    assert "asleep in sleep < main (gloo_job.cc.in:" in verdict.all[0]["summary"]
    assert "gloo::transport::ibverbs::Buffer::wait" in verdict.text
