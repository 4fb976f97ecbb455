# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A command that is started again runs, every attempt is kept, and the readers tell them apart."""
import json
import os
import signal

import pytest

from lib.readers import explain, rdma_trace, redacted, report
from lib.record import Puppet, Record, failed_send, fake_line, processes, sends
from lib.util import wait_until

TORCHRUN = {"RANK": 0, "WORLD_SIZE": 2, "TORCHELASTIC_RUN_ID": "t"}
# The variables of the first attempt, what the second changes, and the folders.
RESTARTS = {
    "torchrun": (TORCHRUN, {"TORCHELASTIC_RESTART_COUNT": 1}, "rank-0", "rank-0.2"),
    "no counter": (TORCHRUN, {}, "rank-0", "rank-0.2"),
    "a new name and size": (TORCHRUN, {"MASTER_PORT": 7, "WORLD_SIZE": 3}, "rank-0", "rank-0.2"),
    "a job of one": ({"PMI_RANK": 0, "PMI_SIZE": 1}, {}, ".", "run-2"),
    "a batch script": ({"SLURM_JOB_ID": 70}, {"SLURM_RESTART_COUNT": 1}, ".", "run-2"),
    "a pod": ({"KUBERNETES_SERVICE_HOST": "192.0.2.1"}, {}, ".", "run-2"),
}


def start(host, folder, variables, commands=sends(1), *options, before=()):
    return host.start([*before, "rdma-trace", "record", "-o", folder, *options, "sh", "-c",
                       fake_line(*commands)], env=variables)


def posted(folder):
    return sorted((qp["attempt"], qp["rank"], qp["send"]["posted"])
                  for qp in report(folder)["queue_pairs"])


@pytest.mark.parametrize("kind", RESTARTS)
def test_each_attempt_runs_and_is_kept(host, kind):
    variables, changes, first, second = RESTARTS[kind]
    folder, rank = host.mkdtemp() / "job", None if first == "." else 0
    start(host, folder, variables).wait()
    before = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    said = start(host, folder, {**variables, **changes}, sends(2)).wait().stderr
    assert f"goes to {folder / second}\n" in said
    assert {file: file.read_bytes() for file in before} == before
    assert (folder / first / "ring").is_dir()
    assert posted(folder) == [(1, rank, 1), (2, rank, 2)]
    assert posted(folder / second) == [(2, rank, 2)]


def test_a_restart_through_lttng(host):
    folder = host.mkdtemp() / "job"
    for count in 1, 2:
        start(host, folder, {"SLURM_JOB_ID": 70}, sends(count), "--backend=lttng").wait()
    assert posted(folder) == [(1, None, 1), (2, None, 2)]


def test_a_containers_first_process_needs_no_variable(host):
    folder = host.mkdtemp() / "job"
    for count in 1, 2:
        start(host, folder, {}, sends(count), before=[
            "unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc"]).wait()
    assert posted(folder) == [(1, None, 1), (2, None, 2)]


def test_each_reader_names_the_attempt(host):
    folder = host.mkdtemp() / "job"
    for rank, commands in (0, failed_send(1, 12)), (1, sends(2)), (0, sends(3)):
        start(host, folder, {**TORCHRUN, "RANK": rank}, commands).wait()
    assert posted(folder) == posted(redacted(folder)) == [(1, 0, 1), (1, 1, 2), (2, 0, 3)]
    verdict = explain(folder)
    assert verdict["warnings"] == ["rank 1 of job t left no trace here in attempt 2"]
    [finding] = verdict["findings"]
    assert finding["attempt"] == 1 and "of attempt 1)" in finding["summary"]
    text = rdma_trace("report", folder).stdout
    assert "Job t, attempt 1: ranks 0-1," in text and "Job t, attempt 2: rank 0," in text
    assert rdma_trace("report", "--full", folder).stdout.count("rank 0, attempt 2\n") == 1
    names = [entry["args"]["name"].partition(":")[0] for entry in json.loads(
        rdma_trace("export", folder).stdout)["traceEvents"] if entry["name"] == "process_name"]
    assert names == ["attempt 1, rank 0", "attempt 1, rank 1", "attempt 2, rank 0"]


def test_the_launcher_restarts_inside_the_recording(host):
    line = "; ".join(f"export RANK={rank} TORCHELASTIC_RESTART_COUNT={count}; "
                     f"{fake_line(*sends(1 + count))}" for count in (0, 1) for rank in (0, 1))
    folder = Record(host, line, env={**TORCHRUN, "RANK": None}).wait().folder
    assert posted(folder) == [(1, 0, 1), (1, 1, 1), (2, 0, 2), (2, 1, 2)]


def test_a_rank_that_was_killed_with_its_recorder(host):
    puppet = Puppet(host)
    record = Record(host, puppet.command, env=TORCHRUN)
    puppet.do(*sends(1))
    wait_until(lambda: any(file.stat().st_size for file in record.folder.rglob("requests_*")),
               "the requests to be written")
    for pid in *processes(host, "rdma-recorder"), puppet.pid:
        os.kill(pid, signal.SIGKILL)
    record.job.wait(check=False)
    start(host, record.folder, TORCHRUN, sends(2)).wait()
    assert posted(record.folder) == [(1, 0, 1), (2, 0, 2)]


def test_a_rank_that_lives_on_is_not_missed(host):
    puppet = Puppet(host)
    record = Record(host, puppet.command, env={**TORCHRUN, "RANK": 1})
    puppet.do(*sends(3))
    for count in 1, 2:
        start(host, record.folder, TORCHRUN, sends(count)).wait()
    puppet.close()
    assert posted(record.wait().folder) == [(1, 0, 1), (1, 1, 3), (2, 0, 2)]
    assert report(record.folder)["warnings"] == []


@pytest.mark.parametrize("variables", [TORCHRUN, {"SLURM_JOB_ID": 70}], ids=["rank", "no rank"])
def test_all_that_race_for_a_folder_run(host, variables):
    folder = host.mkdtemp() / "job"
    for job in [start(host, folder, variables, sends(count)) for count in range(1, 9)]:
        job.wait()
    assert sorted(count for *_, count in posted(folder)) == list(range(1, 9))


def test_other_files_do_not_stop_a_rank(host):
    folder = host.mkdtemp()
    (folder / "lost+found").mkdir()
    start(host, folder, TORCHRUN).wait()
    assert [path.stat().st_mode & 0o777 for path in (folder, folder / "rank-0")] == [0o777, 0o700]
