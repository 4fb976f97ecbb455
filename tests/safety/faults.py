# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A busy program, and things to do around it."""
from lib.steps import Steps
from safety.modes import marks

QPS = 3
# For a program that starts before the session.
ASKED = {"RDMA_CORE_TRACE": "lttng"}


def load(host, pauses):
    """Its threads post all the time. Each resume() returns once every kind of call has worked."""
    return Steps(host, f"load {pauses}", "awkward", pauses=pauses, env=ASKED)


def mount_small(host, size):
    """A folder on a disk that only the host's own namespace has."""
    folder = host.mkdtemp("disk")
    host.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder])
    return folder


def fill(host, folder):
    """Leave no room in one of the host's own tmpfs."""
    host.run(f"mount -o remount,size=1M {folder} && ! cat /dev/zero >{folder}/filler")


def start_and_stop(host, daemon, times):
    """The session is a ring in memory, to keep it small. A second one counts the starts."""
    ring = host.mkdtemp("ring")
    program = load(host, 1)
    descriptors = f"ls /proc/{program.job.pid}/fd | wc -l"
    with daemon.record("rdma_core_verbs:live_qp") as starts:
        daemon.lttng(["create", "ring", "--snapshot", "--output", ring],
                     ["enable-event", "-u", "rdma_core_*"], ["add-context", "-u", "-t", "vpid"],
                     ["start"])
        before = host.run(descriptors).stdout
        host.run(f"for _ in $(seq {times}); do lttng stop --no-wait && lttng start || exit; done "
                 ">/dev/null", timeout=3600)
        assert host.run(descriptors).stdout == before
        assert program.finish()["stderr"] == []
        daemon.lttng(["snapshot", "record"], ["destroy", "ring"])
    assert marks(ring) == [program.job.pid]
    assert len(starts.trace) == QPS * (2 + times)
