# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""UCX's own mlx5 transports, unmodified, on the software mlx5."""
import json
from pathlib import Path

import pytest

from lib.conda import conda_prefix
from lib.cores import dump_cores, need_kernel_cores
from lib.dump import Dump
from lib.mpi import MPIRUN, PML_UCX
from lib.readers import explain, report
from lib.util import wait_until
from long.jobs import (RANKS, Verdict, await_fourth_step, await_recorders, blamed, compiled, ranks,
                       settled)

# Each rank is as on a host of its own.
RANK_LID = "sh -c 'SOFT_MLX5_LID=$((OMPI_COMM_WORLD_RANK + 1)) exec \"$@\"' sh"
QUICK_TIME_OUTS = {"UCX_RC_TIMEOUT": "100ms", "UCX_DC_MLX5_TIMEOUT": "100ms",
                   "UCX_LOG_LEVEL": "diag"}
NO_CACHE = {"UCX_IB_REG_METHODS": "direct", "UCX_RCACHE_ENABLE": "n"}
direct = pytest.mark.parametrize("transport", ["rc_x", "dc_x"])


@pytest.fixture(params=["debian", "conda-forge"])
def ucx(request, soft):
    """Debian's has assertions, and aborts on an error. conda-forge's is a release build."""
    if request.param == "conda-forge":
        soft.env["LD_LIBRARY_PATH"] += f":{conda_prefix('ucx=1.22.0')}/lib"
    return request.param


def start(soft, transport, name, *words, before="", **env):
    program = compiled(soft, "mpicc", name, *(["-lucp", "-lucs"] if "key" in name else []))
    return soft.start(f"exec {MPIRUN} {PML_UCX} {RANK_LID} {before} {program} {' '.join(words)}",
                      env={"UCX_TLS": f"{transport},self", "UCX_NET_DEVICES": "mlx5_0:1", **env})


class Recorded:
    def __init__(self, soft, *words, **env):
        self.soft, self.folder = soft, soft.mkdtemp("recorded") / "trace"
        self.job = start(soft, *words, before=f"rdma-trace record -o {self.folder} --", **env)

    def end(self, after=0):
        self.soft.run(f"sleep {after}")
        if self.job.running:
            self.job.signal()
        self.job.wait(check=False)
        await_recorders(self.soft)
        return explain(self.folder)


@pytest.mark.parametrize("transport, env", [
    ("rc_x", {}), ("dc_x", {}), ("ud_x", {}), ("rc_v", {}), ("rc_x", {"UCX_IB_MLX5_DEVX": "n"})])
def test_all_data_arrives_and_its_recording_is_silent(soft, ucx, transport, env):
    recorded = Recorded(soft, transport, "checked_job", **env)
    assert recorded.job.wait().stdout == "0 wrong\n" * RANKS
    assert blamed(recorded.end()) == []


@direct
def test_a_healthy_job_moves_in_dump_top_and_report(soft, ucx, transport):
    recorded = Recorded(soft, transport, "hanging_job", "healthy", "0")
    await_fourth_step(recorded.job)
    verdict = Verdict(soft)
    assert not verdict.all and verdict.json["progress"] == "moving", verdict.text
    assert blamed(recorded.end()) == []
    busy = [qp for qp in report(recorded.folder)["queue_pairs"]
            if qp["sampled"] and (qp["send"]["bytes"] or 0) > 100000]
    assert {qp["rank"] for qp in busy} == set(range(RANKS))
    assert all(qp["peer"]["rank"] not in (None, qp["rank"]) and qp["recv"]["bytes"] is None
               for qp in busy)


@direct
@pytest.mark.parametrize("case, cause", [("stop", "not-polling"), ("lock", "straggler")])
def test_only_the_stuck_rank_has_unpolled_messages(soft, ucx, transport, case, cause):
    await_fourth_step(start(soft, transport, "hanging_job", case, "2"))
    verdict = settled(soft)
    assert (verdict.blamed, verdict.json["progress"]) == ([(cause, 2)], "still"), verdict.text
    assert ranks(verdict.all[0]["affected"]) == [0, 1, 3]
    top = json.loads(soft.run("rdma-trace top --once --json").stdout)
    assert {cq["rank"] for cq in top["cqs"] if cq["unpolled"] != 0} == {2}
    assert any(qp["sampled"] and qp["peer"] and qp["peer"]["lid"] == 3 for qp in top["qps"])


@direct
@pytest.mark.parametrize("case, cause", [
    ("stop", "not-polling"), ("spin", "not-polling"), ("kill", "process-died")])
