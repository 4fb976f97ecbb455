# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The builds and tracing states that are compared, and running bench-verbs in one."""
import contextlib
import json
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.stock import LIBRARIES, stock_build
from lib.ctf import count_events
from lib.fake import DEVICES
from lib.lttng import Daemon
from lib.machine import Host
from lib.record import Record

PROVIDER_EVENTS = "rdma_core_efa:*,rdma_core_hns:*,rdma_core_mlx5:*"


@dataclass(frozen=True)
class State:
    name: str
    upstream: str = ""  # its -DTRACING; empty for our build
    subpackage: bool = False
    mode: str = "auto"
    daemon: bool = False
    events: str = ""
    program: str = "bench-verbs"
    backend: str = ""  # of the `rdma-trace record` that it runs under


STOCK = State("upstream, no tracing", upstream="None")
UPSTREAM_USDT = State("upstream USDT", upstream="USDT")
UPSTREAM_IDLE = State("upstream LTTng, idle", upstream="LTTNG", daemon=True)
UPSTREAM_RECORDING = State("upstream LTTng, recording", upstream="LTTNG", daemon=True,
                           events=PROVIDER_EVENTS)
BARE = State("bare tracepoint, recording", upstream="None", daemon=True, events="bare:*",
             program="bench-verbs-bare")
ABSENT = State("subpackage absent")
NO_DAEMON = State("installed, no daemon", subpackage=True)
IDLE = State("LTTng loaded, idle", subpackage=True, mode="lttng", daemon=True)
COUNTERS = State("counters", subpackage=True, mode="counters")
RECORDING_SITES = State("recording upstream's events", subpackage=True, daemon=True,
                        events=PROVIDER_EVENTS)
RECORDING_VERBS = State("recording `rdma_core_verbs`", subpackage=True, daemon=True,
                        events="rdma_core_verbs:*")
RECORD_RING = State("`record`", subpackage=True, backend="ring")
RECORD_LTTNG = State("`record --backend lttng`", subpackage=True, daemon=True, backend="lttng")


class Subject:
    """A machine brought into a state."""

    def __init__(self, machine, build, state):
        self.machine = machine
        self.build = build
        self.state = state
        self.records = {}
        if state.upstream:
            self.lib = stock_build(build, state.upstream).lib
        elif state.subpackage:
            self.lib = build.lib
        else:
            self.lib = machine.mkdtemp("lib")
            for name in LIBRARIES:
                shutil.copy(build.lib / f"lib{name}.so.1", self.lib)

    def _start(self, device, command):
        fake = self.build.lib / "libfake-rdma.so" if device in DEVICES else None
        env = {"LD_LIBRARY_PATH": self.lib, "RDMA_CORE_TRACE": self.state.mode, "LD_PRELOAD": fake}
        if not self.state.backend:
            return self.machine.start(command, env=env)
        record = Record(self.machine, command, "--backend", self.state.backend, env=env)
        self.records[record.job] = record
        return record.job

    def _checked(self, line):
        """A figure is worth something only if the process was in the state."""
        result, state = json.loads(line), self.state
        seen = (Path(result["libibverbs"]).parent, result["trace_library"], result["threads"] > 1)
        assert seen == (self.lib, state.subpackage, state.daemon), f"{state.name}: {result}"
        return result

    def run(self, device, *arguments):
        job = self._start(device, [self.state.program, device, *arguments])
        return self._checked(job.wait().stdout)

    @contextlib.contextmanager
    def timer(self, device, threads, mode="time"):
        """A waiting process, as a function that has it time each operation once."""
        folder = self.machine.mkdtemp("timer")
        os.mkfifo(folder / "in")
        os.mkfifo(folder / "out")
        job = self._start(device, f"exec {self.state.program} {device} {mode} {threads} "
                                  f"<{folder}/in >{folder}/out")
        with open(folder / "in", "wb", buffering=0) as orders, open(folder / "out") as answers:
            def answer():
                return answers.readline() or job.wait()

            def one_round():
                orders.write(b".")
                return json.loads(answer())

            self._checked(answer())
            yield one_round
        if job in self.records:
            # An event that is lost costs less than one that is written.
            record = self.records.pop(job)
            events, lost, _ = record.wait().summary
            assert events > 1000 and not lost
            shutil.rmtree(record.folder)


@contextlib.contextmanager
def recording(daemon, events):
    """Into buffers that are overwritten, so that no consumer competes for the processors."""
    folder = daemon.machine.mkdtemp("snapshot")
    daemon.lttng(["create", "--snapshot", "--output", folder], ["enable-event", "-u", events],
                 ["start"])
    yield
    daemon.lttng(["snapshot", "record"], ["destroy"])
    assert count_events(folder) > 1000, f"{events} was not recorded"


@contextlib.contextmanager
def enter_all(build, states):
    """All at once, each with a daemon of its own, so that rounds can alternate."""
    with contextlib.ExitStack() as stack:
        def on_own_host(state):
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="trace-bench-"))
            host = stack.enter_context(contextlib.closing(Host(Path(folder))))
            host.env.update(build.env)
            return stack.enter_context(enter(host, build, state))

        yield {state: on_own_host(state) for state in states}


@contextlib.contextmanager
def enter(machine, build, state):
    with contextlib.ExitStack() as stack:
        if state.daemon:
            daemon = stack.enter_context(Daemon(machine))
        if state.events:
            stack.enter_context(recording(daemon, state.events))
        yield Subject(machine, build, state)
