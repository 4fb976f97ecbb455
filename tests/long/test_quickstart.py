# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""./quickstart, as a newcomer meets it."""
import re

from build.mirror import make_mirror
from build.support import copy_project
from lib.util import TOP, run
from long.fresh import needs_root, run_in_fresh_clone


def assert_shows_both_runs(output):
    assert "rdma_core_rxe:post_send" in output
    assert "$ rdma-trace report healthy" in output
    assert "receive-too-small" in output.partition("$ rdma-trace explain broken")[2]
    assert "receiver-not-ready" in output.partition("$ rdma-trace dump --all")[2]


def test_falls_back_to_the_older_release(tmp_path, monkeypatch):
    run(TOP / "tools/install-deps", "build", "quickstart", "guest")
    monkeypatch.setenv("APT_CONFIG", make_mirror(tmp_path / "mirror", {"trixie": "56.1"}))
    monkeypatch.setenv("RDMA_CORE_URL", tmp_path.as_uri())
    output = run(copy_project(tmp_path / "project") / "quickstart").stdout
    assert "Using 56.1" in output and re.search(r"rdma-core: +56\.1", output)
    assert_shows_both_runs(output)


@needs_root
def test_fresh_clone_in_a_clean_root():
    assert_shows_both_runs(run_in_fresh_clone("bookworm", "./quickstart"))
