# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Copies of the project and of upstream, and a look inside ELF files."""
import re
import shutil

from lib.build import upstream
from lib.util import TOP, run


def words(result):
    """What CMake printed, without its line breaks."""
    return " ".join((result.stdout + result.stderr).split())


def refusal(build, **options):
    result = build.configure(check=False, **options)
    assert result.returncode != 0
    return words(result)


def copy_project(to):
    return shutil.copytree(TOP, to, symlinks=True, ignore=lambda folder, names: [
        name for name in names if folder == str(TOP) and name.startswith((".git", "build"))])


def unpack_upstream(to, version=None):
    to.mkdir()
    run("tar", "-xf", upstream(version), "-C", to, "--strip-components=1")
    return to


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def readelf(path, *options):
    return run("readelf", "--wide", *options, path).stdout


def needed(path):
    return set(re.findall(r"\(NEEDED\).*\[(.*)\]", readelf(path, "--dynamic")))


def exported(path):
    lines = run("nm", "--dynamic", "--defined-only", path).stdout.splitlines()
    return {line.split()[-1] for line in lines}


def probes(path):
    # Debian 12's readelf prints every note, but fails because it does not know .note.dlopen.
    notes = run("readelf", "--wide", "--notes", path, check=False).stdout
    assert "Displaying notes" in notes
    return {f"{provider}:{name}" for provider, name in
            re.findall(r"Provider: (\w+)\s+Name: (\w+)", notes)}


def has_loader(path):
    return b"librdma-core-trace.so.1" in path.read_bytes()
