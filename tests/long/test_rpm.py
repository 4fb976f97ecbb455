# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The rpm set: its contents, and the three users' paths through rpm and dnf."""
import re

import pytest

from lib.guest import boot
from lib.util import run
from package import in_guest
from package.roots import documented
from package.rpm_distribution import REPOSITORY, make_root
from package.sets import TRACE_PACKAGES, rpm_query, rpms, rpms_in, stock_rpms

TRACING = "lttng|babeltrace|rdma-core-trace"


def rpm(root, *words, check=True):
    return run("rpm", "--root", root.path, "--dbpath", "/root/.rpmdb", *words, check=check)


def installed(root):
    listing = rpm(root, "--query", "--all", "--qf", "%{name} %{release}\\n").stdout
    return dict(line.split() for line in listing.splitlines())


@pytest.fixture(scope="module")
def ours():
    return rpms_in(rpms())


@pytest.fixture(scope="module")
def stock():
    with make_root() as root:
        rpm(root, "--install", rpms_in(root.path / REPOSITORY)["system"],
            *rpms_in(stock_rpms()).values())
        root.add(rpms())
        yield root


@pytest.fixture(scope="module")
def upgraded(stock):
    with stock.copy() as root:
        root.run(documented("dnf upgrade"))
        yield root


@pytest.fixture(scope="module")
def traced(upgraded):
    with upgraded.copy() as root:
        root.run(documented("dnf install /"))
        yield root


def test_set_has_every_stock_package_and_ours(ours):
    assert set(ours) == {*rpms_in(stock_rpms()), "python3-pyverbs", *TRACE_PACKAGES}
    assert len(list(rpms().glob("*.src.rpm"))) == 1


@pytest.mark.parametrize("package, file", [
    ("python3-pyverbs", r"/pyverbs/device\..*\.so"), ("rdma-core-devel", "/man3/ibv_fork_init.3"),
    ("rdma-core-trace", "/man7/rdma-core-trace.7"), ("rdma-core-trace-tools", "/rdma-trace.1"),
    ("rdma-core-trace-tools", "/rdma-trace-snapshot.1")])
def test_modules_and_man_pages_are_there(ours, package, file):
    assert re.search(file, "\n".join(rpm_query(ours[package], "--list")))


def test_base_only_suggests_tracing(ours):
    mentions = {(name, kind) for name, path in ours.items() if name not in TRACE_PACKAGES
                for kind in ("--requires", "--recommends", "--suggests")
                if re.search(TRACING, " ".join(rpm_query(path, kind)))}
    assert mentions == {("libibverbs", "--suggests")}


def test_base_conflicts_with_an_earlier_trace_library(ours):
    [version] = rpm_query(ours["libibverbs"], "--qf", "%{version}-%{release}")
    assert f"rdma-core-trace < {version}" in rpm_query(ours["libibverbs"], "--conflicts")


def test_library_needs_no_daemon_and_recommends_the_tool(ours):
    needs = " ".join(rpm_query(ours["rdma-core-trace"], "--requires"))
    assert "liblttng-ust.so" in needs and not re.search("lttng-(tools|ctl)|babeltrace", needs)
    assert "rdma-core-trace-tools" in rpm_query(ours["rdma-core-trace"], "--recommends")[0]


def test_tools_only_suggest_lttng(ours, traced):
    assert "lttng-tools" in rpm_query(ours["rdma-core-trace-tools"], "--suggests")[0]
    assert TRACE_PACKAGES <= set(installed(traced)) and "lttng-tools" not in installed(traced)


def test_release_yields_to_updates(ours):
    [release] = rpm_query(ours["libibverbs"], "--qf", "%{release}")
    release = release.replace("debian", "el9")
    for other, order in (("1.el9", 1), ("1.el9.1", -1), ("1.el9_4", -1), ("2.el9", -1)):
        compare = f"%{{lua: print(rpm.vercmp('{release}', '{other}'))}}"
        assert int(run("rpm", "--eval", compare).stdout) == order


def test_upgrade_replaces_all_and_brings_no_lttng(stock, upgraded):
    after = installed(upgraded)
    assert set(after) == set(installed(stock))
    assert [name for name, release in after.items() if "trace" not in release] == ["system"]
    assert not [path for path in stock.files() - upgraded.files() if "/.build-id/" not in path]


def test_stock_perftest_runs(upgraded):
    with boot(root=upgraded.path) as guest:
        in_guest.check_perftest_runs_untraced(guest)


def test_library_refuses_a_base_without_the_shim(stock, ours):
    result = rpm(stock, "--install", "--test", ours["rdma-core-trace"],
                 rpms_in(stock.path / REPOSITORY)["lttng-ust"], check=False)
    assert result.returncode
    assert re.search(r"libibverbs\S* >= \S+trace\d is needed", result.stderr)
    assert re.search(r"librdmacm < \S+trace\d conflicts", result.stderr)


def test_records_and_outlives_removal(traced):
    with boot(root=traced.path) as guest:
        in_guest.check_one_command_records(guest)
        in_guest.check_lttng_records(guest)
        in_guest.check_program_outlives_removal(
            guest, ["rpm", "--dbpath", "/root/.rpmdb", "--erase", *TRACE_PACKAGES])


def test_removal_leaves_nothing(upgraded, traced):
    with traced.copy() as root:
        root.run(documented("dnf remove"))
        assert installed(root) == installed(upgraded)
        assert root.files() == upgraded.files()


def test_one_command_goes_back(stock, traced):
    with traced.copy() as root:
        # Without the names from its inner command, it would change every package.
        assert "not found" not in root.run(documented("distro-sync")).stderr
        after = installed(root)
        assert installed(stock).items() <= after.items()
        assert not TRACE_PACKAGES & set(after)
        assert stock.files() <= root.files()
