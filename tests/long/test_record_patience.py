# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""rdma-trace record with a daemon that hangs, or waits for ever. Each test waits out a time-out."""
import os
import signal

from lib.lttng import release
from lib.record import LttngRecord, Puppet, fake_line, leftovers, processes, sends
from lib.util import wait_until
from safety.modes import marks

SILENT = "the LTTng daemon has not answered for 60 s"
# Its threads are still in the middle of their events when exit() stops waiting for them.
DIES_MID_EVENT = "awkward exit-mid-event -1"


def test_its_own_daemon_hangs_at_the_start(host):
    record = LttngRecord(host, ["echo", "ran"], env={"LTTNG_CONSUMERD64_BIN": "/bin/false"}).wait(2)
    assert SILENT in record.job.stderr and not record.job.stdout and not record.folder.exists()
    wait_until(lambda: not leftovers(host), "the daemon's helpers to end")


def test_a_shared_daemon_is_stopped_during_the_run(host, host_lttng):
    puppet = Puppet(host)
    record = LttngRecord(host, puppet.command)
    puppet.do(*sends(1))
    os.kill(host_lttng.job.pid, signal.SIGSTOP)
    try:
        puppet.do(*sends(1, 2))
        puppet.close()
        assert SILENT in record.wait().job.stderr
    finally:
        os.kill(host_lttng.job.pid, signal.SIGCONT)
    wait_until(lambda: not processes(host, "rdma-recorder"), "the recorder to clean up")
    assert record.posted == [1, 2] and "rdma-trace-" not in host_lttng.lttng(["list"])


def test_a_death_in_the_middle_of_an_event_is_a_loud_loss(host):
    record = LttngRecord(host, DIES_MID_EVENT).wait()
    assert SILENT not in record.job.stderr
    # From 2.15, LTTng may mend the buffer.
    assert "cut short" in record.job.stderr or (release() >= (2, 15) and marks(record.folder))
    wait_until(lambda: not leftovers(host), "the daemon to go")


def test_such_a_death_under_a_killed_recorder_does_not_hang_the_next(host, host_lttng):
    first = LttngRecord(host, f"{DIES_MID_EVENT}; echo died; sleep 600")
    first.job.wait_for("died")
    os.kill(*processes(host, "rdma-recorder"), signal.SIGKILL)
    first.job.kill()
    try:
        second = LttngRecord(host, fake_line(*sends(1))).wait()
        assert second.posted == [1] and SILENT not in second.job.stderr
        assert "rdma-trace-" not in host_lttng.lttng(["list"])
    finally:
        # It would wait for that session for ever.
        host_lttng.job.kill()
