# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Getting, checking and patching upstream."""
import pytest

from build.mirror import make_mirror
from build.support import copy_project, edit, refusal, unpack_upstream, words
from lib.build import Build, upstream
from lib.util import TOP, run

NAME = "rdma-core_65.0.orig.tar.gz"


def assert_says_where_to_go(message):
    assert "github.com/linux-rdma/rdma-core/releases" in message
    assert "-DRDMA_CORE_SOURCE" in message


def test_download_from_the_mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("APT_CONFIG", make_mirror(tmp_path / "mirror", {"trixie": "56.1"}))
    run("cmake", "-DRDMA_CORE_VERSION=56.1", f"-DOUT={tmp_path}/out", "-P",
        TOP / "cmake/Fetch.cmake")
    assert [path.read_bytes() for path in (tmp_path / "out").iterdir()] == [
        upstream("56.1").read_bytes()]


@pytest.mark.parametrize("versions", [{}, {"forky": "66.0", "sid": "66.0"}], ids=str)
def test_mirror_without_it(tmp_path, monkeypatch, versions):
    monkeypatch.setenv("APT_CONFIG", make_mirror(tmp_path / "mirror", versions))
    message = refusal(Build(tmp_path / "build"), RDMA_CORE_SOURCE=None)
    assert "Cannot get rdma-core 65.0" in message
    assert_says_where_to_go(message)


def test_wrong_checksum(tmp_path, monkeypatch):
    """The mirror passes off 56.1 as 65.0."""
    monkeypatch.setenv("APT_CONFIG", make_mirror(tmp_path / "mirror", {"forky": "65.0"}))
    message = refusal(Build(tmp_path / "build"), RDMA_CORE_SOURCE=None)
    assert "Wrong checksum" in message and NAME in message


def test_quickstart_tries_both_versions(tmp_path, monkeypatch):
    run(TOP / "tools/install-deps", "build", "quickstart")
    monkeypatch.setenv("APT_CONFIG", make_mirror(tmp_path / "mirror", {"sid": "66.0"}))
    result = run(copy_project(tmp_path / "project") / "quickstart", check=False)
    assert result.returncode == 1
    assert "Cannot get rdma-core 65.0" in result.stdout and "using 56.1" in result.stdout
    assert_says_where_to_go(words(result))


def test_unsupported_source(tmp_path):
    source = unpack_upstream(tmp_path / "source")
    edit(source / "CMakeLists.txt", '"65.0"', '"64.0"')
    assert "rdma-core 64.0 is not supported" in refusal(Build(tmp_path / "build"),
                                                        RDMA_CORE_SOURCE=source)


def test_source_of_another_version(tmp_path):
    message = refusal(Build(tmp_path), RDMA_CORE_SOURCE=upstream("56.1"), RDMA_CORE_VERSION="65.0")
    assert "is rdma-core 56.1" in message


@pytest.mark.parametrize("name, reason", [
    ("missing", "does not exist"), ("folder", "is not rdma-core's source"),
    ("junk", "Cannot unpack"),
])
def test_not_a_source(tmp_path, name, reason):
    (tmp_path / "folder").mkdir()
    (tmp_path / "junk").write_text("no tarball")
    message = refusal(Build(tmp_path / "build"), RDMA_CORE_SOURCE=tmp_path / name)
    assert str(tmp_path / name) in message and reason in message


def test_patch_that_does_not_apply(tmp_path):
    source = unpack_upstream(tmp_path / "source")
    (source / "libibverbs/device.c").write_text("")
    message = refusal(Build(tmp_path / "build"), RDMA_CORE_SOURCE=source)
    assert ".patch does not apply" in message and "libibverbs/device.c" in message
