# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A build from a given folder, and what an edit makes it do again."""
import re

import pytest

from build.support import copy_project, unpack_upstream, words
from lib.build import Build, release
from lib.util import run

TARGETS = ["efa", "ibumad"]


def snapshot(folder):
    return sorted(run("find", folder, "-printf", r"%p %m %s %T@ %C@\n").stdout.splitlines())


def compiled(build):
    return set(re.findall(r"Building C object \S*/(\w+)\.dir/(?:\S*/)?(\S+)\.o",
                          build.make(*TARGETS).stdout))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    top = tmp_path_factory.mktemp("incremental")
    build = Build(top / "build", copy_project(top / "project"))
    build.given = unpack_upstream(top / "given")
    build.before = snapshot(build.given)
    build.configure(RDMA_CORE_SOURCE=build.given)
    assert len(compiled(build)) > 20
    return build


def test_given_folder_is_not_modified(project):
    assert snapshot(project.given) == project.before


def test_nothing_is_built_twice(project):
    project.configure(RDMA_CORE_SOURCE=project.given)
    assert compiled(project) == set()


def test_edited_source(project):
    (project.source / "providers/efa/trace_sites.c").touch()
    assert compiled(project) == {("efa", "trace_sites.c")}


def test_edited_patch(project):
    (project.source / "patches/extra.patch").write_text(
        "--- a/libibumad/sysfs.c\n+++ b/libibumad/sysfs.c\n@@ -0,0 +1 @@\n+/* edited */\n")
    with open(project.source / "patches/series", "a") as series:
        series.write("extra.patch\n")
    assert compiled(project) == {("ibumad", "sysfs.c")}


def test_tarball_packed_differently(project):
    tarball = project.given.with_suffix(".tar")
    run("tar", "-cf", tarball, "-C", project.given.parent, project.given.name)
    assert f"rdma-core: {release()}," in words(project.configure(RDMA_CORE_SOURCE=tarball))
    assert compiled(project) == set()
