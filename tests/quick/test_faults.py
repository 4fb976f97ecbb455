# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Whatever goes wrong around a traced program, its results stay and it is not held up."""
import itertools
import os
import signal

import pytest

from lib.build import release
from lib.lttng import Daemon, protocol
from lib.record import Puppet, Record, consumer_stopped, sends
from lib.steps import Steps
from safety.builds import HELPER, LIBRARY, MODULE, install
from safety.faults import ASKED, fill, load, mount_small, start_and_stop
from safety.modes import MARK, Modes, marks


def test_daemon_killed_and_restarted(host):
    with Daemon(host) as daemon:
        daemon.lttng(["create"], ["enable-event", "-u", "rdma_core_*"], ["start"])
        program = load(host, 2)
        daemon.job.kill()
    program.resume()
    with Daemon(host) as daemon, daemon.record() as session:
        daemon.wait_for_program(program.job.pid)
        assert program.finish()["stderr"] == []
    assert marks(session.path) == [program.job.pid]


def test_daemon_stopped(host, host_lttng):
    """A running program goes on, and a new one waits only for LTTng's time-out."""
    with host_lttng.record() as session:
        running = load(host, 2)
        host_lttng.job.signal(signal.SIGSTOP, group=True)
        try:
            running.resume()
            host.run(["awkward", "fork-storm"], env={"LTTNG_UST_REGISTER_TIMEOUT": None})
            assert running.finish()["stderr"] == []
        finally:
            host_lttng.job.signal(signal.SIGCONT, group=True)
    assert marks(session.path)[0] == running.job.pid


def test_stopped_consumer_loses_events_and_the_report_says_so(host, backend):
    puppet = Puppet(host)
    record = Record(host, puppet.command, "--buffer-size", "64K", backend=backend)
    puppet.do()
    with consumer_stopped(host, backend):
        for _ in range(os.cpu_count()):
            puppet.do(*sends(1000))
    puppet.close()
    _, lost, _ = record.wait().summary
    assert lost > 0
    assert "lost" in host.run(["rdma-trace", "report", record.folder]).stdout


def test_full_disk(host, backend):
    disk = mount_small(host, "256k")
    result = host.run(["rdma-trace", "record", "-o", disk / "trace", "--backend", backend, "--",
                       "awkward", "flood"])
    assert result.stdout == "done\n" and "full" in result.stderr


@pytest.mark.parametrize("left_over",
                         ["true", f"truncate -s 4096 /dev/shm/lttng-ust-wait-{protocol()}"],
                         ids=["no-file", "file-without-a-page"])
def test_full_shm_keeps_lttng_out(host, left_over):
    host.run(left_over)
    fill(host, "/dev/shm")
    result = host.run(["awkward", "fork-storm"], env={"RDMA_CORE_TRACE": "lttng"})
    assert result.stderr == "rdma-core-trace: not tracing with LTTng: /dev/shm is full or " \
                            "cannot be written\n"


def test_shm_fills_before_the_buffers_are_made(host):
    with Daemon(host) as daemon:
        program = load(host, 2)
        fill(host, "/dev/shm")
        # LTTng 2.16's consumer aborts.
        with daemon.record(start=False, check=False) as session:
            host.run(["lttng", "start", session.name], check=False)
            program.resume()
            host.run(["awkward", "plain"])
            assert program.finish()["stderr"] == []
    assert marks(session.path) == []


def test_few_descriptors(host, build, host_lttng):
    modes = Modes(host, build)
    with host_lttng.record():
        for spare in 0, 1, 2, 3, 8, 31:
            command = ["awkward", "few-descriptors", spare]
            assert modes.run(command, {}) == modes.run(command, modes.stock_env)
    assert "too few descriptors" in modes.run(command, {"RDMA_CORE_TRACE": "lttng"})[2]


def test_no_descriptors_when_a_session_starts(host, host_lttng):
    program = Steps(host, "no-descriptors-later", "awkward", pauses=1, env=ASKED)
    with host_lttng.record(start=False) as session:
        host.run(["lttng", "start", session.name], check=False)
        assert program.finish()["stderr"] == []


@pytest.mark.parametrize("onwards", ["", "+"], ids=["one", "all-later"])
def test_each_allocation_fails_in_turn(host, host_lttng, onwards):
    """The trace is whole, or it says `untraced`, or standard error says why there is none."""
    jobs = []
    with host_lttng.record("rdma_core_verbs:*") as session:
        for number in itertools.count(1):
            jobs.append(host.start(["awkward", "allocate"], env={
                "LD_PRELOAD": "libno-memory.so", "REFUSE": f"{number}{onwards}",
                "RDMA_CORE_TRACE": "lttng,counters"}))
            if "refused" not in jobs[-1].wait().stderr:
                break
    whole = session.trace.of(jobs.pop().pid)
    assert len(jobs) > 15 and whole.named("post_send", wr_id=MARK) and not whole.named("untraced")
    assert whole.named("gid") and whole.named("attach_mcast") and whole.named("post_bind_mw")
    for number, job in enumerate(jobs, 1):
        trace = session.trace.of(job.pid)
        assert trace.counts() == whole.counts() or trace.named("untraced") or \
            (not trace and "not tracing" in job.stderr), number


def upgrade(folder, name, version):
    """As dpkg and rpm do it: a new file, renamed into place."""
    old, new = (f"{text}\0".encode() for text in (release(), version or release()))
    (folder / "new").write_bytes((folder / name).read_bytes().replace(old, new))
    (folder / "new").rename(folder / name)


@pytest.fixture
def installed(host, build):
    folder = install(host, build, "libibverbs.so.1", LIBRARY, MODULE, HELPER)
    host.env["LD_LIBRARY_PATH"] = f"{folder}:{build.lib}"
    return folder


@pytest.mark.parametrize("change", ["upgrade", "remove"])
def test_subpackage_changes_under_a_traced_program(host, installed, host_lttng, change):
    program = Steps(host, "open-again", "awkward", pauses=1, env=ASKED)
    for name in LIBRARY, MODULE:
        if change == "upgrade":
            upgrade(installed, name, "99.9")
        else:
            (installed / name).unlink()
    with host_lttng.record() as session:
        assert program.finish()["stderr"] == []
    assert marks(session.path) == [program.job.pid]


@pytest.mark.parametrize("version, traced", [(None, 1), ("99.9", 0)], ids=["same", "next"])
def test_upgrade_before_the_module_is_loaded(host, installed, version, traced):
    program = Steps(host, "open-again", "awkward", pauses=1)
    for name in LIBRARY, MODULE:
        upgrade(installed, name, version)
    with Daemon(host) as daemon, daemon.record() as session:
        assert program.finish()["stderr"] == []
    assert len(marks(session.path)) == traced


def test_started_and_stopped_under_load(host, host_lttng):
    start_and_stop(host, host_lttng, 20)
