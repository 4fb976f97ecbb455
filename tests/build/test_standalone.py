# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""-DTRACE_STANDALONE=ON, against the distribution's own headers."""
import os

import pytest

from lib.build import Build
from lib.dump import Dump, started
from lib.fake import request
from lib.readers import report
from lib.record import Record, fake_line, sends
from lib.util import run
from safety.builds import stock_env


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    made = Build(tmp_path_factory.mktemp("standalone"))
    prefix = tmp_path_factory.mktemp("prefix")
    made.configure(TRACE_STANDALONE="ON", TRACE_LTTNG="off", TRACE_WERROR="ON",
                   RDMA_CORE_SOURCE=None, CMAKE_INSTALL_PREFIX=prefix, CMAKE_INSTALL_LIBDIR="lib64")
    made.make("install")
    assert not (made.path / "upstream").exists()
    return prefix


def test_it_knows_the_same_events_and_names(prefix, build):
    assert run(prefix / "bin/rdma-trace", "list", "--json").stdout == \
        run(build.bin / "rdma-trace", "list", "--json").stdout


def test_it_records_newer_libraries_than_it_was_built_with(host, build, prefix):
    host.env.update(stock_env(build), PATH=f"{prefix}/bin:{host.env['PATH']}")
    record = Record(host, f"echo $LD_PRELOAD; {fake_line(*sends(3))}").wait()
    assert record.job.stdout.startswith(f"{prefix}/lib64/") and record.posted == [1, 2, 3]
    assert report(record.folder)["queue_pairs"][0]["send"]["posted"] == 3


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, for namespaces")
@pytest.mark.parametrize("bundled", [False, True])
def test_it_reads_a_stock_librarys_queues_in_a_container(host, build, prefix, bundled):
    folder, job = prefix / "bin", str(os.getpid())
    if bundled:
        folder = host.mkdtemp() / "bundle"
        host.run([prefix / "bin/rdma-trace", "bundle", folder])
    started(host, "mlx5_0", request(7, 64), "post_send",
            before=["unshare", "--mount", "--pid", "--ipc", "--fork", "--kill-child",
                    "--mount-proc"],
            env={**stock_env(build), "SLURM_JOB_ID": job})
    dump = Dump(host, "--all", "--job", job, env={"PATH": f"{folder}:/usr/bin"})
    assert [dump.one("qp_queues")[key] for key in ("unfinished", "wr_id")] == [1, 7]
    assert dump.trace.named("thread_stack")


def test_it_has_no_lttng_and_says_so(host, prefix):
    assert not list(prefix.rglob("*lttng*"))
    host.env["PATH"] = f"{prefix}/bin:{host.env['PATH']}"
    assert "this build has none" in Record(host, ["true"], backend="lttng").wait(2).job.stderr
    assert "this build has only the ring" in host.run("rdma-trace doctor").stdout
