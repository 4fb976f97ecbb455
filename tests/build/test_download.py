# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Downloading rdma-core, from a Debian mirror or from upstream. Both are stand-ins."""
import shutil

import pytest

from build.mirror import make_mirror, upstream_site
from build.support import copy_project, refusal, words
from lib.build import Build, upstream
from lib.util import TOP, run

NAME = "rdma-core_65.0.orig.tar.gz"


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    """The folder that stands in for upstream's site."""
    upstream("56.1")
    with upstream_site(tmp_path / "site") as url:
        monkeypatch.setenv("RDMA_CORE_URL", url)
        yield tmp_path / "site"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    return lambda **suites: monkeypatch.setenv("APT_CONFIG",
                                               make_mirror(tmp_path / "mirror", suites))


def fetch(out, version="", apt=True):
    return run("env", *([] if apt else ["PATH=/nowhere"]), shutil.which("cmake"),
               f"-DRDMA_CORE_VERSION={version}", f"-DOUT={out}", "-P", TOP / "cmake/Fetch.cmake",
               check=False)


def contents(folder):
    return [path.read_bytes() for path in folder.glob("*")]


def assert_says_where_to_go(message):
    assert "github.com/linux-rdma/rdma-core/releases" in message
    assert "-DRDMA_CORE_SOURCE" in message


def test_from_the_mirror(tmp_path, mirror):
    mirror(trixie="56.1")
    assert fetch(tmp_path / "out", "56.1").returncode == 0
    assert contents(tmp_path / "out") == [upstream("56.1").read_bytes()]


@pytest.mark.parametrize("apt", [False, True], ids=["no-apt", "mirror-without-it"])
def test_from_upstream(tmp_path, site, mirror, apt):
    shutil.copy(upstream("65.0"), site / "v65.0.tar.gz")
    mirror(trixie="56.1")
    assert fetch(tmp_path / "out", apt=apt).returncode == 0
    assert contents(tmp_path / "out") == [upstream("65.0").read_bytes()]


def test_older_release_stands_in_and_is_kept(tmp_path, mirror):
    mirror(trixie="56.1", forky="66.0")
    message = words(fetch(tmp_path / "out"))
    assert "Cannot get rdma-core 65.0" in message and "Using 56.1 instead" in message
    again = fetch(tmp_path / "out", apt=False)
    assert (again.returncode, words(again)) == (0, "")
    assert contents(tmp_path / "out") == [upstream("56.1").read_bytes()]


def test_named_release_has_no_stand_in(tmp_path, mirror):
    mirror(trixie="56.1")
    result = fetch(tmp_path / "out", "65.0")
    assert result.returncode and "v65.0.tar.gz" in words(result)
    assert contents(tmp_path / "out") == []


@pytest.mark.parametrize("suites", [{}, {"forky": "66.0", "sid": "66.0"}], ids=str)
def test_nobody_has_it(tmp_path, mirror, suites):
    mirror(**suites)
    message = refusal(Build(tmp_path / "build"), RDMA_CORE_SOURCE=None)
    assert "Cannot get rdma-core 65.0" in message and "Cannot get rdma-core 56.1" in message
    assert_says_where_to_go(message)


def test_wrong_checksum_from_the_mirror(tmp_path, mirror):
    """The mirror passes off 56.1 as 65.0. The real 56.1 must not hide that."""
    mirror(forky="65.0", trixie="56.1")
    message = refusal(Build(tmp_path / "build"), RDMA_CORE_SOURCE=None)
    assert "Wrong checksum" in message and NAME in message


def test_wrong_checksum_from_upstream(tmp_path, site):
    (site / "v65.0.tar.gz").write_text("<html>Please log in</html>")
    result = fetch(tmp_path / "out", apt=False)
    assert result.returncode and "Wrong checksum: http://127.0.0.1" in words(result)
    assert not (tmp_path / "out" / NAME).exists()


def test_quickstart_says_why_it_has_no_source(tmp_path, mirror):
    run(TOP / "tools/install-deps", "build", "quickstart")
    mirror(sid="66.0")
    result = run(copy_project(tmp_path / "project") / "quickstart", check=False)
    assert result.returncode == 1 and "Cannot get rdma-core 56.1" in words(result)
    assert_says_where_to_go(words(result))
