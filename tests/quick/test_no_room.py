# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""On a disk with no room, no command names a trace that cannot be read."""
import os

import pytest

from lib.dump import started
from lib.record import fake_line, sends

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to mount")


def test_a_dump_is_whole_or_is_removed(host):
    pid, disk = started(host).pid, host.mkdtemp()
    host.run(["mount", "-t", "tmpfs", "tmpfs", disk])
    command = ["rdma-trace", "dump", "--pause", 0.1, "--pid", pid, "-o", disk / "hang"]
    host.run(command)
    pages = int(host.run(f"du -sB4K {disk}").stdout.split()[0])
    # The notes are written last, the events before them, and the metadata first.
    for room in pages - 1, pages - 2, 1:
        host.run(f"rm -r {disk}/hang; mount -o remount,nr_blocks={room} {disk}")
        result = host.run(command, check=False)
        assert result.returncode == 2 and "No space left on device" in result.stderr
        assert "1 QP, 1 CQ" in result.stdout and "The dump is in" not in result.stdout
        assert host.run(["ls", disk / "hang"]).stdout == ""
    host.run(["umount", disk])


def test_a_recording_that_lost_every_event_says_so(host):
    disk = host.mkdtemp()
    # Enough to begin, but not for a file of events.
    host.run(["mount", "-t", "tmpfs", "-o", "nr_inodes=6", "tmpfs", disk])
    result = host.run(["rdma-trace", "record", "-o", disk / "trace", "--", "sh", "-c",
                       fake_line(*sends(1))])
    host.run(["umount", "--lazy", disk])
    assert "there is no trace to read" in result.stderr and "Next" not in result.stderr
