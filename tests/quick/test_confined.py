# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Tracing a program that has a seccomp filter, or a limit on its address space."""
import json
import os
import platform
import re
import signal
from pathlib import Path

import pytest

from lib.dump import started
from lib.record import Record, processes, sends
from lib.util import wait_until

MIB = 1 << 20


def status(pid, key):
    return re.search(rf"^{key}:\s*(\w+)", Path(f"/proc/{pid}/status").read_text(), re.M)[1]


reads_filters = pytest.mark.skipif(
    os.geteuid() != 0 or status("self", "Seccomp") != "0" or platform.machine() != "x86_64",
    reason="only root with no filter reads another's, and only on x86-64")


def size(pid):
    return int(status(pid, "VmSize")) * 1024


def working(host, *command, **how):
    job = host.start(command, **how)
    job.wait_for("working")
    return job


def survived(job):
    job.signal(signal.SIGTERM)
    return job.wait().stdout.endswith("ended well\n")


def attach(host, pid, **how):
    record = Record(host, "sleep 0.05", "--pid", pid, **how)
    record.job.wait(check=False)
    return record


def counted(host, pid):
    result = host.run(["rdma-trace", "top", "--json", "-i", 0.1, "--pid", pid], check=False)
    qps = json.loads(result.stdout)["qps"] if result.stdout else []
    return any(qp["sends_per_second"] for qp in qps), result.stderr


@reads_filters
@pytest.mark.parametrize("rule", ["listed", "executable-memory"])
def test_a_filter_that_allows_our_calls_is_no_obstacle(host, rule):
    """`listed` kills for any call that attachment_calls.h lacks."""
    job = working(host, "confined", "after", rule)
    for _ in range(2):
        assert attach(host, job.pid).wait().posted
    assert counted(host, job.pid) == (True, "")
    assert survived(job)


@reads_filters
@pytest.mark.parametrize("when, rule, call, counts", [
    ("after", "kill=socket", "socket", True), ("thread", "kill=socket", "socket", True),
    ("after", "trap=munmap", "munmap", False), ("after", "writable-memory", "mmap", False)])
def test_a_forbidden_call_is_named_and_not_made(host, when, rule, call, counts):
    job = working(host, "confined", when, rule)
    record = attach(host, job.pid).wait(2)
    assert f"seccomp filter that forbids {call}()" in record.job.stderr
    assert not record.folder.exists()
    has_counters, said = counted(host, job.pid)
    assert has_counters == counts and (f"forbids {call}()" in said) != counts
    assert survived(job)


def test_a_failed_verb_opens_no_file_while_nobody_records(host):
    assert survived(working(host, "confined", "after", "kill=openat"))


@reads_filters
def test_a_call_that_fails_is_reported(host):
    job = working(host, "confined", "after", "errno=socket")
    assert "could not join" in attach(host, job.pid).job.stderr
    assert survived(job)


def test_a_filter_that_cannot_be_read_is_refused(host):
    job = working(host, "confined", "after", "kill=acct", user=True)
    assert "cannot be read from here" in attach(host, job.pid, user=True).wait(2).job.stderr
    assert survived(job)


@pytest.mark.parametrize("runtime, own, said", [
    ("kill=acct", "none", "recorded"), ("kill=membarrier", "none", "forbids membarrier()"),
    ("kill=acct", "after", "cannot be read from here")])
def test_inside_a_container_its_own_filter_is_tried(host, runtime, own, said):
    work = host.mkdtemp()
    line = (f"confined {own} kill=socket >{work}/out & until [ -s {work}/out ]; do sleep 0.02; "
            f"done; rdma-trace record -o {work}/trace --pid $! sleep 0.05; kill $!; wait $!")
    assert said in host.run(["confined", "exec", runtime, "sh", "-c", line]).stderr


@reads_filters
def test_a_filter_that_comes_during_a_recording_ends_it(host):
    job = working(host, "confined", "signal", "trap=munmap")
    record = Record(host, None, "--pid", job.pid)
    record.job.wait_for("recording")
    job.signal(signal.SIGUSR1)
    wait_until(lambda: status(job.pid, "Seccomp") == "2", "the filter")
    record.job.signal(signal.SIGINT)
    record.job.wait(check=False)
    assert "forbids munmap()" in record.notes["problems"][0]
    assert survived(job)


@pytest.mark.parametrize("threads", [False, True], ids=["one-thread", "threads"])
def test_the_address_space_is_given_back(host, threads):
    if threads:
        pipe = host.mkdtemp() / "input"
        os.mkfifo(pipe)
        held = os.open(pipe, os.O_RDWR)
        pid, step = working(host, "sh", "-c", f"exec fake-load <{pipe}").pid, None
    else:
        puppet = started(host)
        pid, step = puppet.pid, puppet.do

    def mapped():
        if step:
            step("poll_cq")
        # Without what malloc reserves for each thread, which comes and goes.
        ranges = re.findall(r"^(\w+)-(\w+) rw", Path(f"/proc/{pid}/maps").read_text(), re.M)
        return sum(int(end, 16) - int(start, 16) for start, end in ranges)

    before = mapped()
    for buffer in "4M", "128M":
        record = Record(host, None, "--pid", pid, "-b", buffer)
        record.job.wait_for("recording")
        wait_until(lambda: mapped() > before + 48 * MIB, "the ring")
        record.job.signal(signal.SIGINT)
        record.job.wait(check=False)
        wait_until(lambda: mapped() < before + 4 * MIB, "the ring to go")
    if threads:
        os.close(held)


LIMITED = "ulimit -v 500000; exec confined none none 400"


def test_attaching_leaves_a_limited_program_its_room(host):
    job = working(host, "sh", "-c", LIMITED)
    assert attach(host, job.pid).wait().posted
    assert survived(job)


@pytest.mark.parametrize("before", [[], ["prlimit", "--as=512000000"]], ids=["inside", "outside"])
def test_recording_leaves_a_limited_program_its_room(host, before):
    folder = host.mkdtemp() / "trace"
    job = working(host, *before, "rdma-trace", "record", "-o", folder, "sh", "-c", LIMITED)
    assert survived(job) and re.search(r"recorded \d\d+ events, 0 lost", job.stderr)


def test_a_program_at_its_limit_is_refused(host):
    puppet = started(host)
    host.run(["prlimit", "--pid", puppet.pid, f"--as={size(puppet.pid) + MIB}"])
    assert "limit on address space" in attach(host, puppet.pid).wait(2).job.stderr
    assert "limit on address space" in counted(host, puppet.pid)[1]
    puppet.do(*sends(1))


def test_a_killed_tools_request_is_not_taken_later(host):
    puppet = started(host)
    pid, others = puppet.pid, processes(host, "rdma-trace|rdma-recorder")
    Record(host, None, "--pid", pid).job.wait_for("recording")
    # The recorder stays, so the process would get its ring if it asked.
    tools = [pid for pid in processes(host, "rdma-trace|rdma-recorder") if pid not in others]
    [holder] = [pid for pid in tools if int(status(pid, "PPid")) in tools and
                int(status(int(status(pid, "PPid")), "PPid")) in tools]
    os.kill(holder, signal.SIGKILL)
    host.run("sleep 4.1")
    puppet.do("poll_cq")
    assert "rdma-trace-ring" not in Path(f"/proc/{puppet.pid}/maps").read_text()
