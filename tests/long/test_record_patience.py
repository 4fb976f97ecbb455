# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""rdma-trace record with a daemon that hangs. Each test waits out a time-out of 60 s."""
import os
import signal

from lib.record import LttngRecord, Puppet, leftovers, processes, sends
from lib.util import wait_until

SILENT = "the LTTng daemon has not answered for 60 s"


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
