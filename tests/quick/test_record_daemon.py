# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""rdma-trace record and LTTng's daemon: its own, a shared one, and one that fails."""
import os
import signal

import pytest

from lib.lttng import Daemon
from lib.record import LttngRecord, Puppet, Record, fake_line, leftovers, processes, sends
from lib.util import wait_until

either_user = pytest.mark.parametrize("user", [False, True], ids=["root", "user"])
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs two users")


@either_user
def test_starts_a_daemon_and_leaves_nothing(host, user):
    # No home is needed: on a cluster it is shared between hosts, or read-only.
    record = LttngRecord(host, fake_line(*sends(2)), user=user, env={"HOME": "/nonexistent"}).wait()
    assert record.posted == [1, 2]
    assert not leftovers(host)


@either_user
def test_on_a_running_daemon_it_records_nothing_else(host, user):
    with Daemon(host, user) as daemon, daemon.record("rdma_core_verbs:post_send") as everything:
        stranger, own = Puppet(host), Puppet(host)
        host.start(stranger.command, user=user)
        stranger.do()
        record = LttngRecord(host, own.command, user=user)
        own.do(*sends(1, 1))
        stranger.do(*sends(1, 2))
        host.run(fake_line(*sends(1, 3)), user=user)
        own.close()
        assert record.wait().posted == [1]
        assert {event.context["vpid"] for event in record.trace} == {own.pid}
        assert "rdma-trace-" not in daemon.lttng(["list"])
    assert everything.trace.column("wr_id") == [1, 2, 3]


@needs_root
def test_a_user_beside_roots_daemon(host, host_lttng):
    assert LttngRecord(host, fake_line(*sends(1)), user=True).wait().posted == [1]
    assert processes(host, "lttng-sessiond") == [host_lttng.job.pid]


@needs_root
def test_a_member_of_the_tracing_group_uses_roots_daemon(host, host_lttng):
    folder = host.mkdtemp() / "trace"
    result = host.run(["setpriv", "--reuid=65534", "--regid=tracing", "--clear-groups",
                       "rdma-trace", "record", "--backend=lttng", "-o", folder, "sh", "-c",
                       f"{fake_line()}; lttng list"])
    assert "rdma-trace-" in result.stdout and "recorded" in result.stderr
    assert {path.stat().st_uid for path in folder.rglob("*")} == {65534}
    assert "rdma-trace-" not in host_lttng.lttng(["list"])
    assert not (host.home / ".lttng").exists()


@needs_root
def test_a_command_that_changes_its_user(host, backend):
    record = Record(host, ["setpriv", "--reuid=65534", "sh", "-c", fake_line(*sends(1))],
                    backend=backend).wait()
    assert record.posted == [1]


@either_user
def test_the_first_of_two_recordings_may_end_first(host, user):
    puppets, records = [Puppet(host), Puppet(host)], []
    for puppet in puppets:
        records.append(LttngRecord(host, puppet.command, user=user))
        puppet.do(*sends(1))
    for number, (puppet, record) in enumerate(zip(puppets, records)):
        puppet.do(*sends(1, 10 + number))
        puppet.close()
        assert record.wait().posted == [1, 10 + number]
    assert not leftovers(host)


def test_many_recordings_that_start_and_end_together(host):
    records = [LttngRecord(host, fake_line(*sends(1, number)), "-b", "256k")
               for number in range(12)]
    assert [record.wait().posted for record in records] == [[number] for number in range(12)]
    assert not leftovers(host)


def test_a_daemon_that_another_session_has_come_to_use_stays(host):
    record = LttngRecord(host, f"lttng create theirs --output {host.mkdtemp()}").wait()
    daemon, = processes(host, "lttng-sessiond")
    try:
        assert f"lttng-sessiond (process {daemon}) stays" in record.job.stderr
        host.run("lttng destroy theirs")
        LttngRecord(host, ["true"]).wait()
        assert processes(host, "lttng-sessiond") == [daemon]
    finally:
        os.kill(daemon, signal.SIGTERM)
        wait_until(lambda: not processes(host, "lttng-"), "the daemon to end")


@either_user
def test_the_daemon_is_killed_during_the_run(host, user):
    puppet = Puppet(host)
    record = LttngRecord(host, puppet.command, user=user)
    puppet.do(*sends(1))
    os.kill(*processes(host, "lttng-sessiond"), signal.SIGKILL)
    puppet.do(*sends(1, 2))
    puppet.close()
    assert "the trace is cut short" in record.wait().job.stderr
    assert "cut short" in record.notes["problems"][0]
    wait_until(lambda: not leftovers(host), "the daemon's helpers to end")
    # Its stale sockets do not stop the next.
    assert LttngRecord(host, fake_line(*sends(1)), user=user).wait().posted == [1]


@pytest.mark.parametrize("script, cause", [
    (None, "Install the lttng-tools package"),
    ("echo Error: no luck >&2; exit 1", "lttng-sessiond did not start: Error: no luck")])
@either_user
def test_a_daemon_that_does_not_start(host, build, user, script, cause):
    path = host.mkdtemp()
    if script:
        (path / "lttng-sessiond").write_text(f"#!/bin/sh\n{script}\n")
        (path / "lttng-sessiond").chmod(0o755)
    record = LttngRecord(host, ["/bin/echo", "ran"], user=user, env={"PATH": f"{build.bin}:{path}"})
    assert cause in record.wait(2).job.stderr and not record.job.stdout
    assert not record.folder.exists() and not leftovers(host)
