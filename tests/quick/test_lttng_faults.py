# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""record's LTTng back end: what it leaves opens, keeps to its size, and lacks nothing silently."""
import os
import re
import signal
import time

import pytest

from lib.lttng import protocol, release
from lib.readers import findings, rdma_trace, report
from lib.record import Puppet, Record, failed_send, fake_line, leftovers, processes, sends
from lib.util import wait_until
from safety.faults import mount_small

LTTNG = "--backend=lttng"
MIB = 1 << 20
REM_ACCESS_ERR = 10


def load(requests, rate=1000000):
    return f"LD_PRELOAD=libfake-rdma.so bench-verbs mlx5_0 load {rate} {requests} 1 >/dev/null"


def posted(folder):
    return sum(qp["send"]["posted"] for qp in report(folder)["queue_pairs"])


def size_of(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def shrink_shm(host, mib_per_cpu):
    host.run(f"mount -o remount,size=$(( $(getconf _NPROCESSORS_CONF) * {mib_per_cpu} ))M /dev/shm")


def record_on_small_disk(host, size, command, *options):
    """Returns a copy of the folder, and standard error."""
    disk, copy = mount_small(host, size), host.mkdtemp() / "trace"
    result = host.run(["rdma-trace", "record", LTTNG, "-o", disk / "trace", *options, "--",
                       "sh", "-c", command])
    host.run(["cp", "-r", disk / "trace", copy])
    return copy, result.stderr


def test_the_metadata_is_on_the_disk_before_the_command_runs(host):
    copy = host.mkdtemp() / "metadata"
    folder = host.mkdtemp() / "trace"
    host.run(["rdma-trace", "record", LTTNG, "-o", folder, "--", "sh", "-c",
              f"cp {folder}/ust/uid/*/*/metadata {copy}; {fake_line(*sends(1))}"])
    assert copy.read_bytes() == next(folder.rglob("metadata")).read_bytes()


def test_every_process_is_killed(host):
    puppet = Puppet(host)
    record = Record(host, puppet.command, LTTNG)
    puppet.do(*sends(3))
    wait_until(lambda: "3 posted" in rdma_trace("report", record.folder).stdout, "LTTng's timer")
    victims = [*processes(host, "^(lttng-|rdma-)"), puppet.pid]
    for number in signal.SIGSTOP, signal.SIGKILL:
        for pid in victims:
            os.kill(pid, number)
    record.wait(128 + signal.SIGKILL)
    assert record.posted == [1, 2, 3] and report(record.folder)["cut_short"]


def test_the_consumer_is_killed(host):
    puppet = Puppet(host)
    record = Record(host, puppet.command, LTTNG)
    puppet.do(*sends(1))
    os.kill(*processes(host, "lttng-consumerd"), signal.SIGKILL)
    puppet.close()
    assert "the trace is cut short" in record.wait().job.stderr


def test_a_full_disk_leaves_a_trace_that_opens(host):
    folder, stderr = record_on_small_disk(host, "3M", load(50000), "-b", "4M")
    assert "the disk is full" in stderr
    host.run(["babeltrace2", "-o", "dummy", folder])
    assert 1000 < posted(folder) < 50000 and not report(folder)["whole"]


def test_a_snapshot_leaves_room_for_its_metadata(host):
    command = f"{load(50000)}; {fake_line(*failed_send(1, REM_ACCESS_ERR))}"
    room = 256 * 1024 + os.cpu_count() * 3 * 256 * 1024
    folder, _ = record_on_small_disk(host, room, command, "--flight", "-b", "1M")
    host.run(["babeltrace2", "-o", "dummy", folder])
    assert len(findings(folder)) == 1


def test_max_size_keeps_the_newest_requests(host):
    limit = os.cpu_count() * MIB
    record = Record(host, f"{load(25000 * os.cpu_count(), 200000)}; {fake_line(*sends(1, 7))}",
                    LTTNG, f"--max-size={limit}").wait()
    assert limit / 8 < size_of(record.folder) <= limit
    assert "dropped by --max-size" in record.job.stderr
    found = report(record.folder)
    assert "dropped by --max-size" in found["warnings"][0] and not found["whole"]
    assert [qp["send"]["posted"] for qp in found["queue_pairs"]][-1] == 1
    assert findings(record.folder) == []


def test_max_size_bounds_a_snapshot(host):
    limit = os.cpu_count() * MIB
    record = Record(host, f"{load(50000)}; exit 1", LTTNG, "--flight", f"--max-size={limit}")
    assert size_of(record.wait(1).folder) <= limit and posted(record.folder) > 100


@pytest.mark.parametrize("user, count", [(False, 12), (True, 8)], ids=["root", "user"])
def test_many_recordings_share_a_small_shm(host, user, count):
    """Each runs until all do. An ordinary user's have a daemon each, and so race for the room."""
    shrink_shm(host, 16)
    puppets = [Puppet(host) for _ in range(count)]
    for puppet in puppets:
        (puppet.answers.parent / "orders").chmod(0o666)
    records = [Record(host, puppet.command, LTTNG, user=user) for puppet in puppets]
    for puppet in puppets:
        puppet.do(*sends(20))
    for puppet in puppets:
        puppet.close()
    assert [posted(record.wait().folder) for record in records] == [20] * count
    assert all(report(record.folder)["whole"] for record in records) and not leftovers(host)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs two users")
def test_no_room_for_the_buffers_of_a_second_user(host):
    shrink_shm(host, 8)
    line = fake_line(*sends(1))
    record = Record(host, ["sh", "-c", f'{line}; setpriv --reuid=65534 sh -c "$0"', line], LTTNG,
                    "-b", "4M").wait()
    if release() >= (2, 16):
        # Its consumer aborts, and takes the first user's last events with it.
        assert "the trace is cut short" in record.job.stderr and record.notes["problems"]
    else:
        assert re.search("no room in /dev/shm|could not give it buffers", record.job.stderr)
        assert not report(record.folder)["whole"]


def test_a_process_that_the_daemon_is_late_for_is_named(host):
    go = host.mkdtemp() / "go"
    record = Record(host, f"{fake_line(*sends(1))}; echo ready; until [ -e {go} ]; do sleep 0.05; "
                    f"done; {fake_line(*sends(1, 2))}; echo done", LTTNG,
                    env={"LTTNG_UST_REGISTER_TIMEOUT": 1000})
    record.job.wait_for("ready")
    [daemon] = processes(host, "lttng-sessiond")
    os.kill(daemon, signal.SIGSTOP)
    try:
        go.touch()
        record.job.wait_for("done")
    finally:
        os.kill(daemon, signal.SIGCONT)
    assert record.wait().posted == [1]
    assert re.search(r"process \d+.* missing", record.job.stderr)
    assert not report(record.folder)["whole"]


@pytest.mark.parametrize("user", ["", f"-{os.getuid()}"], ids=["roots", "the users"])
@pytest.mark.parametrize("link", ["ln -s", "ln"])
def test_a_link_at_the_name_of_lttngs_file_is_not_followed(host, user, link):
    name = f"lttng-ust-wait-{protocol()}{user}"
    host.run(f"cd /dev/shm; umask 77; touch victim; {link} /dev/shm/victim {name}")
    result = host.run(fake_line(), env={"RDMA_CORE_TRACE": "lttng"})
    assert "lttng-ust-wait-* is a link" in result.stderr
    assert host.run("stat -c '%s %a' /dev/shm/victim").stdout == "0 600\n"


@pytest.mark.parametrize("option", [LTTNG, "--relay=localhost"])
def test_without_lttng_tools_it_says_what_to_install(host, build, option):
    folder = host.mkdtemp()
    result = host.run(["rdma-trace", "record", option, "/bin/echo", "ran"], check=False,
                      env={"PATH": build.bin}, cwd=folder)
    assert result.returncode == 2 and "Install the lttng-tools package" in result.stderr
    assert not result.stdout and not list(folder.iterdir())


def test_the_tool_does_not_link_to_liblttng_ctl(host, build):
    """Fedora has it only in lttng-tools."""
    assert "lttng" not in host.run(["ldd", build.bin / "rdma-trace"]).stdout


def test_the_end_does_not_wait_for_a_large_trace_to_be_read(host):
    record = Record(host, f"{load(600000)}; echo done", LTTNG)
    record.job.wait_for("done")
    ended = time.monotonic()
    record.wait()
    returned = time.monotonic()
    assert re.search(r"recorded [\d.]+ MiB of events, \d+ lost", record.job.stderr)
    host.run(["babeltrace2", "-o", "dummy", record.folder])
    # A second, or on a busy machine less than it takes to decode the trace.
    assert returned - ended < max(1, time.monotonic() - returned)
