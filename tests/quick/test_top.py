# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The forms of `rdma-trace top`."""
import ctypes
import json
import os
import random
import re
import shutil
import signal
from pathlib import Path

import pytest

from lib import fake
from lib.record import Puppet, sends
from lib.steps import Steps
from lib.top import COUNTERS, Screen, sample, top
from lib.util import wait_until

ODD_NAME = 'a"b\\c\x1b[2J\n'
NEEDS_ROOT = pytest.mark.skipif(os.geteuid() != 0, reason="needs a second user, or a mount")
# No other test's process is in this job.
JOB = str(os.getpid())


@pytest.fixture
def stalled(host, build):
    """The pid of a process with an odd name, three sends done and one waiting."""
    puppet = Puppet(host)
    program = host.mkdtemp() / ODD_NAME
    shutil.copy(build.bin / "fake-verbs", program)
    host.start([*(word.replace("fake-verbs", '"$0"') for word in puppet.command), program],
               env=COUNTERS)
    puppet.do(*sends(3), fake.request(4, 1000), "post_send")
    yield puppet.pid
    puppet.close()


@pytest.fixture
def start(host):
    """Starts a process with counters, and returns its puppet."""
    puppets = []

    def start(env, program="fake-verbs", **how):
        puppet = Puppet(host)
        puppets.append(puppet)
        puppet.job = host.start([word.replace("fake-verbs", str(program))
                                 for word in puppet.command], env={**COUNTERS, **env}, **how)
        puppet.do()
        return puppet

    yield start
    for puppet in puppets:
        puppet.orders.close()


def slurm_rank(rank, job=JOB):
    return {"SLURM_JOB_ID": job, "SLURM_STEP_ID": 0, "SLURM_PROCID": rank,
            "SLURM_STEP_NUM_TASKS": 4}


def top_of_all(host, *options, **how):
    return host.run(["rdma-trace", "top", "--interval", 0.05, *options], **how)


def chosen(host, *options):
    return [qp["pid"] for qp in json.loads(top_of_all(host, "--json", *options).stdout)["qps"]]


def test_once(host, stalled):
    summary, heading, line = top(host, stalled, "--once", "--sort", " Bytes").splitlines()
    assert summary == "Processes: 1   QPs: 1   stalled: 1   with errors: 0"
    assert "\x1b" not in line and line.index("STALLED") == heading.index("STATUS")
    start = heading.index("TX/s") - 1
    row = dict(zip(heading[start:].split(), line[start:].split()))
    assert (row["SQ"], row["TX"], row["TXB"], row["TYPE"]) == ("1", "4", "1.2k", "RC")
    _, heading, line = top(host, stalled, "--view=CQS").splitlines()
    assert line[:heading.index("JOB")].split()[-4:] == ["3", "0", "0", "-"]
    assert "STALLED" in top(host, stalled, "--view=processes")


def test_a_name_stays_text_in_json(host, stalled):
    assert sample(host, stalled)["qps"][0]["process"] == ODD_NAME


def test_prometheus(host, stalled):
    label = r'\w+="(?:[^"\\\n]|\\[\\"n])*"'
    values = {}
    for line in top(host, stalled, "--prometheus").splitlines():
        if not line.startswith("#"):
            name, labels, value = re.fullmatch(
                rf"rdma_trace_(\w+){{({label}(?:,{label})*)}} ([\d.]+)", line).groups()
            values[name, *re.findall(r'(?:opcode|status|le)="([^"]*)"$', labels)] = float(value)
    assert values["qp_sends_total", "IBV_WR_SEND"] == 4
    assert values["qp_sent_bytes_total", "IBV_WR_SEND"] == 3 * 64 + 1000
    assert values["cq_completions_total", "IBV_WC_SUCCESS"] == 3
    assert values["qp_stalled",] == values["qp_outstanding_sends",] == 1
    assert values["qp_latency_seconds_bucket", "+Inf"] == values["qp_latency_seconds_count",] == 3


def test_a_process_has_its_rank_job_and_settings(host, start):
    settings = {"NCCL_IB_HCA": "mlx5_0", "UCX_TLS": ODD_NAME, "FI_PROVIDER": ""}
    pid = start({**slurm_rank(3), **settings, "TOKEN": "secret"}).pid
    counted = sample(host, pid)
    [process] = counted["processes"]
    wanted = {"pid": pid, "process": "fake-verbs", "uid": os.getuid(), "rank": 3, "job_size": 4,
              "job": f"{JOB}.0", "slurm_job": JOB, "settings": settings, "environment": "whole"}
    assert {key: process[key] for key in wanted} == wanted
    assert counted["qps"][0]["rank"] == counted["cqs"][0]["rank"] == 3
    assert "secret" not in json.dumps(counted)
    for view in "qps", "cqs", "processes":
        _, heading, line = top(host, pid, "--view", view).splitlines()
        assert line.split()[:3] == [str(pid), "3", "fake-verbs"]
        assert line.index(f"Slurm job {JOB}") == heading.index("JOB")
    assert re.search(rf'^rdma_trace_process_info{{pid="{pid}",.*,rank="3",launcher_job="{JOB}.0",'
                     rf'slurm_job="{JOB}".*}} 1$', top(host, pid, "--prometheus"), re.M)


