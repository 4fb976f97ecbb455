# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Further builds of the packages: offline rebuilds, builds without trace, and the size baseline."""
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from lib.util import run
from package.sets import (BUILD_ENV, TRACE_PACKAGES, built_once, deb_field, debs, debs_in,
                          mkpackages, rpmbuild, rpms, rpms_in)

OFFLINE = ["unshare", "--net", "--map-current-user"]
# pyverbs takes half of a build, and has no shim.
NO_PYVERBS = "-DNO_PYVERBS=1"


@built_once
def rebuilt_debs(folder):
    [dsc] = debs("bookworm").glob("*.dsc")
    with tempfile.TemporaryDirectory() as work:
        run(*OFFLINE, "dpkg-source", "--extract", dsc, "tree", cwd=work)
        run(*OFFLINE, "dpkg-buildpackage", "--no-sign", "--build=binary", cwd=f"{work}/tree",
            env={**BUILD_ENV, "TZ": "Asia/Tokyo", "EXTRA_CMAKE_FLAGS": NO_PYVERBS})
        shutil.copytree(work, folder, ignore=shutil.ignore_patterns("tree"))


@built_once
def rebuilt_rpms(folder):
    rpmbuild(folder, "--without", "pyverbs", "--rebuild", *rpms().glob("*.src.rpm"), prefix=OFFLINE)


@built_once
def debs_without_trace(folder, tracing):
    mkpackages("deb", folder, "--suite", "bookworm", "--without-trace",
               env={"EXTRA_CMAKE_FLAGS": f"-DTRACING={tracing} {NO_PYVERBS}"})


@built_once
def rpms_without_trace(folder):
    mkpackages("rpm", folder, "--without-trace", "--", "--without", "pyverbs")


def has_shim(unpack, package):
    command = f"{unpack} {package} | grep -ac librdma-core-trace.so.1"
    return int(run("sh", "-c", command, check=False).stdout) > 0


def described(package):
    """rpm gives a build id's folder to the first package that needs it, which may be pyverbs."""
    said = run("rpm", "-qp", "--dump", "--requires", "--provides", "--scripts", "--qf",
               "%{BUILDTIME} %{BUILDHOST} %{OPTFLAGS}\n", package).stdout
    return re.sub(r"(?m)^/usr/lib/\.build-id/.. .*\n", "", said)


@pytest.mark.parametrize("first, second, content", [
    (lambda: debs_in(debs("bookworm")), lambda: debs_in(rebuilt_debs()), Path.read_bytes),
    (lambda: rpms_in(rpms()), lambda: rpms_in(rebuilt_rpms()), described)], ids=["deb", "rpm"])
def test_offline_rebuild_gives_the_same_trace_packages(first, second, content):
    assert set(first()) == {*second(), "python3-pyverbs"}
    for name in TRACE_PACKAGES:
        assert content(first()[name]) == content(second()[name]), name


def test_build_profile_keeps_the_shim():
    folder = debs_without_trace("SHIM")
    packages = debs_in(folder)
    assert set(packages) == set(debs_in(debs("bookworm"))) - TRACE_PACKAGES
    assert has_shim("dpkg-deb --fsys-tarfile", packages["libibverbs1"])
    [buildinfo] = folder.glob("*.buildinfo")
    assert "systemtap-sdt-dev" in buildinfo.read_text()
    assert not re.search("lttng|babeltrace", buildinfo.read_text())


def test_rpm_without_trace_keeps_the_shim():
    packages = rpms_in(rpms_without_trace())
    assert set(packages) == set(rpms_in(rpms())) - TRACE_PACKAGES - {"python3-pyverbs"}
    assert has_shim("rpm2cpio", packages["libibverbs"])


def test_base_grows_by_two_percent_at_most(capsys):
    ours, baseline = debs_in(debs("bookworm")), debs_in(debs_without_trace("None"))
    assert not has_shim("dpkg-deb --fsys-tarfile", baseline["libibverbs1"])
    # Leaving out the largest package, which does not grow, makes the test stricter.
    sizes = {name: [int(deb_field(packages[name], "Installed-Size"))
                    for packages in (baseline, ours)]
             for name in sorted(baseline) if name != "python3-pyverbs"}
    sizes["all"] = [sum(column) for column in zip(*sizes.values())]
    with capsys.disabled():
        for name, (before, after) in sizes.items():
            print(f"\n{name:20}{before:7} KiB{after:7} KiB{after / before - 1:+8.1%}", end="")
    assert sizes["all"][1] <= sizes["all"][0] * 1.02
