# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""report, explain and export on real LTTng traces: whole, partial, damaged, foreign and moved."""
import json
import os
import pty
import re
import shutil
import struct
import subprocess

import pytest

from lib.build import shared_build
from lib.fake import REM_ACCESS_ERR, SIGNALED, WRITE, Run, request
from lib.lttng import Daemon
from lib.readers import edit_metadata, explain, findings, rdma_trace, report
from lib.record import Puppet, Record, failed_send, fake_line, sends

READERS = ["report", "explain", "export"]
REQUESTS = 20000
LOC_PROT_ERR = 4
LOAD = "LD_PRELOAD=libfake-rdma.so taskset 1 bench-verbs mlx5_0 load 100000000"


def record_load(daemon, requests, *channel):
    folder = daemon.machine.mkdtemp("load")
    daemon.lttng(["create", "load", "--output", folder], ["enable-channel", "-u", *channel, "c"],
                 ["enable-event", "-u", "-c", "c", "rdma_core_*"], ["start"])
    daemon.machine.run(f"{LOAD} {requests} 1")
    daemon.lttng(["destroy"])
    return folder


@pytest.fixture(scope="module")
def kept():
    return {}


@pytest.fixture
def trace(host, kept, tmp_path_factory, tmp_path):
    """A copy of a healthy trace of many packets, made by plain lttng with no contexts."""
    if not kept:
        with Daemon(host) as daemon:
            made = record_load(daemon, REQUESTS, "--subbuf-size=256k", "--num-subbuf=64")
        kept["trace"] = shutil.copytree(made, tmp_path_factory.mktemp("kept") / "trace")
    return shutil.copytree(kept["trace"], tmp_path / "a moved\ttrace")


def streams(folder):
    return [file for file in folder.rglob("c_*") if not file.suffix]


def busiest(folder):
    return max(streams(folder), key=lambda file: file.stat().st_size)


def sender(folder):
    return max(report(folder)["queue_pairs"], key=lambda qp: qp["send"]["posted"])


def test_a_plain_trace_is_counted_exactly(trace):
    qp = sender(trace)
    send = qp["send"]
    assert send["posted"] == send["completions"] == send["latency"]["count"] == REQUESTS
    assert sum(bin["count"] for bin in send["latency"]["histogram"]) == REQUESTS
    assert qp["complete"] and qp["pid"] and qp["device"] == "mlx5_0"
    assert findings(trace) == []


def test_a_trace_that_is_given_twice_counts_once(trace, tmp_path):
    copy = shutil.copytree(trace, tmp_path / "copy")
    (tmp_path / "copy/loop").symlink_to(tmp_path)
    assert report(trace, copy, trace)["events"] == report(trace)["events"]


@pytest.mark.parametrize("damage", ["mid-packet", "first packet", "packet's end", "garbage"])
def test_a_damaged_stream_gives_what_is_readable(trace, tmp_path, damage):
    file, packet = busiest(trace), 256 * 1024
    size = {"mid-packet": 2 * packet + 100001, "first packet": 50001}.get(damage, 2 * packet)
    data = file.read_bytes()
    file.write_bytes(data[:size] + (b"\xa5" * (len(data) - size) if damage == "garbage" else b""))
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    result = rdma_trace("report", trace, env={"TMPDIR": scratch})
    assert result.returncode == 0 and not list(scratch.iterdir())
    assert re.match(rf"Warning: .*{file.name} is truncated or damaged", result.stdout)
    qp = sender(trace)
    assert qp["send"]["posted"] == pytest.approx(REQUESTS * size / len(data), rel=0.02, abs=40)
    assert not qp["complete"] and findings(trace) == []


@pytest.mark.parametrize("size", [0, 100, 30000])
def test_cut_metadata_spoils_only_its_own_trace(trace, tmp_path, size):
    spoilt = shutil.copytree(trace, tmp_path / "spoilt")
    os.truncate(next(spoilt.rglob("metadata")), size)
    for file in streams(spoilt):
        file.write_bytes(file.read_bytes()[:4] + bytes(16) + file.read_bytes()[20:])
    alone = rdma_trace("explain", spoilt)
    assert alone.returncode == 2 and "truncated or damaged" in alone.stderr
    both = report(spoilt, trace)
    assert both["events"] == report(trace)["events"] and "spoilt" in both["warnings"][0]


