# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""`record --check` finds nothing in healthy programs that we did not write."""
import pytest

from guest.healthy import RUNS
from lib.conda import conda_prefix
from lib.mpi import MPIRUN, OVER_OFI, OVER_UCX, PML_UCX
from lib.readers import explain
from lib.record import Record
from long.jobs import (RANKS, await_fourth_step, await_recorders, compiled, nccl_variables,
                       start_ranks)
from long.test_ucx import RANK_LID
from safety.builds import stock_env

# These give all their receives one buffer, and only on RC can the two ends be compared.
SHARE_A_BUFFER = ["ibv_uc_pingpong", "ibv_ud_pingpong -s 512", "ib_send_bw -s 512 -c UD", "udaddy"]


def assert_silent(folder, real=None):
    """`real` is a text in the notes that are true of the program."""
    found = explain(folder)
    assert [each["summary"] for each in found["findings"]
            if each["cause"] in ("buffer-reused", "stale-mapping")] == []
    assert [note for note in found["notes"] if ("--check" in note or "wr_id" in note)
            and not (real and real in note)] == []


def checked(machine, line, event="check_site", real=None, **how):
    record = Record(machine, line, "--check", **how)
    record.job.wait(timeout=600)
    assert_silent(record.folder, real)
    assert record.notes["counts"][f"rdma_core_verbs:{event}"]
    return record


@pytest.mark.parametrize("name", RUNS)
def test_a_client_and_its_server(guest, name):
    checked(guest, RUNS[name], real=name in SHARE_A_BUFFER and "shared its memory")


def test_on_the_distributions_own_libraries(guest, build):
    guest.env.update(stock_env(build, "debian"))
    assert checked(guest, RUNS["fi_pingpong rdm"], "received_digest")
    record = Record(guest, "buffers send_changed && buffers unmapped", "--check").wait()
    assert [each["cause"] for each in explain(record.folder)["findings"]] == [
        "buffer-reused", "stale-mapping"]


@pytest.mark.parametrize("launch", [OVER_UCX, f"FI_UNIVERSE_SIZE=4 {OVER_OFI}"], ids=["ucx", "ofi"])
def test_open_mpi_on_soft_roce(guest, launch):
    """Their caches of registrations must still hear of each free(), or data would be wrong."""
    record = checked(guest, f"{launch} {compiled(guest, 'mpicc', 'freeing_job')}")
    assert record.job.stdout == "0 wrong\n" * RANKS


@pytest.mark.parametrize("job", ["checked_job", "freeing_job"])
@pytest.mark.parametrize("ucx, transport, hooks", [
    ("debian", "rc_v", "bistro"), ("debian", "rc_v", "reloc"), ("debian", "rc_x", "bistro"),
    ("conda-forge", "rc_v", "bistro")])
def test_open_mpi_over_ucx(soft, job, ucx, transport, hooks):
    if ucx == "conda-forge":
        soft.env["LD_LIBRARY_PATH"] += f":{conda_prefix('ucx=1.22.0')}/lib"
    record = checked(soft, f"exec {MPIRUN} {PML_UCX} {RANK_LID} {compiled(soft, 'mpicc', job)}",
                     "check_site" if transport == "rc_v" else "reg_mr",
                     env={"UCX_TLS": f"{transport},self", "UCX_NET_DEVICES": "mlx5_0:1",
                          "UCX_MEM_MMAP_HOOK_MODE": hooks})
    assert record.job.stdout == "0 wrong\n" * RANKS


def endless(machine, command, env=None, real=None):
    folder = machine.mkdtemp("ranks") / "job"
    jobs = start_ranks(machine, ["rdma-trace", "record", "--check", "-o", folder, "--", *command],
                       env)
    await_fourth_step(*jobs)
    machine.run("sleep 2")
    for job in jobs:
        job.signal()
    for job in jobs:
        job.wait(check=False)
    await_recorders(machine)
    assert_silent(folder, real)
    assert '"rdma_core_verbs:remote_access"' in (folder / "rank-0/rdma-trace.json").read_text()


@pytest.mark.parametrize("shape, env", [("ring", {}), ("tree", {"NCCL_IB_QPS_PER_CONNECTION": 4}),
                                        ("ring", {"NCCL_IB_USE_INLINE": 1})])
def test_nccls_transport(soft, shape, env):
    endless(soft, [compiled(soft, "gcc", "nccl_job", "-pthread"), shape, "healthy", 0],
            {**nccl_variables(), **env})


def test_gloo(guest):
    """Its ring sends its notifications, with wr_id 1, from the int into which the peer's land."""
    endless(guest, [compiled(guest, "g++", "gloo_job", "-lgloo", "-pthread"), -1],
            real="write with immediate data, wr_id 1,")
