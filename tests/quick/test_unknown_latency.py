# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The readers give no time for a request whose end the trace does not show."""
import json
import signal

from lib.fake import SIGNALED, request
from lib.readers import rdma_trace, report
from lib.record import Puppet, Record, fake_line


def post(wr_id, flags=SIGNALED):
    return [request(wr_id, 8, flags=flags), "post_send"]


def slices(folder):
    """For each request: whether it is called timed, and whether it lasts any time."""
    entries = json.loads(rdma_trace("export", folder).stdout)["traceEvents"]
    ends = {entry["id"]: entry["ts"] for entry in entries if entry["ph"] == "e"}
    return [(entry["args"].get("timed", True), ends[entry["id"]] > entry["ts"])
            for entry in entries if entry["ph"] == "b"]


def test_an_unsignalled_send_is_not_timed_to_a_later_completion(host):
    line = fake_line(*post(1, flags=0), *post(2), "execute", "poll_cq")
    folder = Record(host, line).wait().folder
    [qp] = report(folder)["queue_pairs"]
    assert (qp["send"]["latency"]["count"], qp["send"]["peak_depth"]) == (1, 2)
    assert slices(folder) == [(False, False), (True, True)]


def test_a_completion_may_be_that_of_a_request_from_before_the_recording(host):
    puppet = Puppet(host)
    host.start(puppet.command)
    puppet.do(*post(0), "execute")
    record = Record(host, [], "--pid", puppet.pid)
    record.job.wait_for("press Ctrl-C")
    puppet.do(*[*post(0), "poll_cq", "execute"] * 5)
    record.job.signal(signal.SIGINT, group=True)
    [qp] = report(record.wait().folder)["queue_pairs"]
    assert qp["send"]["completions"] >= 4
    assert (qp["send"]["latency"], qp["send"]["peak_depth"]) == (None, None)
    assert set(slices(record.folder)) == {(False, False)}
