# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""rdma-trace record: what goes into the trace, and into which folder."""
import json
import re
import stat

import pytest

from lib.record import (LttngRecord, Puppet, Record, consumer_stopped, failed_send, fake_line,
                        leftovers, sends)
from lib.util import wait_until


def test_records_the_command_and_its_children(host, backend):
    record = Record(host, f"{fake_line(*sends(2))}; sh -c \"{fake_line(*sends(1, 7))}\"; "
                    "echo out; echo err >&2", backend=backend).wait()
    assert record.posted == [1, 2, 7]
    assert record.summary == (len(record.trace), 0, "report")
    assert record.job.stdout == "out\n" and record.job.stderr.splitlines()[:-1] == ["err"]

    notes = record.notes
    assert {process["pid"] for process in notes["processes"]} == \
        {event.context["vpid"] for event in record.trace}
    assert [(process["name"], process["running"]) for process in notes["processes"]] == \
        [("fake-verbs", False)] * 2
    assert notes["format_version"] == record.trace.named("open_device")[0]["format_version"]
    assert (notes["exit_status"], notes["signal"], notes["events_lost"]) == (0, None, 0)
    assert notes["started"] < notes["ended"] and not notes["problems"] + notes["untraced"]


def test_a_failure_points_to_explain(host, backend):
    for status, next_step in (12, "explain"), (5, "report"):
        record = Record(host, fake_line(*failed_send(1, status)), backend=backend).wait()
        assert record.summary[2] == next_step


def test_a_child_in_a_pid_namespace_is_recorded(host, backend):
    record = Record(host, ["unshare", "--user", "--map-current-user", "--pid", "--fork",
                           "sh", "-c", fake_line(*sends(1))], backend=backend).wait()
    assert record.notes["processes"][0]["pid"] == record.trace.one("completion").context["vpid"]


FORKER = """
import ctypes, os
verbs = ctypes.CDLL("libibverbs.so.1")
verbs.ibv_get_device_list.restype = ctypes.POINTER(ctypes.c_void_p)
def open_device():
    verbs.ibv_open_device(ctypes.c_void_p(verbs.ibv_get_device_list(None)[0]))
open_device()
if os.fork():
    os.wait()
else:
    open_device()
    print(os.getpid())
"""


def test_a_child_forked_after_lttng_was_loaded(host, devices):
    record = LttngRecord(host, ["/usr/bin/python3", "-c", FORKER], env=devices).wait()
    child = int(record.job.stdout)
    assert f"process {child} was not traced: " in record.job.stderr and not record.trace.of(child)
    assert "liblttng-ust-fork" in record.notes["untraced"][0]["reason"]

    preload = f"LD_PRELOAD=liblttng-ust-fork.so.1 {devices['LD_PRELOAD']}"
    record = LttngRecord(host, ["env", preload, "/usr/bin/python3", "-c", FORKER]).wait()
    assert record.trace.of(int(record.job.stdout)).one("open_device")


def test_a_child_that_outlives_the_command_is_named(host):
    puppet = Puppet(host)
    record = LttngRecord(host, puppet.in_background("true"), user=True).wait()
    assert "1 process outlived the command" in record.job.stderr
    assert record.notes["processes"][0]["running"] and record.trace.one("create_qp")
    puppet.do(*sends(1))

    later = LttngRecord(host, ["true"], "--pid", puppet.pid, user=True).wait()
    assert later.trace.one("live_qp") and not leftovers(host)
    puppet.close()


