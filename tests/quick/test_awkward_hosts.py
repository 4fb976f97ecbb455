# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Hosts that tracers tend to break behave as on stock rdma-core, in every mode."""
import errno
import json
import signal

import pytest

from lib.record import LttngRecord, Record
from safety.builds import HELPER, LIBRARY, MODULE, install, stock
from safety.modes import RECONNECT, WITH_LTTNG, WITHOUT_LTTNG, Modes, as_root, lines_of, marks

FORK_HELPER = "liblttng-ust-fork.so.1"
# The wr_id with which a child posts on its parent's QP.
SENT_BY_CHILDREN = 7


@pytest.fixture
def modes(host, build):
    return Modes(host, build)


@pytest.mark.parametrize("scenario, output", [
    ("fork-storm", ""),
    ("odd-children", ""),
    ("fork-during-first-open", ""),
    ("fork-during-later-opens", ""),
    ("daemon-before", "the daemon's status is 0\n"),
    ("daemon-after", "the daemon's status is 0\n"),
    ("descriptor-numbers", "the device has 0"),
    ("chroot", ""),
    pytest.param("drop-before", "", marks=as_root),
    pytest.param("drop-after", "", marks=as_root),
    ("unshare-before", "unshare: 0\n"),
    ("main-leaves", "goodbye\n"),
    ("main-leaves-first", "the last thread is done\ngoodbye\n"),
    ("exit-while-posting", ""),
    ("ignore-sigchld", ""),
    ("watch-children", "0 signals, 0 forks\n"),
    ("sigwait", "signal 15\n"),
], ids=lambda value: "" if " " in value or "\n" in value else value)
def test_as_on_stock(modes, scenario, output):
    modes.run_all(["awkward", scenario])
    assert modes.stock[1].startswith(output)
    modes.expect(WITHOUT_LTTNG + WITH_LTTNG, modes.stock)
    assert len(marks(modes.session.path, SENT_BY_CHILDREN)) == 1
    assert len(marks(modes.ring)) == len(marks(modes.preload)) == 1


def test_closefrom(modes):
    modes.run_all(["awkward", "closefrom"], RECONNECT)
    modes.expect(WITHOUT_LTTNG + WITH_LTTNG, (0, "0 sockets were disturbed\n", ""))
    assert len(marks(modes.session.path)) == len(marks(modes.ring)) == 1


@pytest.mark.parametrize("scenario", ["closefrom", "descriptor-numbers"])
def test_scenario_does_notice_a_plain_lttng(modes, host_lttng, scenario):
    with host_lttng.record():
        shielded, plain = (modes.run(["env", f"LD_PRELOAD={library}", "awkward", scenario], {})
                           for library in ("", "libown-lttng.so"))
    assert plain[1] != shielded[1]


def test_documented_limit_of_closefrom(modes):
    modes.run_all(["awkward", "closefrom", 700])
    modes.expect([*WITHOUT_LTTNG, "lttng"], modes.stock)
    assert modes.seen["recording"][1] != modes.stock[1]


@pytest.mark.parametrize("scenario, limit", [
    ("unshare-after", (0, f"unshare: {errno.EINVAL}\n", "")),
    pytest.param("keep-capabilities", (128 + signal.SIGABRT, "", ""), marks=as_root),
], ids=["unshare-after", "keep-capabilities"])
def test_documented_limit_of_having_threads(modes, scenario, limit):
    modes.run_all(["awkward", scenario])
    modes.expect(WITHOUT_LTTNG, modes.stock)
    modes.expect(WITH_LTTNG, limit)
    assert modes.said.startswith("recorded")


@pytest.mark.parametrize("scenario", ["fork-storm", "odd-children"])
def test_the_ring_records_forked_children_under_their_own_pids(modes, scenario):
    assert modes.run_recorded(["awkward", scenario]) == (0, "", "")
    [parent], senders = marks(modes.ring), marks(modes.ring, SENT_BY_CHILDREN)
    assert senders.count(parent) == 1 and len(set(senders)) > 1
    assert " 0 lost" in modes.said


# With LTTng, a child that returns into its parent's event is a limit in docs/safety.md.
@pytest.mark.parametrize("backend, place, children_return", [
    ("ring", "control-verb", 0), ("ring", "control-verb", 1), ("ring", "data-path", 0),
    ("ring", "data-path", 1), ("lttng", "control-verb", 0), ("lttng", "control-verb", 1),
    ("lttng", "data-path", 0)])
def test_fork_from_a_handler_that_interrupted_a_verb(host, backend, place, children_return):
    record = Record(host, ["awkward", f"fork-in-{place}", children_return], backend=backend).wait()
    assert len(marks(record.folder)) == 1 and not record.notes["problems"]


def test_exit_lets_other_threads_finish_their_events(host, host_lttng):
    with host_lttng.record() as session:
        host.run(["awkward", "exit-mid-event", 200])
        # Drains the buffers, which may have filled up behind the held threads.
        session.stop()
        session.start()
        later = host.start(["awkward", "sigwait"])
        later.wait()
    assert marks(session.path)[-1] == later.pid


