# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The timeline's counters and marks. tests/long/test_timeline.py opens it in Perfetto."""
import json
import os

import pytest

from lib.fake import REM_ACCESS_ERR, request
from lib.readers import explain, rdma_trace
from lib.record import Record, failed_send, fake_line, sends

RANK = {"PMI_RANK": 1, "PMI_SIZE": 2}


def entries(phase, *words):
    result = rdma_trace("export", *words)
    assert result.returncode == 0, result.stderr
    return [entry for entry in json.loads(result.stdout)["traceEvents"] if entry["ph"] == phase]


def test_counters_add_up(host):
    posts = [request(wr_id, 1000) for wr_id in range(3)]
    folder = Record(host, fake_line(*posts, "post_send", *3 * ["execute", "poll_cq"])).wait().folder
    counters = entries("C", folder)
    depths = [entry["args"]["pending"] for entry in counters if entry["name"] == "sends"]
    assert max(depths) == 3 and depths[-1] == 0
    rates = [entry for entry in counters if entry["name"] == "sent"]
    assert sum(entry["args"]["bytes/s"] * (after["ts"] - entry["ts"]) / 1e6
               for entry, after in zip(rates, rates[1:])) == pytest.approx(3000, rel=1e-3)


def test_a_finding_is_marked(host):
    folder = Record(host, fake_line(*failed_send(1, REM_ACCESS_ERR)), env=RANK).wait().folder
    [finding] = explain(folder)["findings"]
    start, *marks = entries("i", folder)
    assert (start["name"], start["ts"]) == ("start", 0)
    assert [(mark["name"], mark["s"], mark["args"]["summary"]) for mark in marks] == \
        [(f"{finding['cause']}: rank 1", scope, finding["summary"]) for scope in "gp"]
    assert entries("i", "--end", 0, folder) == [start]


def test_a_ranks_unsignalled_sends_last_no_time(host):
    line = fake_line(request(1, 8, flags=0), "post_send", "execute", *sends(1, 2))
    folder = Record(host, line, env=RANK).wait().folder
    for words in [], ["--full"]:
        slices = zip(entries("b", *words, folder), entries("e", *words, folder))
        assert [end["ts"] > begin["ts"] for begin, end in slices] == [False, True]


def test_no_room_for_the_temporary_file(host, tmp_path):
    folder = Record(host, fake_line(*sends(1))).wait().folder
    result = rdma_trace("export", "-o", tmp_path / "timeline.json", folder,
                        env={**os.environ, "TMPDIR": str(tmp_path / "none")})
    assert result.returncode == 2 and "Set TMPDIR" in result.stderr and not list(tmp_path.iterdir())
