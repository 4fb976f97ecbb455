# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What tracing costs while nothing records, on Soft-RoCE."""
from bench import counts
from bench.stock import stock_build


def test_instruction_targets(guest, build):
    stock_build(build, "None")
    guest.refresh()
    missed = counts.check(guest, build, [guest.device])
    assert not missed, "\n".join(missed)
