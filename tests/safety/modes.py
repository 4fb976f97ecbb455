# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Running `awkward` (tests/safety/awkward.c) on stock rdma-core and in each of our modes."""
import os
import re

import pytest

from lib.lttng import Daemon
from lib.util import run, shell_line
from safety.builds import install, stock_env

WITHOUT_LTTNG = ["absent", "off", "auto", "usdt,counters", "ring", "preload", "daemon"]
WITH_LTTNG = ["lttng", "idle", "recording"]
MARK = 4242
# Far beyond a slow run, and soon enough for a hang.
PATIENCE = 120
# Makes the daemon speak to the host. It may find the connection broken, and say so.
SPEAK = "lttng --no-sessiond regenerate statedump 2>&1; true"
# The same, and waits for the host to connect anew.
RECONNECT = (f"{SPEAK}; while kill -0 $PPID && "
             '! lttng --no-sessiond --mi=xml list -u 2>&1 | grep -o "<id>$PPID</id>"; '
             "do sleep 0.1; done")

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root has other users to become")


def lines_of(folder, event):
    """One kind of event as babeltrace2 prints it: lib.ctf is too slow for these traces."""
    if not any(folder.rglob("metadata")):
        return []
    return [line for line in run("babeltrace2", folder).stdout.splitlines()
            if f" {event}: " in line]


def marks(folder, *others):
    """The pid of each mark() in a trace, and of each send with one of the other wr_ids."""
    wr_ids = "|".join(f"{wr_id}|0x{wr_id:X}" for wr_id in (MARK, *others))
    return [int(re.search(r"vpid = (\d+)", line)[1])
            for line in lines_of(folder, "rdma_core_verbs:post_send")
            if re.search(rf"wr_id = ({wr_ids})\b", line)]


class Modes:
    """`stock` is what a command does on unpatched rdma-core, and `seen` the same by mode."""

    def __init__(self, host, build):
        self.host = host
        self.stock_env = stock_env(build)
        self.absent_env = {
            "LD_LIBRARY_PATH": f"{install(host, build, 'libibverbs.so.1')}:{build.lib}"}

    def run(self, command, env, **options):
        # Without its files, LTTng forks to make them.
        line = f"rm -f /dev/shm/lttng-ust-wait-*-*; exec {shell_line(command)}"
        result = self.host.run(line, env=env, check=False, timeout=PATIENCE, **options)
        # Only some of stock's providers are built.
        errors = re.sub(r".*couldn't load driver '.*/stock/.*\n", "", result.stderr)
        return result.returncode, result.stdout, errors

    def run_recorded(self, command, env=None):
        """Through the ring, into `ring`. What `record` itself says is in `said`."""
        self.ring = self.host.mkdtemp("ring") / "trace"
        status, output, errors = self.run(["rdma-trace", "record", "-o", self.ring, "--", *command],
                                          env or {})
        errors, _, self.said = errors.partition("rdma-trace: ")
        return status, output, errors

    def run_all(self, command, meanwhile=SPEAK):
        self.stock = self.run(command, self.stock_env)
        assert self.stock[0] == 0, self.stock
        self.seen = {"absent": self.run(command, self.absent_env)}
        for mode in "auto", "usdt,counters", "lttng":
            self.seen[mode] = self.run(command, {"RDMA_CORE_TRACE": mode})
        with Daemon(self.host) as daemon:
            self.seen["off"] = self.run(command, {"RDMA_CORE_TRACE": "off"})
            self.seen["preload"] = self.run_recorded(command, self.stock_env)
            self.preload = self.ring
            self.seen["ring"] = self.run_recorded(command)
            self.seen["daemon"] = self.run(command, {})
            self.seen["idle"] = self.run(command, {"RDMA_CORE_TRACE": "lttng"})
            with daemon.record() as self.session:
                self.seen["recording"] = self.run(command, {"MEANWHILE": meanwhile})

    def expect(self, modes, outcome):
        others = {mode: self.seen[mode] for mode in modes if self.seen[mode] != outcome}
        assert not others, f"{others} and not {outcome}"
