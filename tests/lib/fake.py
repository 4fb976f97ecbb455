# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Driving fake-verbs (tests/fake/fake_verbs.c) on the memory-backed efa, hns and mlx5."""
import json
from typing import Any

from .machine import Machine
from .util import shell_line

DEVICES = ["efa_0", "hns_0", "mlx5_0"]

# From <infiniband/verbs.h>.
WRITE, WRITE_IMM, SEND, SEND_IMM, READ, FETCH_ADD = 0, 1, 2, 3, 4, 6
SIGNALED, INLINE = 2, 8
WC_SEND, WC_WRITE, WC_READ, WC_RECV, WC_WITH_IMM = 0, 1, 2, 128, 2
LOC_LEN_ERR, WR_FLUSH_ERR, REM_ACCESS_ERR = 1, 5, 10
RESET, INIT, RTR, RTS = 0, 1, 2, 3

# What fake-verbs puts in its requests.
REMOTE_ADDR, REMOTE_KEY, REMOTE_QPN, QKEY = 0xabcd0000, 0x77, 0x4321, 0x1234
SL, TRAFFIC_CLASS, SGE_SPACING = 3, 0x68, 0x1000


def request(wr_id: int, *lengths: int, opcode: int = SEND, flags: int = SIGNALED,
            imm: int = 0) -> str:
    """The command that adds a send request, with a scatter entry for each length."""
    return " ".join([f"request wr_id={wr_id} opcode={opcode} flags={flags} imm={imm}",
                     *(f"sge={length}" for length in lengths)])


class Run:
    """One run to its end. `endpoint` is the device and its options, as in "hns_0 direct".

    `answers` has what each command but `request` answered.
    """

    def __init__(self, machine: Machine, endpoint: str, *commands: str, **options: Any):
        script = shell_line(["printf", r"%s\n", *commands]) if commands else "true"
        output = machine.run(f"{script} | fake-verbs {endpoint}", **options).stdout
        about, *answers = map(json.loads, output.splitlines())
        self.device = endpoint.split()[0]
        self.qp_num: int = about["qp_num"]
        self.srq_num: int = about["srq_num"]
        self.ah_num: int = about["ah_num"]
        self.addr: int = about["addr"]
        self.lkey: int = about["lkey"]
        self.answers = [answer for command, answer in zip(commands, answers, strict=True)
                        if not command.startswith("request")]
