# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The readers' dependencies point one way, between folders and between files."""
import graphlib
import re

import pytest

from lib.util import TOP, run

SOURCE = TOP / "trace-subpkg/rdma-trace"
# Each folder, and those of them that it may include.
LAYERS = {"read": [], "model": ["read"], "output": ["read", "model"],
          **{name: ["read", "model", "output"] for name in ("report", "explain")},
          "export": ["read", "model", "output", "explain"]}


def included(file):
    for name in re.findall(r'^#include "(.*)"', file.read_text(), re.M):
        yield next(path for path in (file.parent / name, SOURCE / name, TOP / name)
                   if path.exists())


@pytest.mark.parametrize("folder", LAYERS)
def test_a_folder_includes_only_lower_ones(folder):
    forbidden = [SOURCE / name for name in LAYERS if name not in (folder, *LAYERS[folder])]
    assert [(file.name, header.name) for file in (SOURCE / folder).rglob("*.[ch]")
            for header in included(file) if set(forbidden) & set(header.parents)] == []


@pytest.mark.parametrize("folder", ["model", "explain"])
def test_no_files_call_each_other_in_a_circle(build, folder):
    # By the sources, because a build folder keeps the objects of files that are gone.
    built = build.path / "rdma-core/trace-subpkg/rdma-trace/CMakeFiles/rdma-trace-core.dir"
    objects = [built / f"{file.relative_to(SOURCE)}.o" for file in (SOURCE / folder).rglob("*.c")]
    symbols = re.findall(r"^(.*): (\S+) ([TU])", run("nm", "-AP", *objects).stdout, re.M)
    homes = {name: file for file, name, kind in symbols if kind == "T"}
    order = graphlib.TopologicalSorter()
    for file, name, kind in symbols:
        if kind == "U" and name in homes:
            order.add(file, homes[name])
    assert len(list(order.static_order())) > 10


@pytest.mark.parametrize("folder", ["model", "explain"])
def test_no_field_is_looked_up_by_a_string(folder):
    assert [file.name for file in (SOURCE / folder).rglob("*.[ch]")
            if re.search(r"\bevent_(number|text|type_field)\(", file.read_text())] == []
