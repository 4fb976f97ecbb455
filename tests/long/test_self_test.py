# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""doctor --self-test on each device, library and package, and where something goes wrong."""
import re
import signal

from build.test_standalone import prefix  # noqa: F401
from lib.self_test import (ASSUMPTIONS, CHECKS, COUNTS, MISTAKES, WRONG_CASES, SelfTest,
                           add_to_soft_port, bundle, running_instead)
from lib.util import run, wait_until
from safety.builds import stock_env

NOT_ON_RXE = {"partition", "polled-error"}
NOT_ON_SOFT = {"rnr-counter", "partition", "failed-qp"}
NOT_ON_SRD = {"remote-range", "hang", "srq-receives", *NOT_ON_SOFT}


def test_soft_roce(guest):
    """The device has a name such as udev makes of a GUID."""
    guest.run("rdma dev set rxe0 name rocex505400fffe123456")
    try:
        test = SelfTest(guest, user=True)
    finally:
        guest.run("rdma dev set rocex505400fffe123456 name rxe0")
    test.assert_passed(NOT_ON_RXE)
    assert test["port"].startswith("1, link layer Ethernet, RoCE v2 over IPv4")
    assert not re.search("192.0.2|guest|fffe", test.result.stdout + test.result.stderr)


def test_the_checks_that_need_a_kernel_can_fail(guest):
    test = SelfTest(guest, tool=bundle(guest, running_instead(WRONG_CASES)))
    assert test.having("broken") == CHECKS - {"events"}
    assert test["failed-qp"].startswith("does not hold") and "IBV_QPS_RTS" in test["failed-qp"]
    assert test["rnr-counter"].endswith("(other users of the port move its counters)")


def test_soft_roce_with_a_stock_library(guest, build):
    test = SelfTest(guest, user=True, **stock_env(build, "debian"))
    assert test["libibverbs"].endswith("with no shim")
    test.assert_passed({"hang", *NOT_ON_RXE})


def test_srd(host, build):
    test = SelfTest(host, LD_PRELOAD=build.lib / "libsoft-efa.so")
    assert test["loopback"].endswith("over SRD") and test["provider"] == "efa"
    test.assert_passed(NOT_ON_SRD)


def test_a_bundle_with_a_stock_library(soft):
    tool = bundle(soft)
    test = SelfTest(soft, tool=tool, LD_LIBRARY_PATH=None)
    test.assert_passed({"hang", *NOT_ON_SOFT})
    assert test["libibverbs"].endswith("with no shim")
    assert re.search("ok +trial +recorded and read", soft.run([tool, "doctor"]).stdout)


def test_the_standalone_build(soft, build, prefix):  # noqa: F811
    tool = prefix / "bin/rdma-trace"
    SelfTest(soft, tool=tool, **stock_env(build, "debian")).assert_passed({"hang", *NOT_ON_SOFT})
    needed = run("readelf", "-d", tool).stdout
    assert "libglib" in needed and "verbs" not in needed and "libefa" not in needed


def test_a_wrong_pkey_is_not_sent_unasked(soft):
    add_to_soft_port(soft, {"pkeys/1": "0x8001"})
    test = SelfTest(soft)
    test.assert_passed(NOT_ON_SOFT)
    assert "--wrong-pkey allows that" in test["partition"]


def test_a_provider_whose_queues_cannot_be_read(soft):
    test = SelfTest(soft, tool=bundle(soft, r"""
        if [[ $1 == record && $3 == */healthy/* ]]; then
            real "$@" && find "$3" -type f ! -name '*.json' -exec sed -i 's/mlx5\x00/abcd\x00/' {} +
            exit
        fi"""))
    assert test["provider"] == "abcd"
    test.assert_passed({*COUNTS, *ASSUMPTIONS})


def test_a_port_that_cannot_reach_itself_is_not_blamed_on_the_tool(soft):
    soft.run("soft-mlx5 --drop 1 1")
    test = SelfTest(soft)
    assert test.having("broken") == {"loopback"} and test.having("skipped") >= CHECKS


def test_where_dumps_are_forbidden(soft):
    soft.run("mount -t tmpfs tmpfs /etc && mkdir /etc/rdma-core-trace && "
             "touch /etc/rdma-core-trace/no-attach")
    test = SelfTest(soft)
    test.assert_passed({"idle", "hang", *COUNTS, *ASSUMPTIONS})
    assert "no-attach" in test["idle"]


def test_a_command_that_hangs_ends_the_test(soft):
    test = SelfTest(soft, tool=bundle(soft, "[[ $1 == explain ]] && exec sleep 600"))
    assert test["healthy"] == "explain did not end in time"
    assert test.having("skipped") >= {*MISTAKES, "idle", "hang"}


def test_an_interruption_leaves_nothing(soft):
    scratch = soft.mkdtemp()
    tool = bundle(soft, "[[ $1 == dump ]] && exec sleep 600")
    job = soft.start([tool, "doctor", "--self-test"], env={"TMPDIR": scratch})
    wait_until(lambda: list(scratch.glob("*/idle/verdict.out")), "the first dump")
    job.signal(signal.SIGTERM)
    assert job.wait(check=False).returncode == 128 + signal.SIGTERM
    assert not list(scratch.iterdir()) and "broken" not in job.stdout
    assert soft.run(["pgrep", "--session", job.pid], check=False).stdout == ""
