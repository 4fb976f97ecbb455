# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Driving the test program `steps` (tests/programs/steps.c)."""
import json
import signal
from typing import Any

from .machine import Machine


class Steps:
    """A started `steps`, or another program that pauses. It has reached its first pause."""

    def __init__(self, machine: Machine, steps: str = "", program: Any = "steps",
                 pauses: int = 0, **options: Any):
        self.job = machine.start([program, *steps.split()], **options)
        self.pauses = pauses or steps.split().count("pause")
        self.reached = 0
        self._await_pause()

    def _await_pause(self) -> None:
        self.reached += 1
        if self.reached <= self.pauses:
            self.job.wait_for(f'"pause": {self.reached}')

    def resume(self) -> None:
        """Go on to the next pause."""
        self.job.signal(signal.SIGUSR1)
        self._await_pause()

    def finish(self) -> dict[str, Any]:
        """Run to a clean end. Returns the last of each thing printed, and `stderr` as lines."""
        while self.reached <= self.pauses:
            self.resume()
        result = self.job.wait()
        seen = {"stderr": result.stderr.splitlines()}
        for line in result.stdout.splitlines():
            seen.update(json.loads(line) if line.startswith("{") else {})
        return seen
