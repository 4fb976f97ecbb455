# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""`rdma-trace dump --when-stalled`."""
import os
import time

import pytest

from lib.dump import started
from lib.fake import request
from lib.readers import explain
from lib.record import sends


def work(puppet, seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        puppet.do(*sends(1))


@pytest.mark.parametrize("env", [{}, {"RDMA_CORE_TRACE": "off"}], ids=["ours", "stock"])
def test_only_a_process_that_moved_and_now_waits_is_dumped(host, env):
    folder, env = host.mkdtemp() / "hang", {"SLURM_JOB_ID": os.getpid(), **env}
    watcher = host.start(["rdma-trace", "dump", "--all", "--job", os.getpid(), "--when-stalled", 3,
                          "--pause", 0.2, "-o", folder])
    never_moved = started(host, "mlx5_0", "post_recv wr_id=1 sge=64", request(1, 64), "post_send",
                          env=env)
    server = started(host, "mlx5_0", "post_recv wr_id=1 sge=64", env=env)
    work(server, 4)
    time.sleep(5.5)
    assert watcher.running and not list(folder.glob("host-*")), watcher.stdout
    never_moved.close()
    work(server, 1.5)
    server.do(request(9, 64), "post_send")
    begun = time.monotonic()
    assert "none finished" in watcher.wait().stdout and time.monotonic() - begun > 2
    assert explain(folder)["progress"] == "still"


def test_a_folder_that_cannot_be_used_is_refused_at_once(host):
    result = host.run("rdma-trace dump --all --when-stalled 3 -o /dev/null/hang", check=False)
    assert result.returncode == 2 and "cannot write to /dev/null/hang" in result.stderr


def test_it_ends_with_the_processes_that_it_was_given(host):
    puppet = started(host, "hns_0")
    watcher = host.start(["rdma-trace", "dump", "--pid", puppet.pid, "--when-stalled", 3])
    watcher.wait_for("cannot be read, so its stall may be missed")
    puppet.close()
    assert "without a stall" in watcher.wait().stderr


def test_the_service_keeps_ten_dumps(host, build):
    [unit] = (build.path / "rdma-core").rglob("rdma-trace-stalled@.service")
    settings = dict(line.split("=", 1) for line in unit.read_text().splitlines() if "=" in line)
    folder = host.mkdtemp()
    for age in range(12):
        (folder / f"rdma-trace-dump-{age}/ust").mkdir(parents=True)
        os.utime(folder / f"rdma-trace-dump-{age}", (0, 1000 - age))
    host.run(settings["ExecStartPre"], cwd=folder)
    assert sorted(path.name[-1] for path in folder.iterdir()) == list("012345678")
    assert settings["ExecStart"].endswith("/rdma-trace dump --all --when-stalled %i")
