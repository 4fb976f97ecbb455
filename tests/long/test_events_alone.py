# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Every event that our programs fire on Soft-RoCE, enabled alone."""
from lib.alone import missing_when_alone


def test_each_event_alone(guest, backend):
    done = set()
    for command in "requests", "cm-calls", "echo | life-cycles":
        assert missing_when_alone(guest, backend, command, done) == []
    print(f"{len(done)} events")
    assert len(done) > 80
