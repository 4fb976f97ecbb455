# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""`dump` on libraries that have nothing of ours in them. The answers are those of our own."""
import concurrent.futures
import signal

import pytest

from lib.conda import conda_prefix
from lib.dump import Dump
from lib.mpi import OVER_OFI, OVER_UCX
from lib.readers import explain
from lib.top import sample
from lib.util import wait_until
from guest.test_dump import causes, pair
from long import test_nccl
from long.jobs import Verdict, await_count, await_fourth_step, compiled, ranks, settled
from safety.builds import stock_env

only_debian = pytest.mark.parametrize("library", ["debian"], indirect=True)


@pytest.fixture(params=["debian", "56.1", "conda-53.0", "conda-65.0"])
def library(request, build):
    maker, _, version = request.param.partition("-")
    if maker != "conda":
        return stock_env(build, request.param)
    return {"LD_LIBRARY_PATH": f"{conda_prefix(f'rdma-core={version}', 'libnl')}/lib"}


@pytest.fixture
def stock(guest, library):
    guest.env.update(library)
    yield guest
    guest.run("pkill -KILL -x hanging_job; while pgrep -r R,S,D -x hanging_job; do sleep 0.2; done")


def is_stock(dump):
    return all("not loaded the trace library" in missing
               for missing in dump.trace.named("process").column("missing"))


def test_a_server_with_no_receive(stock):
    server, client = pair(stock, "/usr/bin/ibv_rc_pingpong -g 1 -e", "-r", "0")
    dump = wait_until(lambda: (dump := Dump(stock, "--all", pause=0.5)).result.returncode and dump,
                      "a finding")
    assert causes(dump) == [("receiver-not-ready", server.pid)] and is_stock(dump)
    assert sorted((queues["unfinished"], queues["receives"])
                  for queues in dump.trace.named("qp_queues")) == [(0, 0), (1, 500)]
    [qp] = sample(stock, client.pid)["qps"]
    assert (qp["outstanding_sends"], qp["outstanding_receives"]) == (1, 500)


def test_a_busy_pair_and_then_a_stopped_end(stock):
    server, _ = pair(stock, "/usr/bin/ibv_rc_pingpong -g 1 -n 100000000")
    busy = Dump(stock, "--all", pause=1)
    assert busy.result.returncode == 0 and busy.text.count("traffic on 1 of the QPs") == 2

    def blamed():
        server.signal(signal.SIGCONT)
        stock.run("sleep 0.2")
        server.signal(signal.SIGSTOP)
        return causes(Dump(stock, "--all", pause=0.5))

    assert wait_until(blamed, "a message to lie unpolled") == [("not-polling", server.pid)]


@pytest.mark.parametrize("shape, case, rank, blamed", [
    ("tree", "like-the-rest", 1, [("straggler", 1)]), ("ring", "stop", 2, [("not-polling", 2)]),
    ("ring", "kill", 2, [("process-died", 2)]), ("ring", "circle", 0, [("deadlock", 0)])])
def test_nccl_hangs(stock, shape, case, rank, blamed):
    test_nccl.start(stock, shape, case, rank, test_nccl.SEVERAL_QPS if shape == "tree" else {})
    verdict = settled(stock)
    assert verdict.blamed == blamed and is_stock(verdict.dump), verdict.text


def test_healthy_nccl_is_silent(stock):
    test_nccl.start(stock, "tree", "endless", 0)
    for verdict in [Verdict(stock) for _ in range(2)]:
        assert not verdict.all and verdict.json["progress"] == "moving", verdict.text


@only_debian
def test_receives_that_are_always_posted_blame_nobody(stock):
    test_nccl.test_receives_that_are_always_posted_blame_nobody(stock)


def start_mpi(stock, transport, case, rank):
    await_fourth_step(stock.start(
        f"exec env {transport} {compiled(stock, 'mpicc', 'hanging_job')} {case} {rank}"))


@pytest.mark.parametrize("case, rank, cause", [("lock", 2, "straggler"), ("tag", 0, "deadlock")])
def test_mpi_hangs(stock, case, rank, cause):
    start_mpi(stock, OVER_UCX, case, rank)
    verdict = settled(stock)
    assert verdict.blamed == [(cause, rank)] and is_stock(verdict.dump), verdict.text
    assert len(ranks(verdict.all[0]["affected"])) == 3


@only_debian
@pytest.mark.parametrize("transport", [OVER_UCX, f"FI_UNIVERSE_SIZE=4 {OVER_OFI}"],
                         ids=["ucx", "ofi"])
def test_healthy_mpi_is_silent(stock, transport):
    start_mpi(stock, transport, "uneven", 2)
    assert [verdict.text for verdict in (Verdict(stock) for _ in range(6))
            if verdict.json["findings"]] == []


@pytest.mark.parametrize("fault, cause, words", [
    (None, "port-down", "guest1"), ({}, "packet-loss", "port 1 of rxe0 on guest2"),
    ({"over": 600}, "packet-loss", "MTU")], ids=["link down", "all dropped", "large frames"])
def test_network_faults(guest_pair, library, fault, cause, words):
    line = "ib_write_bw -F -x 1 -s 8192 -t 4 -Q 1 -u 16 -D 3000"
    server, client = guest_pair
    server.start(line, env=library)
    server.wait_listening(18515)
    client.start(f"{line} {server.address}", env=library)
    await_count(server, "rcvd_pkts", 300)
    try:
        with server.switch.dropping(**fault or {}), concurrent.futures.ThreadPoolExecutor() as pool:
            if fault is None:
                # A sender would get an error, and exit.
                server.run("ip link set eth0 down")
            dumps = list(pool.map(lambda guest: Dump(guest, "--all", pause=5), guest_pair))
    finally:
        server.run("ip link set eth0 up")
        for guest in guest_pair:
            guest.kill_jobs()
    [said] = explain(*(dump.folder for dump in dumps))["findings"]
    assert said["cause"] == cause and all(map(is_stock, dumps))
    assert words in said["summary"] + said["fix"] + said["host"]
