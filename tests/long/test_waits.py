# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Jobs on plain verbs that hang with every rank running: `explain` must say who waits for whom."""
import re

import pytest

from lib.ask_next import RANKS, record_ask_next
from lib.readers import explain


@pytest.mark.parametrize("fault, step", [("unpolled", 4), ("unposted", 4), ("unposted", 0)])
def test_a_circle_is_shown(guest, fault, step):
    [finding] = explain(record_ask_next(guest, fault, step))["findings"]
    assert finding["cause"] == "not-polling" and "circle" in finding["summary"]
    circle = [int(rank) for rank in re.findall(r"rank (\d)", finding["summary"].split(": ")[-1])]
    assert circle == [(finding["rank"] + i) % RANKS for i in range(RANKS + 1)]
    assert len(finding["affected"]) == RANKS - 1


def test_a_rank_that_spins_is_blamed(guest):
    [finding] = explain(record_ask_next(guest, "spin", 4))["findings"]
    assert (finding["cause"], finding["rank"]) == ("not-polling", 1)
    assert "alive and running" in finding["summary"]
    assert [other["rank"] for other in finding["affected"]] == [0, 2]


def test_a_healthy_job_is_silent(guest):
    assert explain(record_ask_next(guest, "none", 4))["findings"] == []
