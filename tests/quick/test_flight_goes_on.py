# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A flight recording outlasts the failures that its program gets over."""
import errno
import os
import signal

from lib.fake import request
from lib.readers import findings, report
from lib.record import Puppet, Record, sends
from lib.util import wait_until

WRITTEN = "the last moments are written"
LOC_PROT_ERR = 4
# More sends than the smallest recording holds.
FLOOD = 1000


def smallest(host, backend):
    """A recording of a puppet, and its limit. LTTng needs some room for each CPU."""
    puppet = Puppet(host)
    limit = (1 if backend == "ring" else os.cpu_count()) << 20
    return puppet, Record(host, puppet.command, "--flight", "-b", "64k", f"--max-size={limit}",
                          backend=backend), limit


def flood(puppet, first):
    for part in range(first, first + FLOOD, 200):
        puppet.do(*sends(200, part))


def fail(puppet, record, *commands):
    before = record.job.stderr.count(WRITTEN)
    puppet.do(*commands)
    wait_until(lambda: record.job.stderr.count(WRITTEN) > before, "the write")


def test_the_failure_and_the_crash_after_a_handled_error_are_written(host, backend):
    puppet, record, _ = smallest(host, backend)
    fail(puppet, record, *sends(1), "refuse_cq")
    flood(puppet, 1000)
    fail(puppet, record, request(9, 1 << 28), "post_send", f"execute status={LOC_PROT_ERR}",
         "poll_cq")
    flood(puppet, 2000)
    os.kill(puppet.pid, signal.SIGKILL)
    posted = set(record.wait(137).posted)
    assert {1, 9, 2000 + FLOOD - 1} <= posted
    assert not {1100, 2100} & posted or backend == "lttng"
    assert record.summary[0] == len(record.trace)
    assert findings(record.folder)[0].startswith("local-range")
    assert report(record.folder)["whole"] == (len(posted) == 2 * FLOOD + 2)


def test_many_failures_keep_the_first_and_the_latest_within_the_limit(host, backend):
    puppet, record, limit = smallest(host, backend)
    errors = [errno.ENOMEM, errno.EPERM, errno.EIO, errno.EBUSY, errno.ENOSPC, errno.EAGAIN]
    for number, error in enumerate(errors):
        fail(puppet, record, *sends(1, number), f"refuse_cq error={error}")
        flood(puppet, 1000)
        assert sum(file.stat().st_size for file in record.folder.rglob("*")
                   if file.is_file()) <= limit
    puppet.close()
    kept = {wr_id for wr_id in record.wait().posted if wr_id < len(errors)}
    assert {0, 5} <= kept and 1 not in kept
    assert not report(record.folder)["whole"]


def test_a_trace_is_whole_only_with_the_end_of_its_recording(host, backend):
    puppet, record, _ = smallest(host, backend)
    fail(puppet, record, "refuse_cq")
    puppet.do(*sends(2))
    found = report(record.folder)
    assert found["cut_short"] and not found["whole"]
    # The same failure again is no news.
    puppet.do(*["refuse_cq"] * 150, *sends(1, 3))
    puppet.close()
    assert record.wait().posted == [1, 2, 3] and record.job.stderr.count(WRITTEN) == 1
    assert len(record.trace.named("create_cq_failed")) == 151
    assert report(record.folder)["whole"] and findings(record.folder) == []


def test_a_repeated_failure_is_written_while_the_program_hangs(host, backend):
    puppet, record, _ = smallest(host, backend)
    fail(puppet, record, "refuse_cq")
    first = record.notes["ended"]
    puppet.do(*sends(1, 7), *["refuse_cq"] * 150)
    wait_until(lambda: record.notes["ended"] != first, "the second write")
    assert record.posted == [7]
    fail(puppet, record, f"refuse_qp error={errno.EPERM}")
    puppet.close()
    record.wait()


def test_snapshots_alone_are_not_the_whole_recording(host):
    puppet = Puppet(host)
    record = Record(host, puppet.command, "--flight")
    puppet.do(*sends(1))
    host.run(["rdma-trace", "snapshot", record.folder])
    puppet.do(*sends(1, 2))
    puppet.close()
    assert record.wait().posted == [1] and not report(record.folder)["whole"]


def test_an_attached_process_that_ends_may_have_crashed(host):
    puppet = Puppet(host)
    host.start(puppet.command)
    record = Record(host, [], "--flight", "--pid", puppet.pid)
    record.job.wait_for("press Ctrl-C")
    puppet.do(*sends(2))
    os.kill(puppet.pid, signal.SIGKILL)
    assert record.wait().posted[-1] == 2 and record.trace.one("live_mr")
