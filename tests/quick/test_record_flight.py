# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""rdma-trace record --flight and --pid."""
import signal

import pytest

from lib.fake import REM_ACCESS_ERR, WR_FLUSH_ERR
from lib.lttng import Daemon
from lib.record import LttngRecord, Puppet, Record, failed_send, fake_line, leftovers, sends

WRITTEN = "the last moments are written"


@pytest.mark.parametrize("user", [False, True], ids=["root", "user"])
def test_the_first_failure_writes_the_last_moments(host, backend, user):
    puppet = Puppet(host)
    record = Record(host, puppet.command, "--flight", "-b", "64k", user=user, backend=backend)
    for first in range(1, 6001, 200):
        puppet.do(*sends(200, first))
    assert [path.name for path in record.folder.rglob("*") if path.is_file()] == ["rdma-trace.json"]

    puppet.do(*failed_send(6001, REM_ACCESS_ERR))
    record.job.wait_for(f"a failure in process {puppet.pid} (fake-verbs): {WRITTEN}")
    assert record.posted[-1] == 6001 and len(record.posted) < 5000
    failure = record.trace.one("completion_failed")
    for live in "live_qp", "live_mr", "live_qp_attr":
        assert record.trace.named(live)[-1].time > failure.time

    puppet.do(*failed_send(6002, REM_ACCESS_ERR))
    puppet.close()
    del record.trace
    assert record.wait().summary == (len(record.trace), 0, "explain")
    assert record.posted[-2:] == [6001, 6002]
    assert record.notes["flight"] and record.notes["exit_status"] == 0 and not leftovers(host)


def test_a_program_that_exits_on_its_failure_still_leaves_its_objects(host, backend):
    record = Record(host, f"{fake_line(*failed_send(1, REM_ACCESS_ERR))}; exit 1", "--flight",
                    backend=backend)
    assert record.wait(1).trace.one("completion_failed")
    assert record.trace.one("create_qp") and record.trace.one("reg_mr")


def test_objects_are_dumped_now_and_then_in_case_it_cannot_be_asked(host):
    def dumped_within(seconds):
        line = f"sleep {seconds} | timeout -s KILL {seconds - 1} fake-verbs mlx5_0"
        return LttngRecord(host, line, "--flight").wait(137).trace.named("live_qp")

    assert any(dumped_within(seconds) for seconds in (4, 20, 100))


def test_flushes_and_other_programs_failures_write_nothing(host, host_lttng):
    puppet = Puppet(host)
    record = LttngRecord(host, puppet.command, "--flight")
    puppet.do(*failed_send(1, WR_FLUSH_ERR))
    assert "rdma-trace-" in host_lttng.lttng(["list-triggers"])
    host.run(fake_line(*failed_send(1, REM_ACCESS_ERR)))
    puppet.close()
    assert "nothing failed" in record.wait().job.stderr and not record.trace
    assert "rdma-trace-" not in host_lttng.lttng(["list-triggers"], ["list"])


def test_flight_on_waits_for_the_named_failure(host, backend):
    puppet = Puppet(host)
    record = Record(host, puppet.command, "--flight-on", "create_qp_failed", backend=backend)
    puppet.do("refuse_cq error=22", *failed_send(1, REM_ACCESS_ERR))
    puppet.do(*sends(200, 2), "refuse_qp error=12")
    record.job.wait_for(WRITTEN)
    assert record.trace.one("create_cq_failed") and record.trace.one("create_qp_failed")


def test_interrupting_a_hung_job_writes_the_last_moments(host, backend):
    puppet = Puppet(host)
    record = Record(host, puppet.command, "--flight", backend=backend)
    puppet.do(*sends(2))
    record.job.signal(signal.SIGINT, group=True)
    assert record.wait(130).posted == [1, 2]
    assert "signal 2" in record.notes["flight_cause"]


def running(host, mode="lttng", **how):
    puppet = Puppet(host)
    puppet.job = host.start(puppet.command, env={"RDMA_CORE_TRACE": mode}, **how)
    puppet.do(*sends(1))
    return puppet


@pytest.mark.parametrize("owner, user", [(False, False), (True, True), (True, False)],
                         ids=["root", "user", "root-on-user"])
def test_pid_records_a_running_process_until_ctrl_c(host, owner, user):
    puppet, stranger = running(host, user=owner), running(host, user=owner)
    record = Record(host, [], "--pid", puppet.pid, user=user, env={"HOME": "/nonexistent"})
    record.job.wait_for("press Ctrl-C")
    puppet.do(*sends(1, 2))
    stranger.do(*sends(1, 3))
    record.job.signal(signal.SIGINT, group=True)
    assert record.wait().posted == [2] and record.trace.one("live_qp")
    [noted] = record.notes["processes"]
    assert noted.items() >= {"pid": puppet.pid, "name": "fake-verbs", "attached": True,
                             "running": True, "state": "sleeping"}.items()
    assert not leftovers(host)
    puppet.do(*sends(1, 4))


def test_pid_ends_with_the_processes_or_with_a_command(host):
    with Daemon(host):
        puppets = [running(host, "auto"), running(host, "auto")]
        timed = Record(host, ["true"], "-p", puppets[0].pid).wait()
        assert timed.trace.one("live_qp").context["vpid"] == puppets[0].pid

        record = Record(host, [], "--pid", f"{puppets[0].pid}, {puppets[1].pid}")
        record.job.wait_for("press Ctrl-C")
        for number, puppet in enumerate(puppets):
            puppet.do(*sends(1, 10 + number))
            puppet.close()
            puppet.job.wait()
        assert record.wait().posted == [10, 11]


def test_flight_on_a_running_process_goes_on_after_a_failure(host):
    puppet = running(host)
    record = Record(host, [], "--flight", "--pid", puppet.pid)
    record.job.wait_for("press Ctrl-C")
    puppet.do(*failed_send(2, REM_ACCESS_ERR))
    record.job.wait_for(WRITTEN)
    puppet.do(*sends(1, 3))
    record.job.signal(signal.SIGINT, group=True)
    assert record.wait().posted == [2, 3] and record.trace.named("live_mr")


def test_pid_says_why_a_process_cannot_be_attached(host):
    sleeper = host.start(["sleep", "1000"])
    untraced = running(host, "auto")
    for pid, cause in {untraced.pid: "start it with RDMA_CORE_TRACE=lttng",
                       sleeper.pid: "has not loaded libibverbs"}.items():
        record = Record(host, [], "--pid", pid, backend="lttng").wait(2)
        assert cause in record.job.stderr and not record.folder.exists()
