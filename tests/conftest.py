# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The fixtures of all suites; docs/testing.md describes them."""
import contextlib
import os
import tempfile
from pathlib import Path

import pytest

from lib.build import update_shared_build
from lib.guest import attach_or_boot, boot_pair
from lib.lttng import Daemon
from lib.machine import Host


@pytest.fixture(scope="session")
def build():
    return update_shared_build()


@pytest.fixture
def host(build):
    # Not tmp_path: an ordinary user must get in, and a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="trace-host-") as folder:
        os.chmod(folder, 0o755)
        with contextlib.closing(Host(Path(folder))) as machine:
            machine.env.update(build.env)
            yield machine


@pytest.fixture
def host_lttng(host):
    with Daemon(host) as daemon:
        yield daemon


@pytest.fixture
def devices(build):
    """The variables that give a verbs program on the host the memory-backed devices."""
    return {"LD_PRELOAD": build.lib / "libfake-rdma.so"}


@pytest.fixture
def soft(host, build):
    """The host, where every command sees one software mlx5_0."""
    host.env["SOFT_MLX5"] = "/dev/shm/rdma-trace-mlx5"
    adapter = host.start(["soft-mlx5", "sh", "-c", "echo ready; exec sleep infinity"])
    adapter.wait_for("ready")
    outside, host.mounts_of = host.mounts_of, adapter.pid
    host.env["LD_PRELOAD"] = build.lib / "libsoft-mlx5.so"
    yield host
    host.mounts_of = outside


@pytest.fixture(params=["ring", "lttng"])
def backend(request):
    """Runs a test on each back end of `record`."""
    return request.param


def use_build(machine, build):
    machine.env.update(build.env)
    machine.expose(build.bin)
    return machine


@pytest.fixture(scope="session")
def booted_guest(build):
    """The session's one guest, for fixtures that outlive a test."""
    with attach_or_boot() as machine:
        yield use_build(machine, build)


@pytest.fixture
def guest(booted_guest):
    """That guest; what the test started is killed after it, and `env` is put back."""
    jobs, env = len(booted_guest.jobs), dict(booted_guest.env)
    yield booted_guest
    booted_guest.env = env
    booted_guest.kill_jobs(keep=jobs)


@pytest.fixture
def guest_lttng(guest):
    with Daemon(guest) as daemon:
        yield daemon


@pytest.fixture(scope="module")
def guest_pair(build):
    with boot_pair() as machines:
        yield [use_build(machine, build) for machine in machines]


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")

    def count(*outcomes):
        return sum(len(reporter.stats.get(outcome, [])) for outcome in outcomes)

    if reporter:
        print(f"{count('passed', 'xpassed')} passed, {count('failed', 'error')} failed, "
              f"{count('skipped', 'xfailed')} skipped")
