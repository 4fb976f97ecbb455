# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""When the shim loads the trace library, and what it does about a bad one."""
import shutil

import pytest

from lib.lttng import Daemon
from lib.steps import Steps
from lib.util import run

LIBRARY = "librdma-core-trace.so.1"


@pytest.fixture
def libdir(host, build):
    """libibverbs and the subpackage under another prefix, and memory-backed devices."""
    folder = host.mkdtemp("lib")
    for name in ("libibverbs.so.1", LIBRARY):
        shutil.copy(build.lib / name, folder)
        (folder / "forget.cmake").write_text(f'file(RPATH_REMOVE FILE "{folder / name}")')
        run("cmake", "-P", folder / "forget.cmake")
    shutil.copytree(build.lib / "rdma-core-trace", folder / "rdma-core-trace")
    host.env.update(LD_LIBRARY_PATH=str(folder), PATH=f"{folder}:{host.env['PATH']}")
    (folder / "steps").write_text(
        f'#!/bin/sh\nLD_PRELOAD="{build.lib}/libfake-rdma.so" exec "{build.bin}/steps" "$@"\n')
    (folder / "steps").chmod(0o755)
    return folder


def seen(host, mode=None, steps="open pd open state"):
    return Steps(host, steps, env={"RDMA_CORE_TRACE": mode}).finish()


def compile_library(path, source):
    run("gcc", "-shared", "-fPIC", "-xc", "-", "-o", path, input=source)


def replace_bytes(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


def absent(libdir):
    (libdir / LIBRARY).unlink()


def empty(libdir):
    (libdir / LIBRARY).write_bytes(b"")


def unrelated(libdir):
    compile_library(libdir / LIBRARY, "int unrelated;")


def other_abi(libdir):
    compile_library(libdir / LIBRARY, """
        struct { unsigned abi; void (*start)(void); } api = { 999, (void *)1 };
        void *rdma_core_trace_handshake(void) { return &api; }""")


def no_module(libdir):
    shutil.rmtree(libdir / "rdma-core-trace")


def no_lttng(libdir):
    [module] = (libdir / "rdma-core-trace").glob("*-lttng.so")
    replace_bytes(module, b"liblttng-ust.so", b"liblttng-out.so")


@pytest.mark.parametrize("damage, cause", [
    (absent, "No such file"),
    (empty, "too short"),
    (unrelated, "not a trace library"),
    (other_abi, "incompatible"),
    (no_module, "No such file"),
    (no_lttng, "liblttng-out.so"),
], ids=lambda value: getattr(value, "__name__", ""))
def test_bad_subpackage_changes_nothing(host, libdir, damage, cause):
    damage(libdir)
    steps = "open state pd"
    with Daemon(host) as daemon, daemon.record() as session:
        untraced, auto, asked = (seen(host, mode, steps) for mode in ("off", None, "lttng"))
        [complaint] = seen(host, "lttng", "race open open")["stderr"]
    assert cause in complaint
    assert session.trace == []
    assert auto["stderr"] == []
    for key in ("errno", "dlerror", "threads", "descriptors"):
        assert auto[key] == asked[key] == untraced[key]


@pytest.mark.parametrize("mode", [None, "lttng", "usdt"])
def test_errno_and_dlerror_are_left_alone(host, libdir, host_lttng, mode):
    with host_lttng.record():
        untraced, traced = seen(host, "off", "open"), seen(host, mode, "open state")
    assert LIBRARY in traced["loaded"]
    assert (traced["errno"], traced["dlerror"]) == (untraced["errno"], False)


def test_listing_devices_loads_nothing(host, libdir):
    assert seen(host, "lttng", "list state")["loaded"] == ""


def test_off_loads_nothing(host, libdir, host_lttng):
    assert seen(host, "off")["loaded"] == ""


@pytest.mark.parametrize("mode", [None, "", "auto", "usdt"])
def test_no_daemon_no_thread_descriptor_or_file(host, libdir, mode):
    untraced = seen(host, "off")
    assert seen(host, mode) == {**untraced, "loaded": f"{LIBRARY} "}
    assert untraced["threads"] == 1
    assert host.run("find /dev/shm ~ -mindepth 1").stdout == ""


def test_a_daemon_with_no_session_changes_nothing(host, libdir, host_lttng):
    assert seen(host) == {**seen(host, "off"), "loaded": f"{LIBRARY} "}


def test_socket_of_a_dead_daemon_is_no_daemon(host, libdir):
    with Daemon(host) as daemon:
        daemon.job.kill()
    assert host.run("find /run/lttng ~ -name 'lttng-ust-sock-*'").stdout
    assert seen(host)["threads"] == 1


@pytest.mark.parametrize("mode", ["lttng", "LTTng", " usdt, lttng\r\n", "counters,lttng,usdt"])
def test_lttng_mode_needs_no_daemon(host, libdir, mode):
    result = seen(host, mode)
    assert "liblttng-ust.so" in result["loaded"] and result["stderr"] == []


@pytest.mark.parametrize("mode", ["yes", "lttng,bogus", "off,lttng", "a\nb\033[2J", "x" * 5000],
                         ids=lambda mode: repr(mode[:12]))
def test_unknown_mode_gets_one_line(host, libdir, mode):
    result = seen(host, mode)
    [complaint] = result["stderr"]
    assert f"RDMA_CORE_TRACE={mode[0]}" in complaint and "lttng, usdt and counters" in complaint
    assert complaint.isprintable() and result["loaded"] == ""


def test_threads_that_open_together_are_all_traced(host, libdir, host_lttng):
    with host_lttng.record() as session:
        for _ in range(10):
            assert seen(host, None, "race")["stderr"] == []
    assert len(session.trace.named("open_device")) == 80


def test_relative_library_path(host, libdir, host_lttng):
    with host_lttng.record() as session:
        Steps(host, "open pd", env={"LD_LIBRARY_PATH": libdir.name}, cwd=libdir.parent).finish()
    assert len(session.trace.named("alloc_pd")) == 1
