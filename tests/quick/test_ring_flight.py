# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Flight recording through the ring: what sets it off, and snapshots."""
import errno
import signal
import time

import pytest

from lib import ctf
from lib.fake import REM_ACCESS_ERR, WR_FLUSH_ERR, request
from lib.readers import report
from lib.record import LttngRecord, Puppet, Record, failed_send, fake_line, sends

WRITTEN = "the last moments are written"
PROBE = f"refuse_cq error={errno.EOPNOTSUPP}"
POST = [request(9, 8, flags=2), "post_send"]


def snapshot(host, folder, status=0):
    result = host.run(["rdma-trace", "snapshot", folder], check=False)
    assert result.returncode == status, result.stderr
    return result.stderr


def test_probes_flushes_and_other_recordings_write_nothing(host):
    puppet = Puppet(host)
    record = Record(host, puppet.command, "--flight")
    puppet.do(PROBE, *failed_send(1, WR_FLUSH_ERR))
    assert Record(host, fake_line(*failed_send(1, REM_ACCESS_ERR)), "--flight").wait().trace
    puppet.close()
    assert "nothing failed" in record.wait().job.stderr and not record.trace


def test_a_probe_that_is_named_sets_it_off(host):
    record = Record(host, fake_line(PROBE), "--flight-on", "create_cq_failed").wait()
    assert record.trace.one("create_cq_failed")


def test_the_last_line_names_the_event_even_if_it_is_not_recorded(host):
    record = Record(host, fake_line(PROBE, *failed_send(1, REM_ACCESS_ERR)), "--flight", "-e",
                    "verbs:post_send").wait()
    assert "up to rdma_core_verbs:completion_failed. Next" in record.job.stderr.splitlines()[-1]
    assert record.posted == [1] and not record.trace.named("completion_failed")
    assert record.summary == (len(record.trace), 0, "explain")


def test_a_killed_program_leaves_objects_whose_making_is_long_past(host):
    puppet = Puppet(host)
    record = Record(host, puppet.in_background("awkward churn 2000; kill -9 $!; wait $!"),
                    "--flight", "-b", "64k", "--level", "info").wait(137)
    own = record.trace.of(int(puppet.pid_file.read_text()))
    assert own.one("live_qp") and own.one("live_mr") and not own.named("create_qp")


def test_snapshots_do_not_use_up_the_recording(host):
    puppet = Puppet(host)
    record = Record(host, puppet.command, "--flight")
    for number in 1, 2:
        puppet.do(*sends(1, number))
        folder = record.folder / f"snapshot-{number}"
        said = snapshot(host, record.folder)
        trace = ctf.read(folder)
        assert said == (f"rdma-trace: wrote {len(trace)} events, 0 lost. "
                        f"Next: rdma-trace explain {folder}\n")
        assert len(trace.named("completion")) == number and trace.one("live_qp")
        assert report(folder)["warnings"] == []
        assert report(record.folder)["events"] == len(trace)
    puppet.do(*failed_send(3, REM_ACCESS_ERR))
    record.job.wait_for(WRITTEN)
    puppet.close()
    assert record.wait().summary[0] == report(record.folder)["events"]
    assert ctf.read(record.folder / "ring").one("completion_failed")
    assert "the recording has ended" in snapshot(host, record.folder, 2)


def test_snapshots_stay_within_max_size(host):
    puppet = Puppet(host)
    record = Record(host, puppet.command, "--flight", "-b", "64k", "--max-size", "1M")
    puppet.do()
    assert "past --max-size" in snapshot(host, record.folder, 2)


@pytest.mark.parametrize("start, cause", [
    (Record, "is not a flight recording"),
    (lambda *arguments: LttngRecord(*arguments, "--flight"), "is recorded through LTTng")],
    ids=["plain", "lttng"])
def test_snapshot_says_why_not(host, start, cause):
    puppet = Puppet(host)
    record = start(host, puppet.command)
    puppet.close()
    assert cause in snapshot(host, record.wait().folder, 2)
    assert "has no rdma-trace.json" in snapshot(host, host.mkdtemp(), 2)


def test_flight_idle_catches_a_hang(host):
    puppet = Puppet(host)
    record = Record(host, puppet.command, "--flight-idle", "0.3")
    puppet.do(*POST)
    record.job.wait_for(f"pending work with no completion for 0.3 s: {WRITTEN}")
    record.job.signal(signal.SIGINT, group=True)
    assert record.wait(130).posted == [9] and record.trace.one("live_qp")
    assert "up to pending work" in record.job.stderr.splitlines()[-1]
    assert record.job.stderr.count(WRITTEN) == 1


def test_a_rest_is_no_hang(host):
    puppet = Puppet(host)
    record = Record(host, puppet.command, "--flight-idle", "2")
    puppet.do(*sends(3), request(4, 8, flags=0), "post_send")
    time.sleep(2.5)
    puppet.close()
    assert "nothing failed" in record.wait().job.stderr


def test_a_hang_that_passes_does_not_use_up_the_recording(host):
    puppet = Puppet(host)
    record = Record(host, puppet.command, "--flight-idle", "0.2")
    puppet.do(*POST)
    record.job.wait_for(WRITTEN)
    puppet.do("execute", "poll_cq", *failed_send(10, REM_ACCESS_ERR))
    puppet.close()
    assert record.wait().posted == [9, 10] and "a failure in" in record.notes["flight_cause"]
    assert record.summary[0] == len(record.trace)