def test_a_recording_names_the_rank(soft, ucx, transport, case, cause):
    recorded = Recorded(soft, transport, "hanging_job", case, "2")
    await_fourth_step(recorded.job)
    document = recorded.end(after=3)
    assert blamed(document) == [(cause, 2)], document


def drop_path(soft, job):
    await_fourth_step(job)
    soft.run("soft-mlx5 --drop 1 2")
    wait_until(lambda: "retry count exceeded" in job.stdout + job.stderr, "UCX's error", 60)


def is_between_0_and_1(finding):
    return (finding["cause"] == "packet-loss" and finding["rank"] in (0, 1) and
            f"of rank {1 - finding['rank']} " in finding["summary"] and
            "syndrome 0x15" in finding["symptom"])


@direct
def test_a_recording_names_a_dropped_path(soft, ucx, transport):
    recorded = Recorded(soft, transport, "hanging_job", "healthy", "0", **QUICK_TIME_OUTS)
    drop_path(soft, recorded.job)
    findings = recorded.end(after=2)["findings"]
    assert [is_between_0_and_1(finding) for finding in findings] == [True], findings


@direct
def test_a_recording_names_a_stale_key(soft, ucx, transport):
    recorded = Recorded(soft, transport, "stale_key_job", **NO_CACHE)
    wait_until(lambda: not recorded.job.running or "has failed" in recorded.job.stdout, "the write",
               60)
    document = recorded.end()
    assert blamed(document) == [("stale-key", 0)], document
    assert "which rank 2 " in document["findings"][0]["summary"]


@direct
@pytest.mark.parametrize("ucx", ["conda-forge"], indirect=True)
def test_a_dump_shows_the_error_that_left_the_job_hanging(soft, ucx, transport):
    drop_path(soft, start(soft, transport, "hanging_job", "healthy", "0", **QUICK_TIME_OUTS))
    verdict = settled(soft)
    first = verdict.json["findings"][0]
    if transport == "rc_x":
        assert is_between_0_and_1(first), verdict.text
    else:
        # UCX has cleared the DCI's ring, and with it the target.
        assert (first["cause"], first["rank"] < 2) == ("unexplained", True), verdict.text
        assert "RETRY_EXC_ERR" in first["symptom"] and "rdma-trace record" in first["fix"]


@direct
@pytest.mark.parametrize("ucx", ["debian"], indirect=True)
@pytest.mark.parametrize("fault", ["key", "path"])
def test_a_rank_that_aborted_is_explained_from_its_core(soft, ucx, transport, fault):
    need_kernel_cores()
    folder = soft.mkdtemp("cores")
    words = ["stale_key_job"] if fault == "key" else ["hanging_job", "healthy", "0"]
    job = start(soft, transport, *words, **NO_CACHE, **QUICK_TIME_OUTS, UCX_HANDLE_ERRORS="none",
                OMPI_MCA_orte_enable_recovery=1, before=f"""sh -c '
                    mkdir {folder}/$$; cd {folder}/$$; ulimit -c unlimited; exec "$@"' sh""")
    if fault == "path":
        drop_path(soft, job)

    def cores_of_the_ended():
        return [core for core in folder.glob("*/core*")
                if not Path("/proc", core.parent.name, "cwd").exists()]

    alone = dump_cores(soft, wait_until(cores_of_the_ended, "a rank to abort", 60)[0])
    [finding] = explain(alone.folder)["findings"]
    assert ("REM_ACCESS_ERR" if fault == "key" else "RETRY_EXC_ERR") in finding["symptom"]
    assert " at LID " in finding["summary"] and "Dump the peer" in finding["fix"]

    def cores_and_the_living():
        """The peer may abort too, and is in neither if it does so during the dump."""
        ended, living = cores_of_the_ended(), Dump(soft, "--all", pause=1)
        return ended == cores_of_the_ended() and [dump_cores(soft, *ended).folder, living.folder]

    # With the other ranks, as they run or as their cores, the peer has a name.
    mixed = wait_until(cores_and_the_living, "a dump during which no rank ends", 60)
    soft.run(["pkill", "-ABRT", "-P", job.pid])
    wait_until(lambda: len(cores_of_the_ended()) == RANKS, "all cores", 60)
    for folders in mixed, [dump_cores(soft, *cores_of_the_ended()).folder]:
        findings = explain(*folders)["findings"]
        if fault == "key":
            assert [(each["cause"], each["rank"]) for each in findings] == [("stale-key", 0)]
            assert "rank 2" in findings[0]["summary"]
        else:
            assert findings[0]["rank"] in (0, 1)
            assert f"of rank {1 - findings[0]['rank']} " in findings[0]["summary"]
