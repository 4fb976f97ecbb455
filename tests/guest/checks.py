# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Shared by the guest tests."""
ABSENT = -1


def assert_fields(event, **expected):
    wrong = {name: value for name, value in expected.items() if event[name] != value}
    assert not wrong, f"{wrong} expected in {event}"
