# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""rdma-trace record through the ring: what the host sees, and what survives."""
import json
import os
import re
import signal
import time

import pytest

from lib import ctf
from lib.ctf import count_events
from lib.fake import DEVICES, READ, REM_ACCESS_ERR, SEND, WRITE, request
from lib.readers import findings, report
from lib.record import (Puppet, Record, consumer_stopped, failed_send, fake_line, leftovers, load,
                        processes, sends)
from lib.util import wait_until
from safety.faults import fill, mount_small

MIB = 1 << 20


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_nothing_is_left_in_the_host(host, host_lttng):
    def look(puppet):
        puppet.do(*sends(1))
        return [host.run(f"{command} /proc/{puppet.pid}/{name}").stdout for command, name in
                [("ls", "fd"), ("grep Threads", "status"), ("cat", "task/*/children"),
                 ("grep -E '^Sig(Blk|Ign|Cgt)'", "status")]]

    alone, recorded = Puppet(host), Puppet(host)
    host.start(alone.command, env={"RDMA_CORE_TRACE": "off"})
    shared = host.run("ls /dev/shm").stdout
    record = Record(host, recorded.command)
    assert look(recorded) == look(alone)
    assert not re.search("lttng|/dev/shm", host.run(f"cat /proc/{recorded.pid}/maps").stdout)
    assert host.run("ls /dev/shm").stdout == shared
    recorded.close()
    assert record.wait().posted == [1]


