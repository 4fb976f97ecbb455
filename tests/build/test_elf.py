# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The base files against those of -DTRACING=None."""
import json

import pytest

from build.support import exported, has_loader, needed, probes, readelf
from lib.build import Build
from lib.util import run


def elf_files(build):
    return sorted(path.relative_to(build.path) for path in [*build.bin.iterdir(),
                                                            *build.lib.iterdir()]
                  if path.is_file() and not path.is_symlink() and
                  path.read_bytes().startswith(b"\x7fELF"))


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    build = Build(tmp_path_factory.mktemp("none"))
    build.configure(TRACING="None")
    build.make()
    return build


@pytest.mark.parametrize("listing", [needed, exported])
def test_base_gains_and_loses_nothing(build, plain, listing):
    files = elf_files(plain)
    assert len(files) > 70 and listing(plain.lib / "libibverbs.so.1")
    changes = {str(name): listing(build.path / name) ^ listing(plain.path / name) for name in files}
    assert {name: change for name, change in changes.items() if change} == {}


def test_none_has_nothing_compiled_in(plain):
    for name in elf_files(plain):
        assert not probes(plain.path / name) and not has_loader(plain.path / name)


def test_trace_library_needs_libc_alone(build):
    library = build.lib / "librdma-core-trace.so.1"
    # The other two are parts of glibc, which were apart from it before 2.34.
    assert {name for name in needed(library) if not name.startswith("ld-")} == \
        {"libc.so.6", "libdl.so.2", "libpthread.so.0"}
    assert "NODELETE" in readelf(library, "--dynamic")


@pytest.mark.parametrize("library", ["libibverbs.so.1", "libibumad.so.3"])
def test_dlopen_note(build, library, tmp_path):
    run("objcopy", "-O", "binary", "--only-section=.note.dlopen", build.lib / library,
        tmp_path / "note")
    note = (tmp_path / "note").read_bytes()
    assert note[8:16] == (0x407c0c0a).to_bytes(4, "little") + b"FDO\0"
    [entry] = json.loads(note[16:].rstrip(b"\0"))
    assert entry["soname"] == ["librdma-core-trace.so.1"]
    assert entry["priority"] == "suggested"
