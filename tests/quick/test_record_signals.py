# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""To its caller, rdma-trace record behaves as its command would."""
import os
import signal

import pytest

from lib.record import LttngRecord, Puppet, Record, fake_line, leftovers, processes, sends
from lib.util import wait_until

# Real-time signals queue, so a second copy cannot hide behind the first.
COUNT_SIGNALS = """
import signal
wanted = {signal.SIGRTMIN, signal.SIGRTMIN + 1}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("ready", flush=True)
count = 0
while signal.sigwait(wanted) == signal.SIGRTMIN:
    count += 1
print("got", count)
"""


def test_exit_status(host, backend):
    record = Record(host, f"{fake_line()}; exit 42", backend=backend).wait(42)
    assert record.notes["exit_status"] == 42 and record.summary[2] == "explain"


def test_dies_of_the_commands_signal(host):
    script = "import subprocess, sys; print(subprocess.run(sys.argv[1:]).returncode)"
    result = host.run(["/usr/bin/python3", "-c", script,
                       "rdma-trace", "record", "sh", "-c", "kill -USR2 $$"])
    assert int(result.stdout) == -signal.SIGUSR2


@pytest.mark.parametrize("command, status, cause", [
    ("no-such-program", 127, "No such file"), ("/etc/passwd", 126, "Permission denied")])
def test_a_command_that_cannot_be_run(host, backend, command, status, cause):
    record = Record(host, [command], backend=backend).wait(status)
    assert record.job.stderr.startswith(f"rdma-trace: cannot run {command}: {cause}")
    assert not record.folder.exists() and not leftovers(host)


@pytest.mark.parametrize("number, whom", [
    (signal.SIGINT, "group"), (signal.SIGTERM, "front"), (signal.SIGHUP, "front"),
    (signal.SIGSEGV, "command"), (signal.SIGKILL, "command")])
def test_a_signal_leaves_a_whole_trace(host, backend, number, whom):
    puppet = Puppet(host)
    record = Record(host, puppet.command, backend=backend)
    puppet.do(*sends(3))
    os.kill({"group": -record.job.pid, "front": record.job.pid, "command": puppet.pid}[whom],
            number)
    assert record.wait(128 + number).posted == [1, 2, 3]
    assert record.summary == (len(record.trace), 0, "explain")
    assert record.notes["signal"] == number and not leftovers(host)


@pytest.mark.parametrize("group, user", [(False, False), (True, True)])
def test_killing_record_itself_leaves_a_whole_trace(host, backend, group, user):
    puppet = Puppet(host)
    record = Record(host, puppet.command, user=user, backend=backend)
    puppet.do(*sends(3))
    record.job.signal(signal.SIGKILL, group)
    wait_until(lambda: not leftovers(host), "the recorder to clean up")
    assert record.posted == [1, 2, 3] and record.notes["ended"]
    assert not processes(host, "fake-verbs")


@pytest.mark.parametrize("prefix", [[], ["setsid"]], ids=["same-group", "own-group"])
def test_each_signal_arrives_once(host, prefix):
    record = Record(host, [*prefix, "/usr/bin/python3", "-c", COUNT_SIGNALS])
    record.job.wait_for("ready")
    wait_until(lambda: processes(host, "rdma-signals"), "the witness")
    for target in -record.job.pid, record.job.pid, -record.job.pid:
        os.kill(target, signal.SIGRTMIN)
    os.kill(record.job.pid, signal.SIGRTMIN + 1)
    assert record.wait().job.stdout.endswith("got 3\n")


def test_the_command_inherits_what_it_would_without_record(host):
    caller = "echo input | env --ignore-signal=CHLD,HUP --block-signal=USR1"
    for probe in "grep -E 'Sig(Ign|Blk)' /proc/self/status", "ls /proc/self/fd", "cat":
        alone, recorded = (host.run(f"{caller} {prefix} {probe} 7</dev/null").stdout
                           for prefix in ("", "rdma-trace record"))
        assert recorded == alone != ""


def test_closed_standard_streams(host):
    folder = host.mkdtemp() / "trace"
    result = host.run(["sh", "-c", '"$@" <&- >&- 2>&-', "sh", "rdma-trace", "record", "-o", folder,
                       "sh", "-c", f"{fake_line()}; exit 5"], check=False)
    assert result.returncode == 5 and list(folder.rglob("metadata")) and not leftovers(host)


def test_the_recorder_alone_is_killed(host):
    puppet = Puppet(host)
    record = LttngRecord(host, puppet.command)
    puppet.do(*sends(1))
    os.kill(*processes(host, "rdma-recorder"), signal.SIGKILL)
    puppet.do(*sends(1, 2))
    puppet.close()
    assert record.wait().posted == [1, 2] and "did not end in order" in record.job.stderr
    assert not leftovers(host)


@pytest.mark.parametrize("options", [[], ["--flight"]])
def test_the_next_recording_cleans_up_after_one_that_was_killed_whole(host, host_lttng, options):
    puppet = Puppet(host)
    record = LttngRecord(host, puppet.command, *options)
    puppet.do(*sends(1))
    recorder, = processes(host, "rdma-recorder")
    os.kill(recorder, signal.SIGSTOP)
    os.kill(-record.job.pid, signal.SIGKILL)
    os.kill(recorder, signal.SIGKILL)
    wait_until(lambda: not processes(host, "^rdma-"), "all of it to die")
    assert "rdma-trace-" in host_lttng.lttng(["list"])

    LttngRecord(host, ["true"]).wait()
    assert "rdma-trace-" not in host_lttng.lttng(["list"], ["list-triggers"])
    assert record.posted == ([] if options else [1])
