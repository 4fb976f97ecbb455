# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""rdma-trace record --relay, over the loopback interface."""
import json
import signal
import socket

import pytest

from lib import ctf
from lib.record import Puppet, failed_send, fake_line, leftovers, sends


@pytest.fixture
def ports():
    """Ports that nothing else takes, though a server that reuses addresses may listen on them."""
    sockets = [socket.socket() for _ in range(3)]
    for each in sockets:
        each.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        each.bind(("127.0.0.1", 0))
    yield [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()


@pytest.fixture
def record(host, ports):
    return lambda *words, **how: host.start(
        ["rdma-trace", "record", "--relay", f"127.0.0.1:{ports[0]}:{ports[1]}", *words], **how)


@pytest.fixture
def relay(host, ports):
    folder = host.mkdtemp("relay")
    job = host.start(["lttng-relayd", "--output", folder,
                      *(f"-{flag}tcp://127.0.0.1:{port}" for flag, port in zip("CDL", ports))])
    for port in ports:
        host.wait_listening(port)
    job.collected = folder / socket.gethostname()
    return job


def test_ranks_get_a_folder_each_with_their_notes(host, record, relay):
    work = host.mkdtemp()
    for job in [record("-o", "my job", "sh", "-c", f"{fake_line(*sends(1, rank))}; exit {rank}",
                       user=rank > 1, cwd=work) for rank in range(4)]:
        assert "sent the events of 1 process to 127.0.0.1" in job.wait(check=False).stderr
    ranks = []
    for folder in (relay.collected / "my job").iterdir():
        trace = ctf.read(folder)
        ranks.append(trace.one("rdma_core_verbs:post_send")["wr_id"])
        notes = json.loads(trace[-1]["msg"].removeprefix("rdma-trace.json "))
        assert notes["exit_status"] == ranks[-1]
    assert sorted(ranks) == [0, 1, 2, 3] and not list(work.iterdir())


def test_a_flight_recording_goes_to_the_relay(record, relay):
    record("--flight", "sh", "-c", f"{fake_line(*failed_send(1, 12))}; exit 1").wait(check=False)
    assert ctf.read(relay.collected).one("completion_failed")


@pytest.mark.parametrize("options", [[], ["--flight"]])
def test_no_relay_is_found_out_before_the_command_runs(host, record, options):
    result = record(*options, "echo", "ran").wait(check=False)
    assert (result.returncode, result.stdout) == (2, "")
    assert "cannot reach lttng-relayd at 127.0.0.1" in result.stderr and not leftovers(host)


def test_the_relay_dies_during_the_run(host, record, relay):
    puppet = Puppet(host)
    job = record(*puppet.command)
    puppet.do(*sends(1))
    relay.signal(signal.SIGKILL)
    relay.wait(check=False)
    puppet.do(*sends(1, 2))
    puppet.close()
    assert "cut short" in job.wait().stderr and not leftovers(host)
