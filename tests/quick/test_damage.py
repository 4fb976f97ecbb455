# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The readers read all that can be read of a damaged trace, and name what could not."""
import json
import os
import re
import shutil
import struct

import pytest

from lib.build import shared_build
from lib.lttng import Daemon, release
from lib.readers import (edit_metadata, explain, findings, metadata_text, rdma_trace, redacted,
                         report)
from lib.record import Puppet, Record, failed_send, fake_line, sends
from lib.util import TIMEOUT, run

REQUESTS = 5000
LOAD = f"LD_PRELOAD=libfake-rdma.so taskset 1 bench-verbs mlx5_0 load 100000 {REQUESTS} 1"
REM_ACCESS_ERR = 10
NOTES = "rdma-trace.json"

any_trace = pytest.mark.parametrize("trace", ["ring", "lttng", "plain"], indirect=True)
recorded = pytest.mark.parametrize("trace", ["ring", "lttng"], indirect=True)
ring = pytest.mark.parametrize("trace", ["ring"], indirect=True)
plain = pytest.mark.parametrize("trace", ["plain"], indirect=True)


def record_plainly(host, *channel):
    folder = host.mkdtemp("plain")
    with Daemon(host) as daemon:
        daemon.lttng(["create", "plain", "--output", folder],
                     ["enable-channel", "-u", "--subbuf-size=32k", "--num-subbuf=64", *channel,
                      "requests"],
                     ["enable-event", "-u", "-c", "requests", "--loglevel-only=DEBUG",
                      "rdma_core_*"],
                     ["enable-channel", "-u", "objects"],
                     ["enable-event", "-u", "-c", "objects", "--loglevel=INFO", "rdma_core_*"],
                     ["start"])
        host.run(LOAD)
        daemon.lttng(["destroy"])
    return folder


@pytest.fixture(scope="module")
def originals():
    return {}


@pytest.fixture
def trace(request, host, originals, tmp_path_factory, tmp_path):
    """A copy of a whole trace, made by one of record's back ends or by plain lttng."""
    kind = request.param
    if kind not in originals:
        made = record_plainly(host) if kind == "plain" else \
            Record(host, LOAD, f"--backend={kind}", "--buffer-size=2M").wait().folder
        originals[kind] = shutil.copytree(made, tmp_path_factory.mktemp(kind) / "trace")
    return shutil.copytree(originals[kind], tmp_path / "trace")


def busiest(folder):
    return max((file for file in folder.rglob("requests_*") if not file.suffix),
               key=lambda file: file.stat().st_size)


def index_of(stream):
    return stream.parent / "index" / f"{stream.name}.idx"