@pytest.mark.parametrize("device", DEVICES)
def test_both_back_ends_record_the_same(host, host_lttng, device):
    """One process writes to both, so every field and label must agree, and the clocks."""
    script = "\n".join([request(1, 8, 16), request(2), "post_send", "execute", "execute status=10",
                        "poll_cq", "refuse_qp error=12"])
    with host_lttng.record() as session:
        record = Record(host, f"echo '{script}' | fake-verbs {device}; awkward allocate",
                        env={"RDMA_CORE_TRACE": "lttng"}).wait()
    theirs = [event for event in session.trace if "live_" not in event.name]
    fired = [event for event in record.trace if event.name != "rdma_core_dump:call_stack"]
    assert [(repr(event), event.level) for event in fired] == \
        [(repr(event), event.level) for event in theirs] != []
    for ours, other in zip(fired, theirs):
        assert all(ours.context[key] == other.context[key] for key in ("vpid", "vtid"))
    # In the ring, a call's later events have the time of its first, however long the call takes.
    delays = sorted(ours.time - other.time
                    for last, ours, other in zip([None, *fired], fired, theirs)
                    if last is None or ours.time - last.time > 10)
    # LTTng is written to first. The margin is for the two readings of the epoch.
    assert -20_000 < delays[0] and delays[len(delays) // 2] < 200_000


@pytest.mark.parametrize("entries", [[8], [8, 16]])
def test_a_shared_queue_is_filled(host, entries):
    """One entry takes the fast path."""
    words = " ".join(f"sge={length}" for length in entries)
    record = Record(host, f"seq -f 'post_recv wr_id=%g {words}' 200 | fake-verbs mlx5_0 srq").wait()
    srq = record.trace.one("create_srq")["srq"]
    posted = record.trace.named("post_srq_recv", srq=srq, sge_length=entries)
    refused = record.trace.named("post_srq_recv_failed", srq=srq, length=sum(entries),
                                 num_sge=len(entries), index=0, errno="ENOMEM")
    assert posted and refused
    assert posted.column("wr_id") + refused.column("wr_id") == list(range(1, 201))


def test_a_trace_is_short_whatever_is_posted(host):
    """In full, a send and its completion take over 230 bytes."""
    for opcode in SEND, WRITE, READ:
        work = [request(1, 64, opcode=opcode), "post_send", "execute", "poll_cq"] * 500
        record = Record(host, fake_line(*work)).wait()
        assert len(record.trace.named("completion")) == 500
        assert sum(file.stat().st_size for file in record.folder.rglob("requests_*")) < 500 * 175


def test_many_threads_share_a_few_files(host, devices):
    record = Record(host, load(devices, 6400, 64)).wait()
    posts = record.trace.named("rdma_core_verbs:post_send")
    assert len({event.context["vtid"] for event in posts}) == 64 and len(posts) == 6400
    assert len(list((record.folder / "ring").iterdir())) == 3 and record.summary[1] == 0


def test_the_chunks_of_dead_processes_are_used_again(host):
    """Each leaves one open, and there are 16 for each CPU."""
    count = 24 * os.cpu_count()
    record = Record(host, f"for _ in $(seq {count}); do {fake_line(*sends(1))}; sleep 0.03; done",
                    "-b", "64k").wait()
    assert record.posted == [1] * count


def test_killing_every_process_leaves_a_trace_that_says_so(host):
    puppet = Puppet(host)
    record = Record(host, puppet.command)
    puppet.do(*sends(3), *failed_send(4, REM_ACCESS_ERR))
    wait_until(lambda: len(ctf.read(record.folder).named("rdma_core_verbs:post_send")) == 4,
               "the events to reach the disk")
    os.kill(*processes(host, "rdma-recorder"), signal.SIGKILL)
    puppet.do(*sends(1, 5))
    os.kill(-record.job.pid, signal.SIGKILL)
    wait_until(lambda: not leftovers(host), "all of it to die")
    assert record.posted == [1, 2, 3, 4] and findings(record.folder)
    assert "cut short" in " ".join(report(record.folder)["warnings"])


@pytest.mark.parametrize("delay", [0.2, 0.3, 0.45])
def test_a_kill_under_load_leaves_whole_packets(host, devices, delay):
    record = Record(host, load(devices, 10**9, 2, 10**9), "--max-size", "4M")
    wait_until(lambda: list(record.folder.glob("ring/requests_dropped")), "the limit")
    time.sleep(delay)
    os.kill(*processes(host, "rdma-recorder"), signal.SIGKILL)
    os.kill(-record.job.pid, signal.SIGKILL)
    wait_until(lambda: not leftovers(host), "all of it to die")
    assert count_events(record.folder) == report(record.folder)["events"] > 10000


def test_the_program_outlives_its_recorder(host):
    puppet = Puppet(host)
    record = Record(host, puppet.command, "-b", "64k")
    puppet.do()
    os.kill(*processes(host, "rdma-recorder"), signal.SIGKILL)
    puppet.do(*sends(2000))
    puppet.close()
    assert "did not end in order" in record.wait().job.stderr


@pytest.mark.parametrize("limit", ["0", "1G"])
def test_a_full_disk_leaves_a_trace_and_counts_what_it_lacks(host, devices, limit):
    disk, copy = mount_small(host, "2M"), host.mkdtemp()
    result = host.run(["rdma-trace", "record", "-o", disk / "trace", "--max-size", limit, "--",
                       *load(devices, 50_000)])
    host.run(["cp", "-r", disk / "trace", copy])
    notes = json.loads((copy / "trace/rdma-trace.json").read_text())
    assert "the disk is full" in result.stderr and notes["ended"]
    assert count_events(copy) == notes["events_recorded"] > 10000
    assert notes["events_recorded"] + notes["events_lost"] + notes["events_dropped"] == \
        sum(notes["counts"].values()) > 150_000
    assert bool(notes["events_dropped"]) == (limit != "0")


def test_a_file_size_limit_costs_nothing(host):
    folder = host.mkdtemp() / "trace"
    result = host.run(["prlimit", f"--fsize={MIB}", "rdma-trace", "record", "-o", folder, "sh",
                       "-c", fake_line(*sends(100))])
    assert " 0 lost" in result.stderr
    assert len(ctf.read(folder).named("completion")) == 100


def test_256_recordings_at_once_are_whole_with_no_room_in_shm(host):
    fill(host, "/dev/shm")
    work = host.mkdtemp()
    (work / "script").write_text("\n".join([*sends(50), ""]))
    result = host.run("for i in $(seq 256); do rdma-trace record -o trace$i -- "
                      "fake-verbs mlx5_0 <script >/dev/null & done; wait", cwd=work)
    lines = {re.sub(r"\d+$", "", line) for line in result.stderr.splitlines()}
    each = count_events(work / "trace1")
    assert lines == {f"rdma-trace: recorded {each} events, 0 lost. Next: rdma-trace report trace"}
    assert each > 150 and report(work)["events"] == 256 * each


def test_max_size_keeps_the_objects_the_failures_and_the_newest(host):
    puppet = Puppet(host)
    record = Record(host, puppet.command, "--max-size", "1 MiB")
    puppet.do("refuse_cq error=22")
    for first in range(1, 8001, 500):
        puppet.do(*sends(500, first))
        assert size_of(record.folder) <= MIB
    puppet.do(*failed_send(8001, REM_ACCESS_ERR))
    puppet.close()
    notes, posted = record.wait().notes, record.posted
    assert MIB / 2 < size_of(record.folder) <= MIB
    assert posted == list(range(posted[0], 8002)) and posted[0] > 1
    assert all(map(record.trace.one, ["create_qp", "create_cq_failed", "completion_failed"]))
    assert notes["counts"]["rdma_core_verbs:post_send"] == 8001
    assert notes["events_dropped"] == sum(notes["counts"].values()) - len(record.trace)
    assert f"dropped {notes['events_dropped']} older ones to fit 1.0 MiB" in record.job.stderr
    assert record.summary == (len(record.trace), 0, "explain")


def test_max_size_keeps_the_first_and_last_of_a_flood_of_failures(host):
    script = host.mkdtemp() / "script"
    script.write_text("refuse_qp error=12\n" + "refuse_cq error=22\n" * 30000 +
                      "refuse_qp error=13\n")
    record = Record(host, f"fake-verbs mlx5_0 <{script} >/dev/null", "--max-size", "1M").wait()
    assert record.trace.named("create_qp_failed").column("errno") == [12, 13]
    assert record.notes["events_dropped"] and size_of(record.folder) <= MIB


def test_live_objects_stand_in_for_life_cycles_that_were_dropped(host):
    puppet = Puppet(host)
    record = Record(host, puppet.in_background("awkward churn 2000; echo churned; wait"),
                    "--max-size", "1M", "--level", "info")
    record.job.wait_for("churned")
    puppet.do(*failed_send(1, REM_ACCESS_ERR))
    puppet.close()
    own = record.wait().trace.of(puppet.pid)
    assert not own.named("create_qp") and own.one("live_mr")
    assert own.one("live_qp")["qp_num"] == own.one("completion_failed")["qp_num"]
    assert own.one("live_qp").time < own.one("completion_failed").time
    assert record.summary[0] == len(record.trace) and size_of(record.folder) <= MIB


def test_a_child_that_outlives_the_command_is_named_and_goes_on(host):
    puppet = Puppet(host)
    record = Record(host, puppet.in_background("true")).wait()
    assert "1 process outlived the command" in record.job.stderr and record.trace.one("create_qp")
    puppet.do(*sends(100))
    puppet.close()


def test_a_process_that_starts_too_late_says_so(host):
    result = host.run(fake_line(), env={"RDMA_CORE_TRACE_RING": "@rdma-trace-gone"})
    assert "not recorded: `rdma-trace record` has ended" in result.stderr


def test_of_two_recordings_around_a_command_the_inner_gets_it(host, backend):
    inner = host.mkdtemp() / "trace"
    outer = Record(host, ["rdma-trace", "record", "-o", inner, "--backend", backend, "sh", "-c",
                          fake_line(*sends(1))]).wait()
    assert ctf.read(inner).one("completion") and not outer.trace


def test_a_process_that_writes_over_the_ring_is_reported(host):
    puppet = Puppet(host)
    record = Record(host, puppet.command, "-b", "64k")
    puppet.do()
    with consumer_stopped(host):
        puppet.do(*sends(200))
        maps = open(f"/proc/{puppet.pid}/maps").read()
        # The middle of the first chunk of requests.
        wanted = (68 << 10) + 2000
        parts = [[int(number, 16) for number in part] for part in
                 re.findall(r"^(\w+)-(\w+) \S+ (\w+) .*rdma-trace-ring", maps, re.M)]
        address = next(start + wanted - offset for start, end, offset in parts
                       if 0 <= wanted - offset < end - start)
        with open(f"/proc/{puppet.pid}/mem", "r+b", buffering=0) as memory:
            os.pwrite(memory.fileno(), b"\xff" * 1000, address)
    puppet.close()
    assert "wrote over the ring" in record.wait().job.stderr and record.summary[1] > 0
    assert record.posted[-1] == 200 and record.summary[0] == len(record.trace)
