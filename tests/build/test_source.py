# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Checking and patching a given source."""
import pytest

from build.support import refusal, unpack_upstream
from lib.build import Build, upstream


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