def packets(stream):
    """The offset of each."""
    data, offsets = stream.read_bytes(), [0]
    while offsets[-1] < len(data):
        offsets.append(offsets[-1] + struct.unpack_from("=Q", data, offsets[-1] + 56)[0] // 8)
    return offsets[:-1]


def overwrite(file, offset, data):
    with open(file, "r+b") as opened:
        opened.seek(offset)
        opened.write(data)


def edit_notes(folder, edit):
    notes = json.loads((folder / NOTES).read_text())
    edit(notes)
    (folder / NOTES).write_text(json.dumps(notes))


def posted(found):
    return sum(qp["send"]["posted"] for qp in found["queue_pairs"])


def told(folder, pattern):
    """Checks that each reader warns of the one flaw, and blames nobody. Returns the report."""
    found, verdict = report(folder), explain(folder)
    [warning] = found["warnings"]
    assert re.search(pattern, warning) and not found["whole"]
    assert verdict["warnings"] == [warning] and verdict["findings"] == []
    text = rdma_trace("report", folder).stdout
    assert warning in text and "none lost" not in text
    assert warning in rdma_trace("export", folder).stderr
    return found


def limited(limit, *arguments, **options):
    """`report --json` under a limit of prlimit."""
    return json.loads(run("prlimit", limit, shared_build().bin / "rdma-trace", "report", "--json",
                          *arguments, timeout=TIMEOUT, **options).stdout)


@any_trace
def test_a_whole_trace_is_called_whole(trace):
    found = report(trace)
    assert (posted(found), found["warnings"]) == (REQUESTS, [])
    assert found["whole"] and not found["cut_short"]
    assert "none lost" in rdma_trace("report", trace).stdout


@any_trace
def test_a_missing_stream_is_named(trace):
    stream = busiest(trace)
    stream.unlink()
    assert posted(told(trace, rf"/{stream.name} is missing")) < REQUESTS


@plain
def test_a_stream_that_is_missing_with_its_index_is_noticed(trace):
    stream = busiest(trace)
    stream.unlink()
    index_of(stream).unlink()
    told(trace, r"lacks the files of 1 of its \d+ streams")


@any_trace
def test_a_stream_that_is_there_twice_counts_once(trace):
    stream, events = busiest(trace), report(trace)["events"]
    shutil.copy(stream, f"{stream} (copy)")
    found = told(trace, rf"\(copy\) repeats .*/{stream.name}, and was left out")
    assert (found["events"], posted(found)) == (events, REQUESTS)


@any_trace
@pytest.mark.parametrize("into_packet", [0, 1000])
def test_a_truncated_stream_is_named(trace, into_packet):
    stream = busiest(trace)
    size = packets(stream)[2] + into_packet
    os.truncate(stream, size)
    assert 0 < posted(told(trace, rf"{stream.name} is truncated .* first {size} bytes")) < REQUESTS


@any_trace
def test_reading_goes_on_after_a_ruined_packet(trace):
    stream = busiest(trace)
    start, end = packets(stream)[1:3]
    overwrite(stream, start, bytes(100))
    found = told(trace, rf"{stream.name} is .* damaged: {end - start} of its \d+ bytes")
    assert REQUESTS - (end - start) / 50 < posted(found) < REQUESTS


def check_nothing_is_invented(found, whole):
    assert [process["pid"] for process in found["processes"]] == \
        [process["pid"] for process in whole["processes"]]
    assert [(qp["id"], list(qp["send"]["operations"])) for qp in found["queue_pairs"]] == \
        [(qp["id"], list(qp["send"]["operations"])) for qp in whole["queue_pairs"]]
    assert 0 < posted(found) < REQUESTS and not found["whole"]


def send_to_library(trace):
    """Our own decoder takes no metadata with a comment, and no CTF 2."""
    if not metadata_text(next(trace.rglob("metadata"))).startswith("\x1e"):
        edit_metadata(trace, "\nevent {", "\n/* */\nevent {")


@any_trace
@pytest.mark.parametrize("by_library", [False, True])
def test_a_tail_of_zeroes_reads_as_a_cut(trace, by_library):
    """As a copy into a preallocated file leaves it. It may begin anywhere in an event."""
    stream, whole = busiest(trace), report(trace)
    size, start = stream.stat().st_size, packets(stream)[1]
    if by_library:
        send_to_library(trace)
    for cut in range(start + 2000, start + 1850, -61 if by_library else -13):
        os.truncate(stream, cut)
        events = report(trace)["events"]
        os.truncate(stream, size)
        found = report(trace)
        check_nothing_is_invented(found, whole)
        # The last event before the zeroes may have ended in some of its own.
        assert events - 1 <= found["events"] <= events
    told(trace, rf"{stream.name} is truncated or damaged")


@any_trace
@pytest.mark.parametrize("size", [512, 4096])
@pytest.mark.parametrize("by_library", [False, True])
def test_a_hole_of_zeroes_invents_nothing(trace, size, by_library):
    """Our own decoder goes on with the next packet. libbabeltrace2 may give the file up."""
    by_library |= release() > (2, 13) and not (trace / "ring").exists()
    if by_library:
        send_to_library(trace)
    stream, whole = busiest(trace), report(trace)
    start, _, end = packets(stream)[0:3]
    overwrite(stream, start + 1001, bytes(size))
    found = told(trace, rf"{stream.name} is .*damaged")
    check_nothing_is_invented(found, whole)
    assert by_library or posted(found) > REQUESTS - (end - start) / 50


@any_trace
@pytest.mark.parametrize("spoil", [
    lambda trace: busiest(trace).unlink(),
    lambda trace: os.truncate(busiest(trace), packets(busiest(trace))[2] + 1000),
    lambda trace: overwrite(busiest(trace), packets(busiest(trace))[1], bytes(100)),
    lambda trace: overwrite(busiest(trace), packets(busiest(trace))[-1] + 72, b"\7"),
    lambda trace: shutil.copy(busiest(trace), busiest(trace).with_name("secret")),
    lambda trace: (shutil.copytree(trace, trace.with_name("secret")),
                   os.truncate(next(trace.with_name("secret").rglob("metadata")), 10)),
    lambda trace: (trace / NOTES).write_text("{"),
], ids=["missing", "cut", "ruined", "lost", "twice", "metadata", "notes"])
def test_a_redacted_copy_has_the_same_flaws(trace, spoil):
    spoil(trace)
    before = report(trace.parent)
    copy = redacted(trace, *trace.parent.glob("secret"))
    after = report(copy)
    keys = "whole", "cut_short", "lost_events", "lost_packets", "dropped_events", "events"
    assert [after[key] for key in keys] == [before[key] for key in keys] and not after["whole"]
    assert [qp["complete"] for qp in after["queue_pairs"]] == \
        [qp["complete"] for qp in before["queue_pairs"]]
    assert b"secret" not in b"".join(file.read_bytes() for file in copy.rglob("*.json"))


@any_trace
def test_a_damaged_stream_is_not_copied(trace, tmp_path):
    stream, scratch = busiest(trace), tmp_path / "scratch"
    scratch.mkdir()
    os.truncate(stream, stream.stat().st_size - 5000)
    found = limited(f"--fsize={stream.stat().st_size // 3}", trace, env={"TMPDIR": scratch})
    assert posted(found) > REQUESTS / 2 and not list(scratch.iterdir())


@any_trace
@pytest.mark.parametrize("spoil", [os.unlink, lambda file: file.write_text("")],
                         ids=["missing", "empty"])
def test_one_of_two_folders_has_no_metadata(host, trace, spoil):
    other = Record(host, fake_line(*sends(3))).wait().folder
    shutil.copytree(other, trace.parent / "other")
    metadata = next(trace.rglob("metadata"))
    spoil(metadata)
    found = report(trace.parent)
    assert posted(found) == 3 and not found["whole"]
    assert f"{metadata.parent} has no metadata" in found["warnings"][-1]


@plain
def test_a_folder_borrows_the_metadata_of_its_trace(trace):
    stream = busiest(trace)
    (trace / "rest").mkdir()
    stream.rename(trace / "rest" / stream.name)
    found = report(trace)
    assert posted(found) == REQUESTS
    assert re.search("rest has no metadata of any use, and was read with", found["warnings"][0])


@plain
def test_a_flipped_bit_in_an_index_costs_no_event(trace):
    index, events = index_of(busiest(trace)), report(trace)["events"]
    whole = index.read_bytes()
    # The header's four words, and each of the nine in the second entry.
    for offset in [*range(3, 16, 4), *range(16 + 72 + 5, 16 + 2 * 72, 8)]:
        index.write_bytes(whole)
        overwrite(index, offset, bytes([whole[offset] ^ 0x10]))
        found = report(trace)
        assert found["events"] == events, offset
        assert found["warnings"] == [f"{index} is damaged, so its stream was read without it"]


@any_trace
@pytest.mark.parametrize("name", ["pipe", "requests_99"])
def test_a_fifo_among_the_streams_is_passed_over(trace, name):
    os.mkfifo(busiest(trace).parent / name)
    assert posted(told(trace, f"{name} cannot be read.*: it is a FIFO")) == REQUESTS


@pytest.mark.parametrize("trace", ["lttng"], indirect=True)
@pytest.mark.parametrize("name", ["metadata", "requests_0.idx", NOTES])
def test_a_fifo_in_a_files_place_holds_no_reader_up(trace, name):
    file = next(trace.rglob(name))
    file.unlink()
    os.mkfifo(file)
    result = rdma_trace("report", trace)
    assert f"{file} cannot be read, and was left out: it is a FIFO" in result.stdout + result.stderr


@ring
def test_more_streams_than_descriptors(trace):
    """Each packet becomes a stream of its own."""
    stream, events = busiest(trace), report(trace)["events"]
    data, offsets = stream.read_bytes(), packets(stream)
    assert len(offsets) > 100
    for number, (start, end) in enumerate(zip(offsets, [*offsets[1:], None]), 1000):
        piece = stream.with_name(f"requests_0_{number}")
        piece.write_bytes(data[start:end])
        overwrite(piece, 24, struct.pack("=Q", number))
        overwrite(piece, 64, bytes(8))
    stream.unlink()
    edit_notes(trace, lambda notes: notes.pop("streams"))
    found = limited("--nofile=24", trace)
    assert (found["events"], found["warnings"]) == (events, [])
    assert max(qp["send"]["latency"]["count"] for qp in found["queue_pairs"]
               if qp["send"]["posted"]) == REQUESTS


def test_a_file_missing_from_the_middle_of_a_stream(host):
    folder = record_plainly(host, "--tracefile-size=64k")
    assert report(folder)["whole"]
    [stream] = folder.rglob("requests_0_2")
    stream.unlink()
    index_of(stream).unlink()
    found = told(folder, "the events between .*requests_0_1 and .*requests_0_3 are missing")
    assert found["lost_packets"] == 2 and 0.8 * REQUESTS < posted(found) < REQUESTS


@recorded
@pytest.mark.parametrize("spoil", [
    lambda folder: edit_notes(folder, lambda notes: notes.update(ended=None)),
    lambda folder: edit_notes(folder, lambda notes: notes.pop("ended")),
    lambda folder: (folder / NOTES).write_text(""),
    lambda folder: (folder / NOTES).unlink()], ids=["null", "absent", "empty", "no-file"])
def test_a_recording_that_did_not_end_is_cut_short(trace, spoil):
    spoil(trace)
    found = told(trace, "is cut short")
    assert found["cut_short"] and posted(found) == REQUESTS
    assert report(busiest(trace).parent)["cut_short"]
    assert "may be among those that are missing" in rdma_trace("explain", trace).stdout


@recorded
def test_a_loss_that_only_the_notes_know_is_counted(trace):
    edit_notes(trace, lambda notes: notes.update(events_lost=7))
    assert rdma_trace("report", trace).stdout.startswith("Warning: 7 events were lost")


def test_what_the_size_limit_dropped_is_no_damage(host):
    record = Record(host, LOAD.replace(str(REQUESTS), "20000"), "--max-size=1M").wait()
    dropped = record.notes["events_dropped"]
    found = told(record.folder, f"{dropped} older events were dropped .* --max-size")
    assert dropped and found["dropped_events"] == dropped
    assert (found["lost_events"], found["cut_short"]) == (0, False)


def test_snapshots_and_their_recording_count_once(host):
    puppet = Puppet(host)
    record = Record(host, puppet.command, "--flight")
    for first in 1, 3:
        puppet.do(*sends(2, first))
        host.run(["rdma-trace", "snapshot", record.folder])
    found = report(record.folder / "snapshot-1")
    assert posted(found) == 2 and found["whole"]
    puppet.do(*failed_send(5, REM_ACCESS_ERR))
    puppet.close()
    found = report(record.wait().folder)
    assert (posted(found), len(found["queue_pairs"]), found["warnings"]) == (5, 1, [])
    assert findings(record.folder) == findings(record.folder / "ring") != []


@pytest.mark.parametrize("name, command", [("job.tar.gz", "tar -xf"), ("job.zip", "unzip")])
def test_an_archive_is_to_be_unpacked(build, tmp_path, name, command):
    (tmp_path / name).touch()
    result = rdma_trace("explain", tmp_path / name)
    assert result.returncode == 2
    assert f"is an archive. Unpack it with `{command} {tmp_path / name}`" in result.stderr
