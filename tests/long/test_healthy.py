# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Healthy runs of programs that we did not write: `explain` must find nothing in them."""
import re

import pytest

from guest.healthy import RUNS, SHORT, assert_silent, recorded
from lib.mpi import OVER_OFI, OVER_UCX
from lib.readers import explain, report
from lib.record import Record
from lib.util import run
from safety.builds import stock_env

# After the sleep each rank connects before it reads a request, so that the requests cross.
MPI_PROGRAM = """
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static char out[16384], in[sizeof(out)];
    int rank, size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    sleep(3);
    for (int step = 0; step < 20; step++) {
        int partner = step % 2 ? rank ^ 1 : size - 1 - rank;

        MPI_Sendrecv(out, sizeof(out), MPI_CHAR, partner, 0, in, sizeof(in), MPI_CHAR,
                     partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
"""
WITH_PLUG_INS = ["fi_pingpong msg", "fi_pingpong rdm", "ucx_perftest", "ib_send_bw -R"]


@pytest.mark.parametrize("name", [name for name in RUNS if name not in SHORT])
def test_a_client_and_its_server(guest, name):
    assert_silent(recorded(guest, RUNS[name]))


@pytest.mark.parametrize("name", WITH_PLUG_INS)
def test_on_the_distributions_own_libraries(guest, build, name):
    guest.env.update(stock_env(build, "debian"))
    assert_silent(recorded(guest, RUNS[name]))


@pytest.mark.parametrize("name", WITH_PLUG_INS)
def test_their_probes_do_not_set_off_a_flight_recording(guest, name):
    said = Record(guest, RUNS[name], "--flight").wait().job.stderr
    assert "nothing failed during the flight recording" in said


@pytest.mark.parametrize("line", ["ibv_devinfo -v", "fi_info -p verbs", "ucx_info -d"])
def test_a_program_that_only_probes(guest, line):
    assert explain(recorded(guest, line))["findings"] == []


@pytest.fixture(scope="module")
def job(booted_guest):
    program = booted_guest.mkdtemp("mpi") / "job"
    program.with_suffix(".c").write_text(MPI_PROGRAM)
    run("mpicc", "-o", program, program.with_suffix(".c"))
    return program


def test_open_mpi_over_ucx(guest, job):
    assert_silent(recorded(guest, f"{OVER_UCX} {job}"))


def test_open_mpi_over_libfabric(guest, job):
    """Whether a crossed request is rejected depends on timing, so it runs until one is."""
    for _ in range(10):
        folder = recorded(guest, f"FI_UNIVERSE_SIZE=4 {OVER_OFI} {job}")
        assert_silent(folder)
        if any(call["event"] == "rdma_core_cm:reject" for process in report(folder)["processes"]
               for call in process["setup_calls"]):
            return
    pytest.fail("no two requests crossed")


def test_libfabric_asks_for_too_large_a_cq(guest, job):
    folder = recorded(guest, f"FI_UNIVERSE_SIZE=1024 {OVER_OFI} {job}", check=False)
    first = explain(folder)["findings"][0]
    assert first["cause"] == "limit-exceeded"
    assert re.search("is 262144, and rxe0 allows 32767", first["summary"])
