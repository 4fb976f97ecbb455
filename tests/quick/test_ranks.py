# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The ranks of a job: their folders, and their names in the readers."""
import json

import pytest

from lib.readers import explain, rdma_trace, report
from lib.record import Record, failed_send, fake_line, sends

SLURM = {"SLURM_PROCID": 1, "SLURM_STEP_NUM_TASKS": 2, "SLURM_JOB_ID": 70, "SLURM_STEP_ID": 0}
MPI = {"OMPI_COMM_WORLD_RANK": 3, "OMPI_COMM_WORLD_SIZE": 4, "PMIX_NAMESPACE": "n"}
LAUNCHERS = {
    "Open MPI under Slurm": ({**SLURM, **MPI}, 3, "n"),
    "MPICH": ({"PMI_RANK": 0, "PMI_SIZE": 4}, 0, None),
    "PMIx": ({"PMIX_RANK": 2, "PMIX_NAMESPACE": "x"}, 2, "x"),
    "Slurm": (SLURM, 1, "70.0"),
    "torchrun": ({"RANK": 5, "WORLD_SIZE": 8, "TORCHELASTIC_RUN_ID": "t"}, 5, "t"),
    "MPI in a container of one": ({"RANK": 0, "WORLD_SIZE": 1, **MPI}, 3, "n"),
    "MPI in a smaller job": ({"RANK": 0, "WORLD_SIZE": 2, **MPI}, 3, "n"),
    "MPI in a job as large": ({"RANK": 0, "WORLD_SIZE": 4, **MPI}, 3, "n"),
    "Slurm in a script with RANK": ({"RANK": 0, "WORLD_SIZE": 2, **SLURM}, 1, "70.0"),
    "torchrun under MPI": ({"RANK": 1, "WORLD_SIZE": 4, "TORCHELASTIC_RUN_ID": "t", **MPI}, 1, "t"),
    "workers under MPI": ({"RANK": 7, "WORLD_SIZE": 8, **MPI}, 7, None),
    "a batch script": ({"SLURM_PROCID": 0, "SLURM_JOB_ID": 70}, None, None),
    "a job of one": ({"PMI_RANK": 0, "PMI_SIZE": 1}, None, None),
    "no number": ({"RANK": "first", "WORLD_SIZE": 8}, None, None),
}


def start_rank(host, folder, rank, size=6, job="a", commands=sends(1)):
    return host.start(["rdma-trace", "record", "-o", folder, "sh", "-c", fake_line(*commands)],
                      env={"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_SIZE": size,
                           "PMIX_NAMESPACE": job})


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_the_launcher_gives_the_rank(host, launcher):
    variables, rank, job = LAUNCHERS[launcher]
    folder = Record(host, fake_line(*sends(1)), env=variables).wait().folder
    [process] = report(folder)["processes"]
    assert (process["rank"], process["job"]) == (rank, job)
    assert (folder / f"rank-{rank}").exists() == (rank is not None)


def test_a_launcher_inside_the_recording(host, backend):
    line = "; ".join(f"export PMI_RANK={rank} PMI_SIZE=2; {fake_line(*sends(1))}"
                     for rank in (1, 0))
    found = report(Record(host, line, backend=backend).wait().folder)
    assert [process["rank"] for process in found["processes"]] == [1, 0] and found["whole"]


def test_ranks_share_a_folder(host):
    folder = host.mkdtemp() / "job"
    for started in [start_rank(host, folder, rank) for rank in (0, 2, 3)]:
        assert started.wait().stderr.endswith(f"rdma-trace report {folder}\n")
    assert folder.stat().st_mode & 0o777 == 0o700
    by_hand = host.run(["rdma-trace", "record", "-o", folder, "true"], check=False)
    assert by_hand.returncode == 2 and "never overwritten" in by_hand.stderr
    assert sorted(path.name for path in folder.glob("rank*")) == ["rank-0", "rank-2", "rank-3"]
    assert report(folder)["warnings"] == ["ranks 1, 4-5 of job a left no trace here"]


def test_each_reader_names_the_rank(host):
    folder = host.mkdtemp() / "job"
    start_rank(host, folder, 4, commands=failed_send(1, 12)).wait()
    [finding] = explain(folder)["findings"]
    assert {finding["rank"], *(event["rank"] for event in finding["evidence"])} == {4}
    assert f"rank 4 (process {finding['pid']})" in finding["summary"]
    assert ", rank 4\n" in rdma_trace("report", folder).stdout
    assert any(entry.get("args", {}).get("name", "").startswith("rank 4: fake-verbs")
               for entry in json.loads(rdma_trace("export", folder).stdout)["traceEvents"])


def test_a_jobs_report_fits_one_screen(host):
    folder = host.mkdtemp() / "job"
    for rank in range(20):
        start_rank(host, folder, rank, size=20, commands=sends(300 if rank == 7 else 10)).wait()
    text = rdma_trace("report", folder).stdout
    assert len(text.splitlines()) <= 60 and "Job a: ranks 0-19, on 1 host" in text
    assert "sends 490 10 10 300 rank 7" in " ".join(text.split())
    assert "sends over twice the median: rank 7\n" in text
    assert rdma_trace("report", "--full", folder).stdout.count("\nProcess ") == 20
    [qp] = json.loads(rdma_trace("report", "--json", "--rank", 7, folder).stdout)["queue_pairs"]
    assert (qp["rank"], qp["send"]["posted"]) == (7, 300)
    for word, message in ("20", "no traced process has rank 20"), ("x", "takes a rank's number"):
        result = rdma_trace("report", "--rank", word, folder)
        assert result.returncode == 2 and message in result.stderr


def test_a_recording_has_the_settings_of_each_rank(host):
    folder = host.mkdtemp() / "job"
    for rank, more in enumerate([["env", "UCX_TLS=rc"], ["prlimit", "--memlock=4096:"], [], []]):
        host.run([*more, "rdma-trace", "record", "-o", folder, "sh", "-c", fake_line(*sends(1))],
                 env={"PMI_RANK": rank, "PMI_SIZE": 4, "UCX_NET_DEVICES": f"mlx5_{rank // 3}:1",
                      "TOKEN": f"secret-{rank}"})
    first, second = [each["summary"] for each in explain(folder)["advice"]]
    assert "rank 0 " in first and "UCX_TLS is rc, against not set in 3 of the ranks." in first
    assert "rank 1 " in second and "the memlock limit is 4096, against " in second
    assert "secret" not in (folder / "rank-0/rdma-trace.json").read_text()


def test_the_timeline_is_cut_to_ranks_and_times(host):
    folder = host.mkdtemp() / "job"
    for rank in range(4):
        start_rank(host, folder, rank, size=4, commands=sends(1, 10 + rank)).wait()

    def posts(*words):
        events = json.loads(rdma_trace("export", *words, folder).stdout)["traceEvents"]
        return {event["args"]["wr_id"]: event["ts"] / 1e6 for event in events if event["ph"] == "b"}

    times = posts()
    assert sorted(posts("--rank", "0,2-3")) == [10, 12, 13]
    assert list(posts("--begin", times[11] - 1e-6, "--end", times[12] + 1e-6)) == [11, 12]
    for words, message in ((["--rank", "3-1"], "takes ranks"), (["--rank", "9"], "has rank 9"),
                           (["--end", "soon"], "takes seconds"),
                           (["--begin", "2", "--end", "1"], "is after")):
        result = rdma_trace("export", *words, folder)
        assert result.returncode == 2 and message in result.stderr and not result.stdout
