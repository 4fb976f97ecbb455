# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The libraries that the safety tests compare."""
import functools
import re
import shutil
from pathlib import Path

from bench.stock import stock_build
from lib.util import run

LIBRARY = "librdma-core-trace.so.1"
MODULE = "rdma-core-trace/librdma-core-trace-lttng.so"
HELPER = "rdma-core-trace/lttng-wanted"


def stock(build, *targets):
    """Unpatched upstream: the verbs libraries, and any other targets."""
    made = stock_build(build, "None")
    if targets:
        made.make(*targets)
    return made


@functools.cache
def stock_env(build, version=None):
    """What makes a program use libraries with no shim. "debian" is the distribution's own."""
    if version == "debian":
        [library] = [*Path("/usr/lib").glob("*/libibverbs.so.1"),
                     *Path("/usr/lib64").glob("libibverbs.so.1")]
        folder = library.parent
    else:
        made = stock_build(build, "None", version)
        made.make("rdmacm", "ibumad")
        folder = made.lib
    return {"LD_LIBRARY_PATH": f"{folder}:{build.lib}"}


def targets_of(build, pattern):
    """The programs and libraries of a build whose paths match a regular expression."""
    listed = run("ninja", "-C", build.path, "-t", "targets", "all").stdout
    found = [path for path in re.findall(r"^(\S+): C_\w+_LINKER", listed, re.MULTILINE)
             if re.fullmatch(pattern, path)]
    assert found, pattern
    return found


def install(machine, build, *names):
    """A folder with copies of some libraries, which look in the build for nothing more."""
    folder = machine.mkdtemp("lib")
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(build.lib / name, folder / name)
    script = folder / "forget.cmake"
    script.write_text("".join(f'file(RPATH_REMOVE FILE "{folder / name}")\n' for name in names))
    run("cmake", "-P", script)
    return folder