def test_a_bound_window_holds_its_qp(host):
    """Not on Soft-RoCE, which refuses such a destroy in only some kernels."""
    [finding] = findings(Record(host, "awkward allocate").wait().folder)
    assert re.match(r"resource-busy: QP \d+ .* in use by a memory window", finding)


def test_a_stray_file_does_no_harm(trace):
    (busiest(trace).parent / "notes.txt").write_text("the run that failed\n" * 20)
    assert report(trace)["warnings"] == [] and sender(trace)["send"]["posted"] == REQUESTS


@pytest.mark.parametrize("reader", READERS)
def test_what_is_no_trace_gives_a_clear_error(build, tmp_path, reader):
    (tmp_path / "file").touch()
    for arguments, message in [([tmp_path / "none"], "none: No such file"),
                               ([tmp_path], "holds no trace"),
                               ([tmp_path / "file"], "Not a directory"), ([], "DIR|folder")]:
        result = rdma_trace(reader, *arguments)
        assert (result.returncode, result.stdout) == (2, "") and re.search(message, result.stderr)


def test_a_newer_format_is_refused(trace):
    file = busiest(trace)
    file.write_bytes(file.read_bytes().replace(b"bench-verbs\0" + struct.pack("=I", 1),
                                               b"bench-verbs\0" + struct.pack("=I", 2)))
    result = rdma_trace("report", trace)
    assert result.returncode == 2 and "has trace format 2" in result.stderr


def test_unknown_events_and_fields_are_passed_over(trace):
    edit_metadata(trace, "rdma_core_mlx5:post_send", "other_program:event")
    edit_metadata(trace, r'\b_length;|"length"(?!:)', lambda name: name[0].replace("length", "new"))
    assert sender(trace)["send"]["completions"] == REQUESTS


def test_names_stay_text(trace):
    file = busiest(trace)
    file.write_bytes(file.read_bytes().replace(b"bench-verbs\0", b'"\\\x1b[2J\xff%s\n\xc3\0'))
    assert report(trace)["processes"][0]["name"] == '"\\\x1b[2J\ufffd%s\n\ufffd'
    assert r"\x1b[2J" in rdma_trace("report", trace).stdout
    assert json.loads(rdma_trace("export", trace).stdout)["traceEvents"]


def test_lost_events_are_stated_first(host_lttng):
    folder = record_load(host_lttng, 200000, "--subbuf-size=4k", "--num-subbuf=2")
    found = report(folder)
    assert found["lost_events"] > 0 and found["lost_events"] + found["events"] >= 600000
    for reader in "report", "explain":
        assert rdma_trace(reader, folder).stdout.startswith(
            f"Warning: {found['lost_events']} events were lost")
    assert findings(folder) == []


def test_what_was_not_recorded_is_null(host, host_lttng):
    with host_lttng.record("rdma_core_*", "--loglevel=INFO") as session:
        host.run(fake_line(*sends(2), *failed_send(3, REM_ACCESS_ERR)))
    [qp] = report(session.path)["queue_pairs"]
    assert [qp["send"][key] for key in ("posted", "bytes", "peak_depth", "latency")] == [None] * 4
    assert qp["errors"] == {"IBV_WC_REM_ACCESS_ERR": 1}
    assert "- posted, - completions, - bytes" in rdma_trace("report", session.path).stdout


def test_warnings_alone_say_what_to_record(host, host_lttng):
    with host_lttng.record("rdma_core_*", "--loglevel=WARNING") as session:
        host.run(fake_line(*failed_send(3, REM_ACCESS_ERR)))
    [finding] = explain(session.path)["findings"]
    assert finding["cause"] == "unexplained" and "with all events" in finding["fix"]


@pytest.mark.parametrize("device", ["efa_0", "hns_0", "mlx5_0"])
def test_a_providers_events_alone_are_counted(host, host_lttng, device):
    with host_lttng.record(f"rdma_core_{device[:-2]}:*") as session:
        run = Run(host, device, request(1, 64), request(2, 36), "post_send")
    [qp] = report(session.path)["queue_pairs"]
    assert (qp["qp_num"], qp["device"]) == (run.qp_num, device)
    assert (qp["send"]["posted"], qp["send"]["bytes"], qp["send"]["latency"]) == (2, 100, None)


