# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Processes that have the same pid, in containers or one after the other, stay apart."""
import json
import shutil
import signal
from pathlib import Path

import pytest

from lib.dump import started
from lib.lttng import Daemon
from lib.readers import edit_metadata, explain, rdma_trace, redacted, report
from lib.record import Puppet, Record, failed_send, fake_line, sends
from lib.util import shell_line

CONTAINER = ["unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc",
             "--kill-child"]
HEALTHY, FAILING = sends(2), [*sends(4), *failed_send(5, 12)]


def contained(*commands):
    """A shell line that has a container's process 1 obey the commands."""
    return f"printf '%s\\n' {shell_line(commands)} | " \
        f"{shell_line(CONTAINER)} fake-verbs mlx5_0 >/dev/null"


def check_apart(*folders):
    """The first process obeyed HEALTHY, and the second FAILING. Returns the report."""
    found = report(*folders)
    [pid] = {process["pid"] for process in found["processes"]}
    assert sorted(process["instance"] for process in found["processes"]) == [1, 2]
    assert sorted((qp["instance"], qp["send"]["posted"]) for qp in found["queue_pairs"]) == \
        [(1, 2), (2, 5)]
    [finding] = explain(*folders)["findings"]
    assert {finding["instance"], *(event["instance"] for event in finding["evidence"])} == {2}
    assert f"process {pid}#2" in finding["summary"]
    assert f"Process {pid}#2 (" in rdma_trace("report", "--full", *folders).stdout
    tracks = [entry["pid"] for entry in json.loads(rdma_trace("export", *folders).stdout)[
        "traceEvents"] if entry["name"] == "process_name"]
    assert len(set(tracks)) == len(tracks) == 2
    return found


def outer_pid(job):
    return int(Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text())


def test_a_pid_is_used_again(host, backend):
    line = "; ".join(
        f"export PMI_RANK={rank} PMI_SIZE=2; echo 499 >/proc/sys/kernel/ns_last_pid; "
        f"{fake_line(*commands)}; sleep 0.02" for rank, commands in enumerate([HEALTHY, FAILING]))
    record = Record(host, [*CONTAINER, "sh", "-c", line], backend=backend).wait()
    assert [process["pid"] for process in record.notes["processes"]] == [501, 501]
    for folder in record.folder, redacted(record.folder):
        assert [process["rank"] for process in check_apart(folder)["processes"]] == [0, 1]


def test_two_containers_run_at_once(host, backend):
    puppets = [Puppet(host), Puppet(host)]
    first, second = (shell_line([*CONTAINER, *puppet.command]) for puppet in puppets)
    record = Record(host, f"{first} & until [ -s {puppets[0].answers} ]; do sleep 0.02; done; "
                    f"{second}; wait", backend=backend)
    puppets[1].do()
    # The providers' own events have no id, only a pid and a QP's number.
    for puppet, commands in zip(puppets, [HEALTHY, FAILING]):
        puppet.do(*commands)
    for puppet in puppets:
        puppet.close()
    check_apart(record.wait().folder)
    assert len({process["outer_pid"] for process in record.notes["processes"]}) == 2
    # With this, only libbabeltrace2 can read it.
    edit_metadata(record.folder, "\nevent {", "\n/* */\nevent {")
    check_apart(record.folder)


def test_a_recorder_that_listed_no_process(host):
    record = Record(host, f"{contained(*HEALTHY)}; {contained(*FAILING)}").wait()
    notes = {**record.notes, "processes": [], "missing_link": None}
    (record.folder / "rdma-trace.json").write_text(json.dumps(notes))
    check_apart(record.folder)


def test_each_container_has_its_own_recording(host):
    """The program gets a namespace of its own, because the recorder's threads take pids too."""
    folder = host.mkdtemp()
    for name, commands in ("a", HEALTHY), ("b", FAILING):
        host.run([*CONTAINER, "rdma-trace", "record", "-o", folder / name, "sh", "-c",
                  contained(*commands)])
    check_apart(folder)


def test_plain_lttng_has_only_the_ids_to_go_by(host):
    with Daemon(host) as daemon:
        folder = host.mkdtemp("plain")
        daemon.lttng(["create", "plain", "--output", folder],
                     ["enable-event", "-u", "rdma_core_verbs:*"], ["start"])
        host.run(f"{contained(*HEALTHY)}; {contained(*FAILING)}")
        daemon.lttng(["destroy"])
    check_apart(folder)


def test_attaching_to_two_containers(host):
    puppets, pids = [], []
    for rank in 0, 1:
        puppets.append(started(host, before=CONTAINER, env={"PMI_RANK": rank, "PMI_SIZE": 2}))
        pids.append(outer_pid(host.jobs[-1]))
    record = Record(host, None, "--pid", ",".join(map(str, pids)))
    record.job.wait_for("recording")
    for puppet, commands in zip(puppets, [HEALTHY, FAILING]):
        puppet.do(*commands)
    record.job.signal(signal.SIGINT)
    record.job.wait(check=False)
    assert [process["rank"] for process in check_apart(record.folder)["processes"]] == [0, 1]
    assert [process["outer_pid"] for process in record.notes["processes"]] == pids


@pytest.mark.parametrize("containers, processes", [((0, 1), 2), ((0, 0), 1)])
def test_dumps_made_inside_containers(host, containers, processes):
    pids, folder = [], host.mkdtemp()
    for _ in set(containers):
        started(host, before=CONTAINER)
        pids.append(outer_pid(host.jobs[-1]))
    for name, container in zip("ab", containers):
        host.run(["nsenter", f"--target={pids[container]}", "--user", "--preserve-credentials",
                  "--pid", "--mount", "rdma-trace", "dump", "--pause=0.1", "--pid=1", "-o",
                  folder / name])
    found = report(folder)
    assert [process["pid"] for process in found["processes"]] == [1] * processes
    assert sorted(qp["instance"] for qp in found["queue_pairs"]) == [1, 2][:processes]


def test_a_copy_and_an_exec_make_no_second_process(host, devices):
    record = Record(host, ["exec-again"], env=devices).wait()
    [noted] = record.notes["processes"]
    assert len(noted["writers"]) == 2
    shutil.copytree(record.folder, record.folder.with_name("copy"))
    [process] = report(record.folder.parent)["processes"]
    assert [call["count"] for call in process["setup_calls"]
            if call["event"].endswith(":open_device")] == [2]
