# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The package sets under test. Each is built once a run.

With $TRACE_TEST_PACKAGES they are kept in that folder, and used again as they stand.
"""
import atexit
import functools
import os
import shutil
import tempfile
from pathlib import Path
from unittest import SkipTest

from lib.build import upstream
from lib.util import SYSTEM_PATH, TOP, run

MKPACKAGES = TOP / "tools/mkpackages"
# With these settings, the rpm build gets most of its objects from the deb build.
BUILD_ENV = {"CCACHE_BASEDIR": tempfile.gettempdir(), "CCACHE_NOHASHDIR": "1",
             **os.environ, "PATH": SYSTEM_PATH,
             "CMAKE_C_COMPILER_LAUNCHER": str(TOP / "tests/package/launcher")}
RPMBUILD = ["rpmbuild", "--nodeps", "--load", TOP / "redhat/debian-host.macros"]
TRACE_PACKAGES = {"rdma-core-trace", "rdma-core-trace-tools"}
SUFFIX = "trace3"
RELEASED, RELEASED_SUFFIX = "8a0dd4c", "trace2"


@functools.cache
def scratch():
    """A folder that lasts as long as the run."""
    folder = Path(tempfile.mkdtemp(prefix="trace-packages-"))
    folder.chmod(0o755)
    atexit.register(run, "rm", "-rf", "--one-file-system", folder)
    return folder


def built_once(make):
    """Turn make(folder, *words) into a function of the words that returns the folder."""
    @functools.cache
    def attempt(*words):
        store = Path(os.environ.get("TRACE_TEST_PACKAGES") or scratch())
        folder = store / "-".join([make.__name__, *words])
        try:
            if not folder.exists():
                make(folder, *words)
        except Exception as failure:
            shutil.rmtree(folder, ignore_errors=True)
            return failure
        return folder

    def result(*words):
        if isinstance(attempt(*words), Exception):
            raise attempt(*words)
        return attempt(*words)
    return result


def mkpackages(*words, check=True, env=None, **options):
    return run(MKPACKAGES, *words, check=check, env={**BUILD_ENV, **(env or {})}, **options)


def unpack_upstream(parent):
    tree = parent / "rdma-core-65.0"
    tree.mkdir(parents=True)
    run("tar", "-xf", upstream("65.0"), "-C", tree, "--strip-components=1")
    return tree


def rpmbuild(folder, *words, prefix=()):
    """Run rpmbuild with folder as its top, and move the rpms there."""
    run(*prefix, *RPMBUILD, "--define", f"_topdir {folder}", *words, env=BUILD_ENV)
    for package in folder.glob("*RPMS/**/*.rpm"):
        package.rename(folder / package.name)


@built_once
def debs(folder, suite):
    upstream("56.1" if suite == "trixie" else "65.0")
    # forky's own packaging changes from week to week, and not every mirror serves it.
    mkpackages("deb", folder, "--suite", suite,
               *(["--packaging", "upstream"] if suite == "forky" else []))


@built_once
def released(folder, kind):
    """The last release's set, by its own script. pyverbs would double the time."""
    if run("git", "-C", TOP, "cat-file", "-e", RELEASED, check=False).returncode:
        raise SkipTest(f"this copy lacks the commit {RELEASED}")
    with tempfile.TemporaryDirectory() as source:
        run("sh", "-ec", 'git -C "$0" archive "$1" | tar -xC "$2"', TOP, RELEASED, source)
        run(f"{source}/tools/mkpackages", kind, folder, "--source", upstream("65.0"),
            *(["--", "--without", "pyverbs"] if kind == "rpm" else []),
            env={**BUILD_ENV, "EXTRA_CMAKE_FLAGS": "-DNO_PYVERBS=1"})


@built_once
def rpms(folder):
    mkpackages("rpm", folder, "--source", upstream("65.0"))


@built_once
def standalone(folder, kind):
    mkpackages(kind, folder, "--standalone")


@built_once
def stock_rpms(folder):
    """Upstream's spec as it is stands in for a distribution. pyverbs would double the time."""
    tree = unpack_upstream(folder / "SOURCES")
    run("tar", "-czf", f"{tree}.tar.gz", "-C", tree.parent, tree.name)
    rpmbuild(folder, "--without", "pyverbs", "-ba", tree / "redhat/rdma-core.spec")
    run("rm", "-r", folder / "SOURCES", folder / "BUILD")


def deb_field(package, field):
    return run("dpkg-deb", "--field", package, field).stdout.strip()


def deb_files(package):
    lines = run("dpkg-deb", "--contents", package).stdout.splitlines()
    return {line.split()[5][1:] for line in lines if not line.startswith("d")}


def debs_in(folder):
    return {path.name.split("_")[0]: path for path in folder.glob("*.deb")
            if "-dbgsym_" not in path.name}


def rpm_query(package, *words):
    return run("rpm", "--query", "--package", package, *words).stdout.splitlines()


def rpms_in(folder):
    return {path.name.rsplit("-", 2)[0]: path for path in folder.glob("*.rpm")
            if not path.name.endswith(".src.rpm")}
