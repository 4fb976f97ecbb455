# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""./quickstart, as a newcomer meets it."""
import os
import re

import pytest

from build.mirror import make_mirror
from build.support import copy_project
from lib.util import TOP, debian_mirror, run


def assert_shows_both_runs(output):
    assert "rdma_core_rxe:post_send" in output
    assert "$ rdma-trace report healthy" in output
    assert "receive-too-small" in output.partition("$ rdma-trace explain broken")[2]


def test_falls_back_to_the_older_release(tmp_path, monkeypatch):
    run(TOP / "tools/install-deps", "build", "quickstart", "guest")
    monkeypatch.setenv("APT_CONFIG", make_mirror(tmp_path / "mirror", {"trixie": "56.1"}))
    output = run(copy_project(tmp_path / "project") / "quickstart").stdout
    assert "using 56.1" in output and re.search(r"rdma-core: +56\.1", output)
    assert_shows_both_runs(output)


@pytest.mark.skipif(os.geteuid() != 0, reason="making a root folder takes root")
def test_fresh_clone_in_a_clean_root(tmp_path):
    # mmdebstrap mounts /proc, /sys and /dev for the hooks, and removes the root itself.
    run("mmdebstrap", "--variant=apt", "--format=null",
        '--customize-hook=git -c "safe.directory=*" clone "$TOP" "$1/root/clone"',
        '--customize-hook=chroot "$1" env -i HOME=/root /root/clone/quickstart >"$OUT"',
        "bookworm", "/dev/null", debian_mirror(),
        env={**os.environ, "TOP": str(TOP), "OUT": str(tmp_path / "output")})
    assert_shows_both_runs((tmp_path / "output").read_text())
