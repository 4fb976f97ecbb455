# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What depends on LTTng's release. `long` runs these on 2.16 too."""
import select
import shutil
import socket

import pytest

from lib.lttng import Daemon, protocol, release
from lib.readers import report
from lib.record import LttngRecord, fake_line, leftovers, sends
from lib.steps import Steps
from lib.util import run
from quick.test_doctor import doctor

HAS_PATHS = release() >= (2, 14)


def loads_lttng(host, devices, **env):
    return "liblttng-ust.so" in Steps(host, "open state", env={**devices, **env}).finish()["loaded"]


@pytest.fixture
def untested(host, build):
    """The installed LTTng-UST, with the strings that tell its release changed."""
    folder = host.mkdtemp("lib")
    libdir = run("pkg-config", "--variable=libdir", "lttng-ust").stdout.strip()
    for part in "", "-common", "-tracepoint":
        shutil.copy(f"{libdir}/liblttng-ust{part}.so.1", folder)
    library = folder / "liblttng-ust.so.1"
    library.write_bytes(library.read_bytes().replace(b"Counter Event", b"Counter event") +
                        b"LTTNG_UST_APP_PATH\0")
    return {"LD_LIBRARY_PATH": f"{folder}:{build.lib}"}


def test_doctor_names_a_tested_release(host):
    assert doctor(host)["LTTng-UST"].startswith("ok: {}.{}, ".format(*release()))


def test_an_untested_release_is_loaded_only_when_asked_for(host, host_lttng, devices, untested):
    with host_lttng.record():
        assert loads_lttng(host, devices) and not loads_lttng(host, devices, **untested)
    assert LttngRecord(host, fake_line(*sends(2)), env=untested).wait().posted == [1, 2]
    assert doctor(host, env=untested)["LTTng-UST"].startswith(
        "warning: the mode auto does not load it, because LTTng-UST is neither")


def test_an_untested_release_is_left_as_it_is(host, host_lttng, devices, untested):
    """Its descriptors show that."""
    def highest_descriptor(env):
        steps = Steps(host, "open pause", env={**devices, **env, "RDMA_CORE_TRACE": "lttng"})
        numbers = host.run(["ls", f"/proc/{steps.job.pid}/fd"]).stdout.split()
        assert steps.finish()["stderr"] == []
        return max(map(int, numbers))

    assert highest_descriptor(untested) < 640 <= highest_descriptor({})


def test_a_daemon_of_another_protocol_is_no_daemon(host, devices):
    """LTTng's helper knocks at the socket that it would use."""
    home = host.mkdtemp()
    (home / ".lttng").mkdir()
    for number in 8, 11:
        with socket.socket(socket.AF_UNIX) as daemon:
            daemon.bind(f"{home}/.lttng/lttng-ust-sock-{number}")
            daemon.listen()
            assert not loads_lttng(host, devices, LTTNG_HOME=home, LTTNG_UST_REGISTER_TIMEOUT=300)
            assert bool(select.select([daemon], [], [], 0)[0]) == (number == protocol())


@pytest.mark.parametrize("user", [False, True], ids=["root", "user"])
def test_a_daemon_in_the_app_path(host, devices, user):
    """2.13 knows neither variable, so its daemon is found in the usual place whatever they say."""
    folder = host.mkdtemp("app")
    host.env.update(LTTNG_UST_CTL_PATH=folder, LTTNG_UST_APP_PATH=f"{folder}:/none")
    with Daemon(host, user) as daemon:
        with daemon.record("rdma_core_verbs:post_send") as session:
            for wr_id, path in enumerate([folder, f"{folder}:/none", f"/none:{folder}", None]):
                host.run(fake_line(*sends(1, wr_id)), env={"LTTNG_UST_APP_PATH": path}, user=user)
        assert session.trace.column("wr_id") == ([0, 1] if HAS_PATHS else [0, 1, 2, 3])
        for unset in "LTTNG_UST_APP_PATH", "LTTNG_UST_CTL_PATH":
            record = LttngRecord(host, fake_line(*sends(1)), user=user, env={unset: None})
            assert record.wait().posted == [1]


@pytest.mark.parametrize("variable", ["LTTNG_UST_APP_PATH", "LTTNG_UST_CTL_PATH", "LTTNG_RUNDIR"])
def test_a_path_that_leads_to_no_daemon_does_not_stop_record(host, variable):
    record = LttngRecord(host, fake_line(*sends(1)), env={variable: host.mkdtemp()})
    assert record.wait().posted == [1] and not leftovers(host)


def test_record_uses_the_daemon_in_the_run_folder(host):
    host.env["LTTNG_RUNDIR"] = host.mkdtemp()
    with Daemon(host):
        record = LttngRecord(host, f"{fake_line(*sends(1))}; lttng --no-sessiond list").wait()
    assert record.posted == [1] and "rdma-trace-" in record.job.stdout


def test_record_writes_ctf_1_8_whatever_the_daemons_default(host):
    record = LttngRecord(host, fake_line(*sends(1)),
                         env={"LTTNG_SESSIOND_DEFAULT_TRACE_FORMAT": "ctf-2"}).wait()
    assert b"/* CTF 1.8 */" in next(record.folder.rglob("metadata")).read_bytes()
    assert report(record.folder)["whole"]