def test_a_jobs_name_stays_text(host, start):
    pid = start({"PMIX_RANK": 0, "PMIX_NAMESPACE": ODD_NAME}).pid
    assert sample(host, pid)["processes"][0]["job"] == ODD_NAME
    for form in "--view=qps", "--view=processes":
        assert len(top(host, pid, form).replace("\x1b", "\n").splitlines()) == 3
    assert r'launcher_job="a\"b\\c\\x1b[2J\\x0a"' in top(host, pid, "--prometheus")


def test_a_job_is_chosen_and_its_stalled_rank_comes_first(host, start):
    second, first, stuck = (start(slurm_rank(rank)) for rank in (1, 0, 2))
    no_rank = start({"SLURM_JOB_ID": JOB})
    other = start(slurm_rank(0, job=f"{JOB}0"))
    stuck.do(fake.request(1, 64), "post_send")
    assert chosen(host, "--job", JOB)[0] == stuck.pid
    assert chosen(host, "--job", JOB, "--sort=rank") == [
        first.pid, second.pid, stuck.pid, no_rank.pid]
    lines = top_of_all(host, "--job", JOB, "--view=processes").stdout.splitlines()
    assert lines[2].split()[:2] == [str(stuck.pid), "2"]
    assert top(host, other.pid, "--job", JOB).startswith(f"No process in job {JOB} has counters.")


@NEEDS_ROOT
def test_a_user_is_chosen(host, start):
    root, nobody = start(slurm_rank(0)), start(slurm_rank(1), user=True)
    assert chosen(host, "--job", JOB, "--user", "nobody") == [nobody.pid]
    assert chosen(host, "--job", JOB, "--user", 0) == [root.pid]
    assert top(host, nobody.pid, "--view=processes").splitlines()[2].split()[3] == "nobody"


@NEEDS_ROOT
def test_a_process_whose_job_cannot_be_read_is_named(host, build, start):
    # The kernel hides the environment of a program that its user may run but not read.
    program = shutil.copy(build.bin / "fake-verbs", host.mkdtemp())
    os.chmod(program, 0o711)
    pid = start(slurm_rank(1), program, user=True).pid
    [process] = sample(host, pid, user=True)["processes"]
    assert (process["environment"], process["rank"], process["settings"]) == (
        "unreadable", None, None)
    result = top_of_all(host, "--pid", pid, "--job", JOB, user=True)
    assert result.stdout.startswith("No process")
    assert result.stderr.count(f"process {pid} is left out") == 1


def test_the_peer(host, stalled):
    [qp] = sample(host, stalled)["qps"]
    # fake-verbs connects its QP to itself.
    number, gid = qp["qp_num"], qp["peer"]["gid"]
    assert f" {number}@lid1 " in top(host, stalled)
    assert f'id="{qp["id"]}",peer_qp_num="{number}",peer_lid="1",peer_gid="{gid}"}} 1\n' in top(
        host, stalled, "--prometheus")


def keep_fresh(host, file, *prefix):
    job = host.start([*prefix, "rdma-trace", "top", "--prometheus", "--textfile", file,
                      "--interval", 0.05, "--job", JOB])
    wait_until(file.exists, "the textfile")
    return job


def wait_for_metric(file, pattern):
    wait_until(lambda: re.search(rf"^rdma_trace_{pattern}$", file.read_text(), re.M), pattern)


def test_the_textfile_follows_the_processes(host, start):
    file = host.mkdtemp() / "rdma.prom"
    job = keep_fresh(host, file, "nohup")
    puppet = start(slurm_rank(2))
    wait_for_metric(file, 'process_info.*rank="2".* 1')
    job.signal(signal.SIGHUP)
    with file.open() as opened_before:
        puppet.do(fake.request(1, 64), "post_send")
        wait_for_metric(file, "qp_stalled.* 1")
        assert re.search(r"^rdma_trace_qp_stalled.* 0$", opened_before.read(), re.M)
    puppet.close()
    wait_until(lambda: "{" not in file.read_text(), "the process's series to go")
    assert job.running and file.stat().st_mode & 0o777 == 0o644


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGINT, signal.SIGTERM])
def test_a_signal_removes_the_textfile(host, number):
    folder = host.mkdtemp()
    job = keep_fresh(host, folder / "rdma.prom")
    job.signal(number)
    result = job.wait()
    assert (result.stdout, result.stderr, os.listdir(folder)) == ("", "", [])