@pytest.mark.parametrize("events", ["rdma_core_*", "rdma_core_verbs:post_send"])
def test_libbabeltrace2_reads_the_same(host, host_lttng, events):
    """Few events have a header of another kind. A pause needs the longer form of each."""
    puppet = Puppet(host)
    with host_lttng.record(events) as session:
        host.start(puppet.command)
        puppet.do(*sends(400))
        host.run("sleep 0.3")
        puppet.do(*failed_send(1, REM_ACCESS_ERR))
    direct = [report(session.path), rdma_trace("export", session.path).stdout]
    edit_metadata(session.path, r"\Z", "/* Only the library knows comments. */\n")
    assert direct == [report(session.path), rdma_trace("export", session.path).stdout]


def test_a_recording_that_starts_late_knows_the_objects(host, host_lttng):
    puppet = Puppet(host)
    host.start(puppet.command, env={"RDMA_CORE_TRACE": "lttng"})
    puppet.do(*sends(3)[:-1])
    with host_lttng.record() as session:
        puppet.do("poll_cq", *sends(4, first=10))
    [qp] = report(session.path)["queue_pairs"]
    assert (qp["pid"], qp["type"], qp["complete"]) == (puppet.pid, "IBV_QPT_RC", False)
    assert (qp["send"]["completions"], qp["send"]["latency"]["count"]) == (5, 4)
    assert findings(session.path) == []


def test_a_flight_recording_explains_its_failure(host, backend):
    """The buffer has long since wrapped, and holds only the last requests."""
    puppet = Puppet(host)
    record = Record(host, puppet.command, "--flight", "-b", "64k", backend=backend)
    for first in range(1, 5001, 200):
        puppet.do(*sends(200, first))
    puppet.do(request(9, 1 << 28), "post_send", f"execute status={LOC_PROT_ERR}", "poll_cq")
    puppet.close()
    found = explain(record.wait().folder)
    assert "holds only the last part" in found["warnings"][0]
    assert [finding["cause"] for finding in found["findings"]] == ["local-range"]


def test_export_has_a_slice_for_each_request(host, host_lttng, tmp_path):
    with host_lttng.record() as session:
        run = Run(host, "mlx5_0", request(1, 8, opcode=WRITE, flags=0),
                  request(2, 64, flags=SIGNALED), "post_send", "execute", "execute", "poll_cq",
                  request(3, 1), "post_send")
    file = tmp_path / "timeline.json"
    assert rdma_trace("export", "-o", file, session.path).returncode == 0
    events = json.loads(file.read_text())["traceEvents"]
    begins = [event for event in events if event["ph"] == "b"]
    ends = {event["id"]: event["ts"] for event in events if event["ph"] == "e"}
    assert [[event["args"][key] for key in ("wr_id", "operation", "status")]
            for event in begins] == [[1, "IBV_WR_RDMA_WRITE", "IBV_WC_SUCCESS"],
                                     [2, "IBV_WR_SEND", "IBV_WC_SUCCESS"],
                                     [3, "IBV_WR_SEND", "not seen"]]
    assert {event["name"] for event in begins} == {f"QP {run.qp_num}"}
    assert [ends[event["id"]] > event["ts"] for event in begins] == [False, True, True]
    assert file.stat().st_mode & 0o77 == 0
    again = rdma_trace("export", "-o", file, session.path)
    assert again.returncode == 2 and "File exists" in again.stderr and file.stat().st_size


def test_a_terminal_gets_a_progress_bar(trace):
    """The reader is held up, by a pipe that nobody empties, until a bar is due."""
    terminal, other_end = pty.openpty()
    with subprocess.Popen([shared_build().bin / "rdma-trace", "export", trace],
                          stdout=subprocess.PIPE, stderr=other_end) as reader:
        reader.stdout.read(1)
        with pytest.raises(subprocess.TimeoutExpired):
            reader.wait(0.3)
        reader.stdout.read()
    assert re.match(rb"\rReading \[#* *\] +\d+%", os.read(terminal, 1000))
    assert rdma_trace("report", trace).stderr == ""
