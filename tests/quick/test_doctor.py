# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Each broken link, as doctor names it and as record does when it gets no events."""
import json
import os
import re
import shutil

import pytest

from lib.record import Record, fake_line, leftovers
from safety.builds import stock_env

MODULE = "rdma-core-trace/librdma-core-trace-lttng.so"


def doctor(host, *program, status=0, **how):
    """The checks by name. Of several with one name, the first."""
    result = host.run(["rdma-trace", "doctor", "--json", *program], check=False, **how)
    assert result.returncode == status, result.stdout + result.stderr
    checks = json.loads(result.stdout)["checks"]
    assert all(bool(check["fix"]) == (check["status"] in ("warning", "broken")) for check in checks)
    return {check["check"]: f"{check['status']}: {check['detail']}" for check in reversed(checks)}


def why_empty(host, command, *options, **how):
    record = Record(host, command, *options, **how)
    record.job.wait(check=False)
    assert "rdma-trace: no events recorded: " in record.job.stderr
    return record.job.stderr


@pytest.fixture
def libraries(host, build):
    """A copy of the build's libraries to break, which the test programs then use."""
    folder = host.mkdtemp()
    for name in "libibverbs.so.1", "librdmacm.so.1", "libibumad.so.3", "librdma-core-trace.so.1":
        shutil.copy(build.lib / name, folder)
    (folder / MODULE).parent.mkdir()
    shutil.copy(build.lib / MODULE, folder / MODULE)
    host.env["LD_LIBRARY_PATH"] = f"{folder}:{build.lib}"
    return folder


def test_a_device_with_no_active_port_is_not_ok(host):
    sysfs = host.mkdtemp()
    for port, state in [("a/ports/1", "1: DOWN"), ("a/ports/2", "4: ACTIVE"),
                        ("b/ports/1", "2: INIT")]:
        (sysfs / "class/infiniband" / port).mkdir(parents=True)
        (sysfs / "class/infiniband" / port / "state").write_text(f"{state}\n")
    assert doctor(host, env={"SYSFS_PATH": sysfs})["devices"] == \
        "warning: no port is active on b (INIT)"


@pytest.mark.parametrize("user", [False, True], ids=["root", "user"])
def test_a_sound_chain(host, devices, user):
    scratch = host.mkdtemp()
    checks = doctor(host, "fake-verbs", user=user, env={**devices, "TMPDIR": scratch})
    for check in "program", "shim", "subpackage", "LTTng module", "versions", "LTTng", "/dev/shm":
        assert checks[check].startswith("ok"), checks[check]
    assert checks["devices"] == "ok: efa_0, hns_0, mlx5_0"
    assert checks["trial"].startswith("ok: recorded and read")
    assert not leftovers(host) and not list(scratch.iterdir())


def test_the_text_form_and_a_running_daemon(host, host_lttng):
    lines = host.run(["rdma-trace", "doctor"],
                     env={"SYSFS_PATH": "/nonexistent", "RDMA_CORE_TRACE": "l\x1bttng"}).stdout
    assert "one is running" in lines and "this machine has no RDMA device" in lines
    assert "RDMA_CORE_TRACE=l\\x1bttng is not valid" in lines and "rdma link add" in lines


def test_no_shim(host, build, devices):
    env = {**devices, **stock_env(build)}
    checks = doctor(host, "verbs-linked", env=env)
    assert re.fullmatch("warning: .*/stock/.* has none, so record enters it with a preload",
                        checks["shim"])
    assert checks["trial"].startswith("ok: recorded and read")


def test_no_shim_and_no_preload(host, build):
    tool = host.mkdtemp() / "bin"
    tool.mkdir()
    shutil.copy(build.bin / "rdma-trace", tool)
    host.env.update(stock_env(build), PATH=f"{tool}:{host.env['PATH']}")
    checks = doctor(host, status=1)
    assert "preload.so: No such file" in checks["shim"] and checks["trial"].startswith("skipped")
    assert "Install the rdma-core-trace package" in why_empty(host, ["ibv_devices"])


def test_no_subpackage(host, libraries):
    (libraries / "librdma-core-trace.so.1").write_text("")
    assert "librdma-core-trace.so.1" in doctor(host, status=1)["subpackage"]
    assert "Install the rdma-core-trace package" in why_empty(host, fake_line())


def test_no_lttng_module(host, libraries):
    (libraries / MODULE).unlink()
    assert doctor(host)["LTTng module"].startswith(f"warning: {libraries / MODULE}")
    assert f"was not traced: {libraries / MODULE}" in why_empty(host, fake_line(), backend="lttng")
    assert Record(host, fake_line()).wait().summary[0]


def test_no_lttng_tools(host, build, devices):
    checks = doctor(host, env={**devices, "PATH": build.bin})
    assert checks["LTTng"].startswith("warning") and checks["trial"].startswith("ok: recorded")


def test_the_trial_finds_what_no_check_does(host, devices):
    result = host.run("ulimit -f 64; rdma-trace doctor", env=devices, check=False)
    assert result.returncode == 1 and "Raise ulimit -f" in result.stdout
    assert re.search("broken +trial.*cannot record: cannot make the ring", result.stdout)


def test_room_in_shared_memory(host):
    host.run("mount -o remount,size=$(( $(getconf _NPROCESSORS_CONF) * 8 ))M /dev/shm")
    assert "warning: there is room for only 1.0 MiB" in doctor(host)["/dev/shm"]
    host.run("cat /dev/zero >/dev/shm/filler", check=False)
    assert doctor(host)["/dev/shm"].startswith("warning: the buffers need")


@pytest.mark.skipif(os.geteuid() != 0, reason="needs two users")
def test_a_setuid_program(host):
    program = shutil.copy("/bin/true", host.mkdtemp())
    os.chmod(program, 0o4755)
    assert "is setuid" in doctor(host, program, status=1, user=True)["program"]
    assert "is setuid" in why_empty(host, [program], user=True)


def test_other_reasons_for_no_events(host, build):
    assert "neither true nor a child of it opened an RDMA device" in why_empty(host, ["true"])
    assert "cleared environment" in why_empty(
        host, ["env", "-i", f"LD_LIBRARY_PATH={build.lib}", build.bin / "fake-verbs", "mlx5_0"])
    assert "none of the chosen events" in why_empty(host, fake_line(), "--level", "warning")
    assert "no RDMA device" in why_empty(host, ["ibv_devices"], env={"SYSFS_PATH": "/nonexistent"})
