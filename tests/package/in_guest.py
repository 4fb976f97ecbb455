# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What users do on a machine with the packages, whichever their format."""
import re

from lib import ctf
from lib.lttng import Daemon

PORT = 18515
PINGPONG = ["ibv_rc_pingpong", "-g", "1", "-n", "10"]


def start_server(guest, command, port=PORT):
    server = guest.start(command)
    guest.wait_listening(port)
    return server


def mapped(guest, job):
    return guest.run(["cat", f"/proc/{job.pid}/maps"]).stdout


def senders(guest, trace):
    """The pid of each post_send. Our babeltrace2 may be too old for the guest's LTTng."""
    text = guest.run(["babeltrace2", trace]).stdout
    return [int(pid) for pid in re.findall(r"rdma_core_verbs:post_send:.*vpid = (\d+)", text)]


def check_perftest_runs_untraced(guest):
    command = ["ib_write_bw", "-F", "-x", "1", "-n", "10", "-s", "64"]
    server = start_server(guest, command)
    libraries = mapped(guest, server)
    client = guest.run([*command, guest.address])
    server.wait()
    assert "libibverbs.so" in libraries
    assert "lttng" not in libraries and "librdma-core-trace" not in libraries
    assert ["64", "10"] in [line.split()[:2] for line in client.stdout.splitlines()]
    assert "libibverbs" not in client.stderr and "rdma-core-trace" not in client.stderr


def record_pingpong(guest, *options):
    trace = guest.mkdtemp() / "trace"
    server = start_server(guest, PINGPONG)
    guest.run(["rdma-trace", "record", "-o", trace, *options, "--", *PINGPONG, guest.address],
              user=True)
    server.wait()
    return trace


def check_one_command_records(guest):
    assert len(ctf.read(record_pingpong(guest)).named("rdma_core_verbs:post_send")) == 10


def check_lttng_records(guest):
    assert len(senders(guest, record_pingpong(guest, "--backend=lttng"))) == 10


def check_lttng_is_asked_for(guest):
    result = guest.run(["rdma-trace", "record", "--backend=lttng", "true"], check=False)
    assert result.returncode == 2 and "Install the lttng-tools package" in result.stderr


def check_program_outlives_removal(guest, remove):
    with Daemon(guest) as daemon, daemon.record() as session:
        server = start_server(guest, PINGPONG)
        guest.run(remove)
        libraries = mapped(guest, server)
        guest.run([*PINGPONG, guest.address])
        assert "10 iters" in server.wait().stdout
    assert "librdma-core-trace-lttng.so (deleted)" in libraries
    # The client started after the removal.
    assert senders(guest, session.path) == [server.pid] * 10
