# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A clone, installed under another prefix and then deleted."""
import shutil

from lib.build import Build
from lib.guest import boot
from lib.lttng import Daemon
from lib.util import TOP, run


def test_records_the_distributions_program(tmp_path):
    clone, prefix, stage = tmp_path / "a clone", tmp_path / "prefix", tmp_path / "stage"
    run("git", "-c", "safe.directory=*", "clone", TOP.as_uri(), clone)
    build = Build(tmp_path / "build", clone)
    build.configure(IN_PLACE=None, CMAKE_INSTALL_PREFIX=prefix)
    build.make()
    run("env", f"DESTDIR={stage}", "cmake", "--install", build.path)
    shutil.rmtree(clone)
    shutil.rmtree(build.path)
    (stage / prefix.relative_to("/")).rename(prefix)
    assert [path for path in stage.rglob("*") if not path.is_dir()] == []

    [libibverbs] = prefix.rglob("libibverbs.so.1")
    with boot() as guest:
        with Daemon(guest) as daemon, daemon.record() as session:
            guest.run_pair("/usr/bin/ibv_rc_pingpong -g 1 -n 10".split(),
                           env={"LD_LIBRARY_PATH": libibverbs.parent})
        assert "post_send" in guest.run([prefix / "bin/rdma-trace", "list"]).stdout
        for provider in ("rxe", "verbs"):
            assert len(session.trace.named(f"rdma_core_{provider}:post_send")) == 20