@pytest.mark.parametrize("options, wanted", [
    (["--level", " Warning"], {"verbs:completion_failed"}),
    (["-e", "post_send"], {"verbs:post_send", "mlx5:post_send"}),
    (["-e", "MLX5, ibv_reg_mr", "--events=verbs:compl*,rdma_core_verbs:completion,mlx5"],
     {"mlx5:post_send", "verbs:reg_mr", "verbs:completion", "verbs:completion_failed"}),
    (["-l", "info", "-e", "*_mr,*completion*"],
     {"verbs:reg_mr", "verbs:dereg_mr", "verbs:completion_failed"}),
])
def test_choice_of_events_and_level(host, backend, options, wanted):
    record = Record(host, fake_line(*sends(1), *failed_send(2, 12)), *options,
                    backend=backend).wait()
    assert set(record.trace.counts()) == {f"rdma_core_{name}" for name in wanted}
    assert len({(event.name, event.time) for event in record.trace}) == len(record.trace)


def test_an_overflow_is_counted_and_spares_the_objects(host, backend):
    puppet = Puppet(host)
    record = Record(host, puppet.command, "-b", "64 KiB", "-e", "verbs", backend=backend)
    puppet.do()
    with consumer_stopped(host, backend):
        for first in range(1, 4001, 200):
            puppet.do(*sends(200, first))
        puppet.do(*failed_send(5000, 12))
    puppet.close()
    events, lost, _ = record.wait().summary
    assert "--buffer-size" in record.job.stderr and record.notes["buffer_size"] == 65536
    assert events == len(record.trace) and lost > 0
    assert backend == "lttng" or record.trace.lost == lost
    assert len(record.posted) + len(record.trace.named("completion")) + lost == 8001
    assert record.trace.one("completion_failed") and record.trace.one("destroy_qp")


def test_default_buffers_shrink_to_fit(host):
    host.run("mount -o remount,size=$(( $(getconf _NPROCESSORS_CONF) * 8 ))M /dev/shm")
    record = LttngRecord(host, fake_line(*sends(1))).wait()
    assert record.notes["buffer_size"] == 1 << 20 and record.posted == [1]
    ranks = LttngRecord(host, ["true"], env={"OMPI_COMM_WORLD_LOCAL_SIZE": 4}).wait()
    assert ranks.notes["buffer_size"] == 128 << 10

    refused = LttngRecord(host, ["true"], "-b", "64M").wait(2)
    assert re.search("buffers need .* of /dev/shm, which has .* free", refused.job.stderr)
    assert not refused.folder.exists()


def test_port_counters_at_start_and_end(host):
    sysfs = host.mkdtemp()
    port = sysfs / "class/infiniband/dev\x1b0/ports/2"
    for name, text in {"counters/port_xmit_data": "18446744073709551615\n",
                       "counters/symbol_error": "N/A (no PMA)\n",
                       "hw_counters/out_of_sequence": "3\n", "hw_counters/lifespan": "10"}.items():
        (port / name).parent.mkdir(parents=True, exist_ok=True)
        (port / name).write_text(text)
    record = Record(host, f"echo 5 >{port}/hw_counters/out_of_sequence",
                    env={"SYSFS_PATH": sysfs}).wait()
    assert record.notes["ports"] == [{
        "device": "dev\x1b0", "port": 2,
        "start": {"port_xmit_data": 2**64 - 1, "out_of_sequence": 3},
        "end": {"port_xmit_data": 2**64 - 1, "out_of_sequence": 5}}]


@pytest.mark.parametrize("backend, given, got", [
    ("lttng", "Counters, usdt", "lttng,usdt,counters"), ("lttng", "off", "lttng"),
    ("ring", "Counters, usdt", "usdt,counters"), ("ring", "off", "auto"),
    ("ring", "lttng", "lttng")])
def test_keeps_the_users_other_modes(host, backend, given, got):
    record = Record(host, f"echo $RDMA_CORE_TRACE; {fake_line(*sends(1))}", backend=backend,
                    env={"RDMA_CORE_TRACE": given}).wait()
    assert record.job.stdout == f"{got}\n" and record.posted == [1]


