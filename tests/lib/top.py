# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Running `rdma-trace top`."""
import json
from typing import Any

from .machine import Machine
from .util import shell_line, wait_until

COUNTERS = {"RDMA_CORE_TRACE": "counters"}


def top(machine: Machine, pid: int, *options: Any, **how: Any) -> str:
    return machine.run(["rdma-trace", "top", "--pid", pid, "--interval", 0.05, *options],
                       **how).stdout


def sample(machine: Machine, pid: int, *options: Any, **how: Any) -> Any:
    return json.loads(top(machine, pid, "--json", *options, **how))


class Screen:
    """The live view in a tmux server of its own. The machine's end ends it."""

    def __init__(self, machine: Machine, *options: Any):
        self.machine = machine
        socket = f"/tmp/{machine.mkdtemp('tmux').name}"
        self.tmux = ["tmux", "-S", socket]
        self.server = machine.start([*self.tmux, "-D"])
        line = shell_line(["rdma-trace", "top", *options])
        machine.run(f"until [ -S {socket} ]; do sleep 0.1; done")
        machine.run([*self.tmux, "new-session", "-d", "-x", 160, "-y", 24,
                     f"{line}; echo ended with $?; sleep 1000"])

    def press(self, *keys: str) -> None:
        self.machine.run([*self.tmux, "send-keys", *keys])

    def wait_for(self, text: str) -> list[str]:
        def shown() -> list[str]:
            screen = self.machine.run([*self.tmux, "capture-pane", "-p"]).stdout
            return screen.splitlines() if text in screen else []

        return wait_until(shown, f"{text!r} on the screen")

    def quit(self) -> None:
        self.press("q")
        self.wait_for("ended with 0")
        self.machine.run([*self.tmux, "kill-server"])
        self.server.wait()