def test_a_textfile_that_is_written_once_stays(host, stalled):
    file = host.mkdtemp() / "rdma.prom"
    assert top(host, stalled, "--prometheus", "--once", "--textfile", file) == ""
    assert re.search(r"^rdma_trace_qp_stalled.* 1$", file.read_text(), re.M)


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: os.symlink("other", path)])
def test_a_textfile_replaces_only_a_regular_file(host, make):
    file = host.mkdtemp() / "rdma.prom"
    make(file)
    before = file.lstat()
    result = top_of_all(host, "--prometheus", "--textfile", file, check=False)
    assert result.returncode == 2 and f"{file}: it is not a regular file" in result.stderr
    assert file.lstat() == before


@NEEDS_ROOT
def test_a_full_disk_leaves_no_stale_textfile(host, start):
    folder = host.mkdtemp()
    # Room for two files of one page: those with no series.
    job = host.start(["unshare", "--mount", "sh", "-c", f"""
        mount -t tmpfs -o nr_blocks=2 tmpfs {folder} || exit
        rdma-trace top --prometheus --textfile {folder}/rdma.prom -i 0.05 --job {JOB}
        echo $?; ls -A {folder}"""])
    inside = Path(f"/proc/{job.pid}/root{folder}")
    wait_until((inside / "rdma.prom").exists, "the textfile")
    for rank in range(4):
        start(slurm_rank(rank))
    result = job.wait()
    assert result.stdout == "2\n" and "rdma.prom: No space left on device" in result.stderr


def test_a_signal_ends_a_measurement_with_no_output(host, stalled):
    job = host.start(["rdma-trace", "top", "--json", "--pid", stalled, "--interval", 3600])
    wait_until(lambda: "poll" in Path(f"/proc/{job.pid}/wchan").read_text(), "top to wait")
    job.signal(signal.SIGTERM)
    result = job.wait(check=False)
    assert (result.returncode, result.stdout) == (128 + signal.SIGTERM, "")


def test_the_live_view_with_ten_thousand_qps(host, devices):
    program = Steps(host, "10000", "many-objects", pauses=1, env={**COUNTERS, **devices})
    screen = Screen(host, "--pid", program.job.pid)
    first = screen.wait_for("1-21 of 10000")[3]
    screen.press("End")
    last = screen.wait_for("9980-10000 of 10000")[-1]
    assert int(last.split()[4]) > int(first.split()[4])
    screen.press("r", "Home", "s")
    assert screen.wait_for("sort (bytes)")[3].split()[4] == last.split()[4]
    screen.press("v")
    screen.wait_for("EMPTY POLLS")
    screen.press("v")
    heading, line = screen.wait_for("1-1 of 1)")[2:4]
    assert line[:heading.index("STATUS")].split()[-1] == "10000"
    screen.quit()


def test_nonsense_in_the_memory_does_no_harm(host):
    libc = ctypes.CDLL(None)
    libc.shmat.restype = ctypes.c_void_p
    slots, noise = 64, random.Random(1)
    content = b"rdma-counters-2\0\xff\xff\xff\xff".ljust(1984, b"\0") + b"".join(
        (1 + slot % 2).to_bytes(4, "little") + noise.randbytes(1980) for slot in range(1, slots))
    segment = libc.shmget(0, len(content), 0o1600)
    memory = libc.shmat(segment, None, 0)
    libc.shmctl(segment, 0, None)
    ctypes.memmove(memory, content, len(content))
    try:
        counted = json.loads(top(host, os.getpid(), "--json"))
        assert len(counted["qps"]) + len(counted["cqs"]) == slots - 1
        for form in "--view=qps", "--view=cqs", "--view=processes", "--prometheus":
            assert not re.search(r"[\0-\t\v-\x1f\x7f-\x9f\ufffd]", top(host, os.getpid(), form))
    finally:
        libc.shmdt(ctypes.c_void_p(memory))


def test_no_counters_says_how_to_get_them(host):
    assert "RDMA_CORE_TRACE=counters" in top(host, os.getpid(), "--once")


@pytest.mark.parametrize("options, cause", [
    ("--sort speed", "stall, bytes, ops"), ("--interval 0", "from 0.05"),
    ("--json --prometheus", "choose one"), ("--pid 99999999", "no process 99999999"),
    ("--user no-such-user", 'no user "no-such-user"'), ("--job ' '", "--job is empty"),
    ("--textfile a.prom", "needs --prometheus"), ("--prometheus --textfile ''", "is empty"),
    ("--prometheus -i 3600 --textfile missing/a.prom", "missing/a.prom: No such file"),
])
def test_bad_options(host, options, cause):
    result = host.run(f"rdma-trace top {options}", check=False)
    assert result.returncode == 2 and cause in result.stderr and not result.stdout