def test_the_folder_is_private_and_never_overwritten(host):
    work = host.mkdtemp()
    (work / "empty").mkdir(mode=0o755)
    (work / "file").write_text("mine")
    for name in "new/deep/trace", "empty", "it's -a \x1b[2Jname":
        result = host.run(["rdma-trace", "record", "-o", name, "sh", "-c", fake_line()], cwd=work)
        assert stat.S_IMODE((work / name).stat().st_mode) == 0o700
    assert result.stderr.endswith("report 'it'\\''s -a \\x1b[2Jname'\n")

    before = {path: path.stat().st_mtime_ns for path in work.rglob("*")}
    for name, cause in {"empty": "never overwritten", "file": "not a folder",
                        "file/under": "Not a directory"}.items():
        result = host.run(["rdma-trace", "record", "-o", name, "touch", "ran"], cwd=work,
                          check=False)
        assert result.returncode == 2 and cause in result.stderr
    assert {path: path.stat().st_mtime_ns for path in work.rglob("*")} == before


def test_each_recording_gets_a_folder_by_default(host):
    work = host.mkdtemp()
    for job in [host.start("rdma-trace record echo -o $(printf '\\377')", cwd=work)
                for _ in range(2)]:
        job.wait()
    notes = [json.loads(path.read_text()) for path in work.glob("rdma-trace-*/rdma-trace.json")]
    assert [note["command"] for note in notes] == [["echo", "-o", "\ufffd"]] * 2


def test_a_full_disk_is_reported(host, backend):
    disk = host.mkdtemp()
    host.run(["mount", "-t", "tmpfs", "-o", "size=128k", "tmpfs", disk])
    try:
        result = host.run(["rdma-trace", "record", "-o", disk / "trace", "--backend", backend,
                           "sh", "-c", fake_line(*sends(500))])
    finally:
        wait_until(lambda: not host.run(["umount", disk], check=False).returncode, "the umount")
    assert "the disk is full" in result.stderr and not leftovers(host)


@pytest.mark.parametrize("words, cause", [
    ([], "needs a command"),
    (["--frobnicate", "true"], "Unknown option --frobnicate"),
    (["-o", "", "true"], "-o needs"),
    (["-l", "loud", "true"], 'warning, info or debug, not "loud"'),
    (["-e", "post_sned", "true"], 'no event matches "post_sned"'),
    (["-e", ",", "true"], "names no event"),
    (["-e", "post_send", "-l", "info", "true"], "is left out by --level"),
    (["--flight-on", "reg_mr", "true"], "is not a failure"),
    (["-b", "lots", "true"], "a size such as"),
    (["-b", "50k", "true"], "from 64K to 1G"),
    (["-b", "9" * 400, "true"], "from 64K to 1G"),
    (["--max-size", "big", "true"], "--max-size takes a size"),
    (["--max-size", "100k", "true"], "--max-size is from 1M"),
    (["--max-size", "9" * 400, "true"], "--max-size is from 1M"),
    (["--backend", "usdt", "true"], 'ring or lttng, not "usdt"'),
    (["-e", "qp_queues", "true"], "written only by rdma-trace dump"),
    (["--backend", " Ring", "--relay", "localhost", "true"], "--relay works only with"),
    (["--flight-idle", "nan", "true"], "--flight-idle takes from"),
    (["--flight-idle", "5 minutes", "true"], "--flight-idle takes from"),
    (["--flight-idle", "5 S", "--backend", "LTTng", "true"], "--flight-idle needs the ring"),
    (["--pid", "-3"], "takes process ids"),
    (["--pid", 2**31 - 1], "there is no process"),
    (["--relay", "a b", "true"], "--relay takes HOST"),
    (["--relay", "localhost", "-o", "../x", "true"], "inside the relay's own"),
])
def test_bad_input_is_refused_before_anything_is_made(host, words, cause):
    work = host.mkdtemp()
    result = host.run(["rdma-trace", "record", *words], cwd=work, check=False)
    assert result.returncode == 2 and cause in result.stderr
    assert not list(work.iterdir())
