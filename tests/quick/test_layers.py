# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The dependencies in trace-subpkg point one way, between folders and between files."""
import graphlib
import re

import pytest

from lib.util import TOP, run

PACKAGE = TOP / "trace-subpkg"
SOURCE = PACKAGE / "rdma-trace"


def layers(top, rows):
    return {top / name: [top / lower for lower in lowers.split()] for name, lowers in rows.items()}


# Each layer, and those right below it. It may include them, and whatever they may include.
# A layer is a folder, or a top-level file without its suffix. A folder inside another
# is part of that layer if it is listed in PARTS.
COMMANDS = layers(SOURCE, {
    "bundle": "system",
    "doctor": "ctf/write model record/lttng/ctl ../lttng",
    "dump": "arguments ctf/write explain stacks",
    "export": "output",
    "list": "arguments catalogue",
    "record": "arguments ctf/write providers stacks record/lttng/ctl ../lttng",
    "redact": "ctf/write",
    "report": "output",
    "top": "providers",
})
LAYERS = {
    **layers(PACKAGE, {
        "newer_constants": "", "old_glibc": "", "backend": "",
        "events": "newer_constants",
        "abi": "events",
        "lttng": "backend events old_glibc",
        "lib": "abi lttng",
        "preload": "abi old_glibc",
    }),
    **layers(SOURCE, {
        "text": "",
        "message": "text",
        "command": "message",
        "system": "command ../abi",
        "arguments": "system",
        "worker": "system",
        "allocator": "worker",
        "catalogue": "message ../abi",
        "record/lttng/ctl": "system",
        "ctf": "catalogue",
        "ctf/read": "ctf worker",
        "ctf/write": "ctf/read",
        "target": "catalogue system",
        "providers": "target",
        "stacks": "ctf target",
        "model": "ctf/read providers",
        "output": "model",
        "explain": "output",
        "main": "explain export",
    }),
    **COMMANDS,
}
LAYERS = {layer: [lower.resolve() for lower in lowers] for layer, lowers in LAYERS.items()}
PARTS = [*(PACKAGE / name for name in ("lib/check", "lib/counters", "lib/direct", "lib/ring",
                                       "lib/verbs", "lttng/internals")),
         *(SOURCE / name for name in ("explain/checks", "record/lttng", "record/ring"))]
FILES = sorted(PACKAGE.rglob("*.[ch]"))


def layer_of(file):
    if file.parent in (PACKAGE, SOURCE):
        return file.with_suffix("")
    return file.parent.parent if file.parent in PARTS else file.parent


def below(layer):
    return {each for lower in LAYERS[layer] for each in (lower, *below(lower))}


def included(file):
    """The headers of trace-subpkg that the file names."""
    for quote, name in re.findall(r'^\s*#\s*include\s*(["<])(.*)[">]', file.read_text(), re.M):
        folders = [file.parent, SOURCE, PACKAGE / "lib", TOP] if quote == '"' else [SOURCE, TOP]
        paths = [(folder / name).resolve() for folder in folders if (folder / name).is_file()]
        if paths and PACKAGE in paths[0].parents:
            yield paths[0]


def test_each_folder_has_a_row():
    assert {layer_of(file) for file in FILES} == set(LAYERS)


def test_the_rows_form_no_circle_and_only_main_is_above_a_command():
    graphlib.TopologicalSorter(LAYERS).prepare()
    assert [layer.name for layer in LAYERS if below(layer) & set(COMMANDS)] == ["main"]


@pytest.mark.parametrize("layer", LAYERS, ids=lambda layer: str(layer.relative_to(PACKAGE)))
def test_a_layer_includes_only_lower_ones(layer):
    allowed = {layer, *below(layer)}
    assert [(file.name, str(header.relative_to(PACKAGE))) for file in FILES
            if layer_of(file) == layer
            for header in included(file) if layer_of(header) not in allowed] == []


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
            if re.search(r"\bevent_type_field\(", file.read_text())] == []
