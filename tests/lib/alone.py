# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Each event that a program fires is recorded when it is the only one enabled."""
from typing import Any

from .machine import Machine
from .record import Record


def missing_when_alone(machine: Machine, backend: str, command: Any,
                       done: set[str]) -> list[str]:
    """Tries the events that are not in `done`, and adds them to it."""
    def names(*options: str) -> set[str]:
        return set(Record(machine, command, "-b", "1M", *options, backend=backend)
                   .wait().trace.counts())

    # A stack comes only with the event that it is of.
    new = sorted(name for name in names() - done - {"rdma_core_dump:call_stack"}
                 if ":live_" not in name)
    done.update(new)
    return [name for name in new if names("--events", name) != {name}]
