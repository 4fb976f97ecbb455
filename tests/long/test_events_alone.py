# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Every event that our programs fire on Soft-RoCE, enabled alone."""
from lib.alone import missing_when_alone

# The signal that ends its pause is there before it starts.
LIFE_CYCLES = ["env", "--block-signal=USR1", "bash", "-c", "kill -USR1 $$; exec life-cycles"]


def test_each_event_alone(guest, backend):
    done = set()
    for command in "requests", "cm-calls", LIFE_CYCLES:
        assert missing_when_alone(guest, backend, command, done) == []
    print(f"{len(done)} events")
    assert len(done) > 80
