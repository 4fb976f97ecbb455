# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Every reader's figures on a kept trace of each back end and format.

Each is of fake-verbs on mlx5_0: 20 sends of 64 bytes, and one that fails with status 12.
ctf-2 is by plain lttng 2.16, with one channel that has a single stream for all CPUs, and with
events of LTTng's own. babeltrace2 2.1 made ctf-2-babeltrace from it.
"""
import json
import os
import shutil
import tarfile

import pytest

from lib.readers import edit_metadata, explain, rdma_trace, redacted, report
from lib.util import TOP

# By babeltrace2 2.1: our events, the nanoseconds of the failure's time, and the longest latency.
FIGURES = {
    "ctf-2": (80, 167868263, 14968),
    "ctf-2-babeltrace": (80, 167868263, 14968),
    "lttng-2.13": (80, 756193319, 7033),
    "lttng-2.13-flight": (88, 579606033, 195887),
    "lttng-2.16": (80, 82114858, 13886),
    "ring": (80, 992781214, 3725216),
    "ring-flight": (80, 29701464, 5350),
}
each_trace = pytest.mark.parametrize("name", FIGURES)


@pytest.fixture(scope="module")
def kept(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kept")
    with tarfile.open(TOP / "tests/released/back-ends.tar.xz") as archive:
        archive.extractall(folder)
    assert {path.name for path in folder.iterdir()} == set(FIGURES)
    return folder


@pytest.fixture
def ctf_2(kept, tmp_path):
    return shutil.copytree(kept / "ctf-2", tmp_path / "trace")


def check_report(folder, name):
    events, _, longest = FIGURES[name]
    found = report(folder)
    assert (found["events"], found["warnings"], found["whole"]) == (events, [], True)
    [qp] = found["queue_pairs"]
    send = qp["send"]
    assert (send["posted"], send["completions"], send["bytes"]) == (21, 20, 21 * 64)
    assert (send["latency"]["count"], send["latency"]["max_ns"]) == (20, longest)
    assert qp["errors"] == {"IBV_WC_RETRY_EXC_ERR": 1}


@each_trace
def test_report_and_redact(kept, name):
    check_report(kept / name, name)
    check_report(redacted(kept / name), name)


@each_trace
def test_explain(kept, name):
    [finding] = explain(kept / name)["findings"]
    evidence = {item["event"].partition(":")[2]: item for item in finding["evidence"]}
    assert finding["host"] == "kept" and evidence["post_send"]["fields"]["sge_length"] == [64]
    failure = evidence["completion_failed"]
    assert failure["fields"]["wr_id"] == 21
    assert failure["time"].startswith("2026-12-30T00:52:")
    assert failure["time"].endswith(f".{FIGURES[name][1]:09}Z")


@each_trace
def test_export(kept, name):
    events = json.loads(rdma_trace("export", kept / name).stdout)["traceEvents"]
    sends = [event["args"] for event in events
             if event["ph"] == "b" and "wr_id" in event.get("args", {})]
    assert [(send["wr_id"], send["length"], send["status"]) for send in sends] == [
        *((wr_id, 64, "IBV_WC_SUCCESS") for wr_id in range(1, 21)),
        (21, 64, "IBV_WC_RETRY_EXC_ERR")]


@pytest.mark.parametrize("name", ["ctf-2", "lttng-2.16"])
def test_a_stream_that_is_missing_with_its_index_is_noticed(kept, tmp_path, name):
    trace = shutil.copytree(kept / name, tmp_path / "trace")
    for file in [*trace.rglob("percpu_0*"), *trace.rglob("requests_0*")]:
        file.unlink()
    found = report(trace)
    assert not found["whole"] and "lacks the files of 1 of its" in found["warnings"][0]


def test_ctf_2_that_is_cut_gives_the_events_that_it_still_describes(ctf_2):
    [metadata] = ctf_2.rglob("metadata")
    os.truncate(metadata, metadata.stat().st_size - 100)
    found = report(ctf_2)
    assert "metadata is truncated" in found["warnings"][0] and not found["whole"]
    assert found["queue_pairs"][0]["send"]["posted"] == 21


@pytest.mark.parametrize("old, new, cause", [
    ("null-terminated-string", "variable-length-unsigned-integer", "--trace-format=ctf-1.8"),
    ('"version": 2', '"version": 3', "--trace-format=ctf-1.8"),
    ('"clock-class"', "[7]", "truncated or damaged"),
    ('"length": 32', '"length": {}', "truncated or damaged")])
def test_ctf_2_that_cannot_be_read_says_why(ctf_2, old, new, cause):
    edit_metadata(ctf_2, old, new)
    result = rdma_trace("report", ctf_2)
    assert result.returncode == 2 and cause in result.stderr
