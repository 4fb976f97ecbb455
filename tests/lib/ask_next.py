# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Recording a job of tests/programs/ask-next.c."""
from pathlib import Path

from .machine import Machine

RANKS = 3


def record_ask_next(guest: Machine, fault: str, step: int) -> Path:
    folder = guest.mkdtemp("job")
    ranks = [guest.start(["rdma-trace", "record", "-o", folder / "job", "ask-next", folder, fault,
                          step], env={"PMI_RANK": rank, "PMI_SIZE": RANKS})
             for rank in range(RANKS)]
    for rank in ranks:
        rank.wait_for("the fault begins")
    if fault != "none":
        # A hang counts only once it has lasted.
        guest.run("sleep 5")
        for rank in ranks:
            rank.signal()
    for rank in ranks:
        rank.wait(check=fault == "none")
    return folder / "job"