def test_repeated_dlopen(modes, host, devices):
    modes.run_all(["sh", "-c", f"LD_PRELOAD={devices['LD_PRELOAD']}:$LD_PRELOAD exec reload 20"])
    modes.expect(WITHOUT_LTTNG + WITH_LTTNG, modes.stock)
    assert len(modes.session.trace.named("alloc_pd")) == 20
    assert len(lines_of(modes.preload, "rdma_core_verbs:alloc_pd")) == 20


def renamed_copy(host, build, *more):
    """libibverbs and libmlx5 under other names, as a Python wheel would carry them."""
    folder = install(host, build, "libibverbs.so.1", "libmlx5.so.1", *more)
    for name in "libibverbs.so.1", "libmlx5.so.1":
        data = (folder / name).read_bytes().replace(b"libibverbs.so.1\0", b"libibverbs.so.9\0")
        (folder / name).unlink()
        (folder / name.replace(".1", ".9")).write_bytes(
            data.replace(b"libmlx5.so.1\0", b"libmlx5.so.9\0"))
    return folder


@pytest.mark.parametrize("second", ["stock", "base", "whole"])
def test_two_copies_of_libibverbs(modes, host, build, second):
    folder = renamed_copy(host, stock(build) if second == "stock" else build,
                          *([LIBRARY, MODULE, HELPER] if second == "whole" else []))
    modes.run_all(["sh", "-c", f"LD_LIBRARY_PATH=$LD_LIBRARY_PATH:{folder} "
                   "exec two-copies libmlx5.so.1 libmlx5.so.9"])
    modes.expect([*WITHOUT_LTTNG[:3], "ring", "preload", "daemon", "recording"], modes.stock)
    status, _, complaint = modes.seen["lttng"]
    assert status == modes.seen["usdt,counters"][0] == 0
    assert ("another copy" in complaint) == (second == "whole")
    assert modes.session.trace.named("reg_mr").column("length") == [1]


@pytest.mark.parametrize("library", ["libown-lttng.so", "libown-lttng-forks.so", FORK_HELPER])
def test_host_with_lttng_of_its_own(modes, host_lttng, library):
    scenarios = ["exit-while-posting"]
    # An LTTng that is not told of forks hangs some children in exit(), on stock too.
    if library != "libown-lttng.so":
        scenarios += ["fork-storm", "daemon-after"]
    with host_lttng.record("rdma_core_*,lttng_ust_tracef:*") as session:
        for scenario in scenarios:
            command = ["env", f"LD_PRELOAD={library}", "awkward", scenario, 2]
            on_stock = modes.run(command, modes.stock_env)
            assert modes.run(command, {}) == on_stock and on_stock[0] == 0
    assert len(marks(session.path)) == len(scenarios)
    assert bool(lines_of(session.path, "lttng_ust_tracef:event")) == (library != FORK_HELPER)


@pytest.mark.parametrize("preload", ["", FORK_HELPER])
def test_child_that_opens_a_device_is_traced_or_named(host, preload):
    record = LttngRecord(host, ["env", f"LD_PRELOAD={preload}", "awkward", "children-open"]).wait()
    early, late = (json.loads(line)["child"] for line in record.job.stdout.splitlines())
    first, parent, *rest = marks(record.folder)
    assert first == early and parent not in (early, late)
    assert rest == ([late] if preload else [])
    assert (f"process {late} was not traced" in record.job.stderr) == (not preload)


def test_children_keep_clear_of_the_lttng_that_they_inherit(host):
    command = ["env", "LD_PRELOAD=libown-lttng.so", "awkward", "children-open", "1"]
    record = LttngRecord(host, command).wait()
    children = [json.loads(line)["child"] for line in record.job.stdout.splitlines()]
    [parent] = marks(record.folder)
    assert len(children) == 2 and parent not in children
    for child in children:
        assert f"process {child} was not traced: this process was forked" in record.job.stderr


@pytest.mark.parametrize("preload", ["", FORK_HELPER])
def test_the_ring_records_children_that_open_a_device(host, preload):
    record = Record(host, ["env", f"LD_PRELOAD={preload}", "awkward", "children-open"]).wait()
    early, late = (json.loads(line)["child"] for line in record.job.stdout.splitlines())
    first, parent, last = marks(record.folder)
    assert (first, last) == (early, late) and not record.notes["untraced"]
    assert {process["pid"] for process in record.notes["processes"]} == {early, parent, late}


@as_root
@pytest.mark.parametrize("grant", ["chmod g+s", "setcap cap_ipc_lock+ep"])
def test_privileged_program_is_left_alone(host, host_lttng, build, grant):
    """unshare(CLONE_NEWUSER) works only while LTTng has started no thread."""
    folder = host.mkdtemp("privileged")
    host.run(["mount", "-t", "tmpfs", "-o", "suid", "tmpfs", folder])
    try:
        program = folder / "awkward"
        host.run(["cp", build.bin / "awkward", program])
        host.run([*grant.split(), program])
        with host_lttng.record() as session:
            result = host.run([program, "unshare-after"], user=True,
                              env={"RDMA_CORE_TRACE": "lttng"})
    finally:
        host.run(["umount", folder])
    assert (result.stdout, result.stderr, session.trace) == ("unshare: 0\n", "", [])
