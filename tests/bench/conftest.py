# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
import pytest


@pytest.fixture
def table(capsys):
    """Prints a table in the form that docs/performance.md has."""
    def show(title, head, rows):
        lines = [f"| {' | '.join(map(str, row))} |" for row in [head, *rows]]
        lines.insert(1, "|---" + "|--:" * (len(head) - 1) + "|")
        with capsys.disabled():
            print("", "", title, "", *lines, sep="\n")
    return show
