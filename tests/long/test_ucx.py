# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""UCX's own mlx5 transports, unmodified, on the software mlx5."""
import pytest

from lib.conda import conda_prefix
from lib.mpi import MPIRUN, PML_UCX
from long.jobs import RANKS, Verdict, await_fourth_step, compiled, settled

# Each rank is as on a host of its own.
RANK_LID = "sh -c 'SOFT_MLX5_LID=$((OMPI_COMM_WORLD_RANK + 1)) exec \"$@\"' sh"


@pytest.fixture(params=["debian", "conda-forge"])
def ucx(request, soft):
    """Debian's has assertions, and conda-forge's is a release build."""
    if request.param == "conda-forge":
        soft.env["LD_LIBRARY_PATH"] += f":{conda_prefix('ucx=1.22.0')}/lib"


def start(soft, transport, name, *words, **env):
    program = compiled(soft, "mpicc", name)
    return soft.start(f"exec {MPIRUN} {PML_UCX} {RANK_LID} {program} {' '.join(words)}",
                      env={"UCX_TLS": f"{transport},self", "UCX_NET_DEVICES": "mlx5_0:1", **env})


@pytest.mark.parametrize("transport, env", [
    ("rc_x", {}), ("dc_x", {}), ("ud_x", {}), ("rc_v", {}), ("rc_x", {"UCX_IB_MLX5_DEVX": "n"})])
def test_all_data_arrives(soft, ucx, transport, env):
    assert start(soft, transport, "checked_job", **env).wait().stdout == "0 wrong\n" * RANKS


@pytest.mark.parametrize("transport", ["rc_x", "dc_x"])
def test_ucx_decodes_the_error_of_a_dropped_path(soft, ucx, transport):
    """Only Debian's aborts. The newer one says so at the level diag, and the job hangs."""
    job = start(soft, transport, "hanging_job", "healthy", "0", UCX_RC_TIMEOUT="10ms",
                UCX_DC_MLX5_TIMEOUT="10ms", UCX_LOG_LEVEL="diag")
    await_fourth_step(job)
    soft.run("soft-mlx5 --drop 1 2")
    job.wait_for("Transport retry count exceeded")
    job.signal()
    assert job.wait(check=False).returncode


@pytest.mark.parametrize("transport", ["rc_x", "dc_x"])
@pytest.mark.parametrize("case, cause", [("stop", "not-polling"), ("lock", "straggler")])
def test_the_stacks_name_the_rank(soft, ucx, transport, case, cause):
    await_fourth_step(start(soft, transport, "hanging_job", case, "2"))
    verdict = settled(soft)
    assert verdict.blamed == [(cause, 2)], verdict.text


@pytest.mark.parametrize("transport", ["rc_x", "dc_x"])
def test_a_healthy_job_gives_no_finding(soft, ucx, transport):
    await_fourth_step(start(soft, transport, "hanging_job", "healthy", "0"))
    verdict = Verdict(soft)
    assert not verdict.all and verdict.json["progress"] != "still", verdict.text
