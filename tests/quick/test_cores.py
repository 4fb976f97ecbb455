# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""`rdma-trace dump --core`."""
import gzip
import os

import pytest

from lib.cores import dump_cores, gdb_core, kernel_core
from lib.dump import started
from lib.fake import REM_ACCESS_ERR, WRITE, request
from lib.readers import explain, rdma_trace, redacted
from lib.stacks import functions

ABSENT = -1
STOCK = {"RDMA_CORE_TRACE": "off"}


def core_of(host, *commands, write=kernel_core, **env):
    return write(host, started(host, "mlx5_0", *commands, cwd=host.mkdtemp(), env=env).pid)


@pytest.mark.parametrize("write", [kernel_core, gdb_core])
@pytest.mark.parametrize("env", [{}, STOCK], ids=["ours", "stock"])
def test_a_core_gives_objects_queues_and_stacks(host, write, env):
    dump = dump_cores(host, core_of(host, "refuse_qp", "post_recv wr_id=1 sge=64", request(7, 64),
                                    "post_send", write=write, **env))
    queues = dump.one("qp_queues")
    assert [queues[key] for key in ("unfinished", "wr_id", "receives")] == [1, 7, 1]
    for event in "create_qp_failed", "live_mr":
        assert bool(dump.trace.named(event)) == (not env)
    # One look shows no hang.
    document = explain(dump.folder)
    assert (queues["sends_moved"], document["progress"]) == (ABSENT, None)
    assert not document["findings"] and not document["advice"] and "one look" in dump.text
    assert "main" in functions(document["stacks"][0]["frames"])


@pytest.mark.parametrize("env", [{}, STOCK], ids=["ours", "stock"])
def test_an_error_that_was_polled_is_still_in_the_core(host, env):
    core = core_of(host, request(7, 64, opcode=WRITE), "post_send",
                   f"execute status={REM_ACCESS_ERR}", "poll_cq", **env)
    dump = dump_cores(host, core)
    for folder in dump.folder, redacted(dump.folder):
        [finding] = explain(folder)["findings"]
        assert "REM_ACCESS_ERR" in finding["symptom"]


def test_the_default_folder(host):
    said = host.run(["rdma-trace", "dump", "--core", core_of(host)]).stdout
    assert "No findings" in said and "Warning" not in said


def test_the_cores_of_ranks_join(host):
    cores = [core_of(host, RANK=rank, WORLD_SIZE=2, API_TOKEN="hunter2") for rank in range(2)]
    dump = dump_cores(host, *cores)
    [group] = explain(dump.folder)["stacks"]
    assert sorted((each["rank"], each["host"]) for each in group["processes"]) == [
        (0, os.uname().nodename), (1, os.uname().nodename)]
    assert not any(b"hunter2" in file.read_bytes() for file in dump.folder.rglob("*")
                   if file.is_file())


def test_a_bad_core_is_named_and_the_others_are_read(host):
    core = core_of(host)
    whole = core.read_bytes()
    for name, data, words in [
            ("short", whole[:len(whole) // 2], "is cut short"),
            ("header", whole[:100], "is cut short"),
            ("arm", whole[:18] + b"\x28\0" + whole[20:], "another kind of processor"),
            ("packed", gzip.compress(whole[:9999]), "unpack it"), ("empty", b"", "is no core file"),
            ("again", whole, "a second core")]:
        (core.parent / name).write_bytes(data)
        dump = dump_cores(host, core, core.parent / name)
        assert dump.result.returncode == 2 and words in dump.result.stderr, name
        assert "1 QP" in dump.text
    dump = dump_cores(host, "/bin/sh", "/absent", "/tmp")
    assert dump.result.returncode == 2 and not dump.folder.exists()
    assert all(words in dump.result.stderr
               for words in ("no core file", "No such file", "no plain file"))
    said = rdma_trace("explain", core)
    assert said.returncode == 2 and f"`rdma-trace dump --core {core}`" in said.stderr
