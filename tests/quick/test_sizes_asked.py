# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A create call's event has the sizes asked for, whatever the provider writes back."""
import pytest

from lib.fake import DEVICES
from lib.record import Record
from safety.builds import stock_env

CAPS = ["max_send_wr", "max_recv_wr", "max_send_sge", "max_recv_sge", "max_inline_data"]


def rows(events, *fields):
    return [[event[field] for field in fields] for event in events]


@pytest.mark.parametrize("way", ["shim", "preload"])
@pytest.mark.parametrize("device", DEVICES)
def test_refused_calls_have_the_sizes_asked_for(host, build, device, way):
    trace = Record(host, ["fake-refusals", device, "odd_sizes"],
                   env=stock_env(build) if way == "preload" else {}).wait().trace
    entries = 2 if device == "efa_0" else 4
    assert rows(trace.named("create_qp_failed"), *CAPS) == [[37, 37, entries, 4, 32]] * 4
    assert trace.named("create_cq_failed").column("cqe") == [74] * 4
    assert rows(trace.named("create_srq_failed"), "max_wr", "max_sge") == [[37, 3]] * 2
    made = trace.named("create_cq")[-1]
    assert made["cqe"] == 74 < made["actual_cqe"]
