# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Healthy runs of programs that we did not write: `explain` must find nothing in them."""
import re

import pytest

from lib.mpi import OVER_OFI, OVER_UCX, UCX
from lib.readers import explain, report
from lib.record import Record
from lib.util import run
from safety.builds import stock_env

LISTENING = "until grep -q ':{:04X} 0*:0000 0A' /proc/net/tcp /proc/net/tcp6; do sleep 0.3; done"
CM_LISTENING = "until rdma resource show cm_id | grep -q LISTEN; do sleep 0.3; done"
ADDRESS = "192.0.2.1"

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


def both(server, client, ready):
    return f"{server} & {ready}; {client} && wait $!"


def pair(line, port=18515):
    return both(line, f"{line} 127.0.0.1", LISTENING.format(port))


def cm_pair(server, client):
    return both(server, client, CM_LISTENING)


RUNS = {
    **{line: pair(f"{line} -g 1 -n 20") for line in [
        "ibv_rc_pingpong -e", "ibv_uc_pingpong", "ibv_ud_pingpong -s 512",
        "ibv_srq_pingpong -q 4"]},
    **{line: pair(f"{line} -F -x 1 -n 50") for line in [
        "ib_send_bw -s 4096", "ib_send_bw -s 512 -c UD", "ib_send_lat -e",
        "ib_write_bw -s 4096 -q 2", "ib_read_bw -s 4096", "ib_atomic_lat"]},
    "ib_send_bw -R": cm_pair("ib_send_bw -F -R -s 64 -n 50",
                             f"ib_send_bw -F -R -s 64 -n 50 {ADDRESS}"),
    **{f"fi_pingpong {kind}":
       pair(f"FI_UNIVERSE_SIZE=4 fi_pingpong -p verbs -e {kind} -I 10 -S 1000", 47592)
       for kind in ("msg", "rdm")},
    "ucx_perftest": pair(f"{UCX} ucx_perftest -t tag_bw -n 50 -w 5 -s 20000", 13337),
    "rping": cm_pair(f"rping -s -a {ADDRESS} -C 5", f"rping -c -a {ADDRESS} -C 5"),
    "ucmatose": cm_pair("ucmatose -c 2", f"ucmatose -c 2 -s {ADDRESS}"),
    "udaddy": cm_pair("udaddy", f"udaddy -s {ADDRESS}"),
    "rdma_client": cm_pair("rdma_server", f"rdma_client -s {ADDRESS}"),
    # Its server names its port before it listens there, so it must run first.
    "qperf": both("chrt --fifo 1 qperf",
                  f"qperf {ADDRESS} -cm1 -t 1 -m 4096 rc_bw rc_lat rc_rdma_read_lat quit",
                  LISTENING.format(19765)),
}
WITH_PLUG_INS = ["fi_pingpong msg", "fi_pingpong rdm", "ucx_perftest", "ib_send_bw -R"]


def recorded(guest, line, check=True):
    folder = guest.mkdtemp("healthy") / "trace"
    guest.run(["rdma-trace", "record", "-o", folder, "--", "sh", "-c", line], check=check,
              timeout=600)
    return folder


def assert_silent(folder):
    found = explain(folder)
    assert [finding["summary"] for finding in found["findings"] + found["advice"]] == []
    assert found["lost_events"] == 0
    assert any(qp["send"]["posted"] for qp in report(folder)["queue_pairs"])


@pytest.mark.parametrize("name", RUNS)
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
