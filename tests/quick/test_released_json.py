# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Every released trace format can be read, and every released JSON key is still printed."""
import json
import os
import tarfile

import pytest

from lib.readers import explain, findings, rdma_trace, report
from lib.util import TOP

RELEASED = TOP / "tests/released"
# The keys inside these are data.
MAPS = {"operations", "completions", "errors", "counters", "fields", "counts"}


@pytest.fixture(scope="module")
def format_1(build, tmp_path_factory):
    """A send too long for its receive on Soft-RoCE, and perfquery on a simulated fabric."""
    folder = tmp_path_factory.mktemp("format-1")
    with tarfile.open(RELEASED / "trace-format-1.tar.xz") as archive:
        archive.extractall(folder)
    return folder


def test_format_1_is_read(format_1):
    [finding] = findings(format_1)
    assert finding.startswith("receive-too-small") and "32 bytes, but QP" in finding
    found = report(format_1)
    assert sorted(qp["send"]["posted"] for qp in found["queue_pairs"]) == [0, 1]
    assert found["shared_queues"][0]["recv"]["posted"] == 16
    assert found["ports"][0]["counters"]["sent_pkts"] > 0
    [mad] = [mad for process in found["processes"] for mad in process["mads"]
             if mad["attribute"] == "IB_GSI_PORT_COUNTERS"]
    assert (mad["sent"], mad["received"], mad["round_trip"]["count"]) == (1, 1, 1)


def keys(value, path):
    """Each key's path, such as report.processes.pid."""
    if isinstance(value, list):
        return {key for item in value for key in keys(item, path)}
    if not isinstance(value, dict) or path.rpartition(".")[2] in MAPS:
        return set()
    return {key for name, item in value.items()
            for key in {f"{path}.{name}", *keys(item, f"{path}.{name}")}}


def check_keys(command, document):
    """Compare with tests/released/COMMAND.keys, which TRACE_TEST_RELEASE=1 adds to."""
    file, current = RELEASED / f"{command}.keys", keys(document, command)
    released = set(file.read_text().split()) if file.exists() else set()
    assert released <= current, "a released key was removed"
    if os.environ.get("TRACE_TEST_RELEASE"):
        file.write_text("".join(f"{key}\n" for key in sorted(current)))
    assert set(file.read_text().split()) == current, "run this test with TRACE_TEST_RELEASE=1"


@pytest.mark.parametrize("reader", [report, explain])
def test_the_readers_keys_stay_and_are_documented(format_1, reader):
    document = reader(format_1)
    check_keys(reader.__name__, document)
    page = (TOP / "docs/json.md").read_text()
    names = {key.rpartition(".")[2] for key in keys(document, "")}
    assert {name for name in names if f"`{name}`" not in page} == set()


def test_the_timelines_keys_stay(format_1):
    check_keys("export", json.loads(rdma_trace("export", format_1).stdout))
