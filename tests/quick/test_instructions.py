# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What tracing costs while nothing records, on the memory-backed providers."""
import platform

import pytest

from bench import counts
from lib.fake import DEVICES


@pytest.mark.skipif(platform.machine() != "x86_64", reason="counts by x86-64's trap flag")
def test_instruction_targets(host, build):
    missed = counts.check(host, build, DEVICES)
    assert not missed, "\n".join(missed)
