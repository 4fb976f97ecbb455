# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
import pytest


@pytest.fixture(scope="session")
def figures(build):
    """All tables of a run. docs/performance.md quotes a few."""
    with open(build.path / "figures.md", "w") as file:
        yield file


@pytest.fixture
def table(figures, capsys):
    def show(title, head, rows):
        lines = [f"| {' | '.join(map(str, row))} |" for row in [head, *rows]]
        lines.insert(1, "|---" + "|--:" * (len(head) - 1) + "|")
        text = "\n".join(["", f"### {title}", "", *lines])
        print(text, file=figures, flush=True)
        with capsys.disabled():
            print("", text, sep="\n")
    return show
