# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""rdma_core_umad: Debian's OpenSM and the diagnostics on a fabric that ibsim simulates."""
import os
import re
from pathlib import Path

import pytest

from lib.record import Record
from lib.util import wait_until
from safety.builds import stock_env

FABRIC = """
Switch 4 "switch"
[1] "manager"[1]
[2] "client"[1]
[3] "victim"[1]
""" + "".join(f'\nHca 1 "{name}"\n[1] "switch"[{port}]\n'
              for port, name in enumerate(["manager", "client", "victim"], 1))


class Fabric:
    def __init__(self, host):
        self.host = host
        self.folder = host.mkdtemp("fabric")
        (self.folder / "net").write_text(FABRIC)
        os.mkfifo(self.folder / "console")
        self.console = os.open(self.folder / "console", os.O_RDWR)
        [library] = Path("/usr/lib").glob("*/umad2sim/libumad2sim.so")
        name = {"IBSIM_SOCKNAME": self.folder.name}
        self.env = {**name, "LD_PRELOAD": library,
                    "OSM_CACHE_DIR": self.folder, "OSM_TMP_DIR": self.folder}
        host.start("exec stdbuf -o0 ibsim -s net <console", env=name,
                   cwd=self.folder).wait_for("sim>")

    def start(self, node, *command):
        return self.host.start(command, env={**self.env, "SIM_HOST": node}, cwd=self.folder)

    def manager(self, *options):
        # Its time-out is too short for a busy machine, and each retry is a MAD.
        return self.start("manager", "/usr/sbin/opensm", "-t", "20000", "-f", "log", *options)

    def wait_for_log(self, text):
        log = self.folder / "log"
        wait_until(lambda: log.exists() and text in log.read_text(), f"{text!r} in OpenSM's log")

    def lid(self, node):
        output = self.start(node, "smpquery", "-D", "portinfo", "0").wait().stdout
        return int(re.search(r"^Lid:\.*(\d+)", output, re.M)[1])


@pytest.fixture
def fabric(host):
    fabric = Fabric(host)
    yield fabric
    os.close(fabric.console)


def test_opensm_sends_what_its_log_says(fabric, host_lttng):
    with host_lttng.record() as session:
        fabric.manager("--once", "-D", "0x0b").wait()
    log = (fabric.folder / "log").read_text()
    sent, received = session.trace.named("send"), session.trace.named("recv")
    assert len(sent) == max(map(int, re.findall(r"(\d+) total sent", log))) > 20
    assert len(received) == max(map(int, re.findall(r"(\d+) QP0 MADs received", log)))
    assert ({tid & 0xffffffff for tid in sent.column("tid")} ==
            {tid & 0xffffffff for tid in received.column("tid")})
    assert sent[0]["mgmt_class"] == "UMAD_CLASS_SUBN_DIRECTED_ROUTE"
    assert sent[0]["attribute"] == "UMAD_SM_ATTR_NODE_INFO"
    assert received.named("recv", attribute="UMAD_SM_ATTR_PORT_INFO",
                          method="UMAD_METHOD_GET_RESP", status="UMAD_STATUS_SUCCESS")
    assert "UMAD_CLASS_SUBN_ADM" in session.trace.named("register_agent").column("mgmt_class")


def test_perfquery(fabric, host_lttng):
    fabric.manager("--once").wait()
    lid = fabric.lid("victim")
    with host_lttng.record() as session:
        said = fabric.start("client", "perfquery", "-dd", lid, "1").wait().stderr
    trace = session.trace
    assert len(trace.named("send")) == said.count("send buf") > 0
    assert len(trace.named("recv")) == said.count("mad received by agent")
    request = trace.one("send", attribute="IB_GSI_PORT_COUNTERS", method="UMAD_METHOD_GET")
    response = trace.one("recv", attribute="IB_GSI_PORT_COUNTERS", status="UMAD_STATUS_SUCCESS")
    assert request["mgmt_class"] == response["mgmt_class"] == "UMAD_CLASS_PERF_MGMT"
    assert request["lid"] == response["lid"] == lid
    assert request["tid"] & 0xffffffff == response["tid"] & 0xffffffff
    assert (request["attr_id"], request["qpn"], request["length"]) == (0x12, 1, 256)
    assert request.level == response.level == "DEBUG"
    assert trace.named("register_agent", fd=request["fd"], agent=request["agent"],
                       mgmt_class="UMAD_CLASS_PERF_MGMT")


def test_failures_are_warnings(fabric, host_lttng):
    fabric.manager("--once").wait()
    with host_lttng.record("rdma_core_*", "--loglevel=WARNING") as session:
        assert fabric.start("client", "smpquery", "nodeinfo", "999").wait(check=False).returncode
    assert set(session.trace.counts()) == {"rdma_core_umad:unanswered"}
    assert session.trace.named("unanswered", attribute="UMAD_SM_ATTR_NODE_INFO")


def test_no_management_key_is_recorded(fabric, host_lttng):
    key = bytes.fromhex("a1b2c3d4e5f6a7b8")
    with host_lttng.record() as session:
        fabric.start("client", "smpquery", "-y", f"0x{key.hex()}", "-D", "nodeinfo", "0").wait()
    assert session.trace.named("send")
    raw = b"".join(file.read_bytes() for file in session.path.rglob("*") if file.is_file())
    assert key not in raw and key[::-1] not in raw


def test_a_subscription_is_info_and_its_reports_are_debug(fabric, host_lttng):
    with host_lttng.record() as session:
        manager = fabric.manager("-d", "2", "-D", "0x0f")
        fabric.wait_for_log("SUBNET UP")
        lid = fabric.lid("client")
        client = fabric.start("client", "subscribe", fabric.lid("manager"))
        assert client.wait().stdout == "subscribed with status 0\n"
        os.write(fabric.console, b'Unlink "victim"\n')
        fabric.wait_for_log("Forwarding Notice")
        manager.signal()
        manager.wait()

    request, response = session.trace.of(manager.pid).named("subscription")
    assert request.level == "INFO" and request["method"] == "UMAD_METHOD_SET"
    assert request["status"] == "ABSENT" and response["status"] == "UMAD_STATUS_SUCCESS"
    for event in request, response:
        assert (event["subscriber_lid"], event["subscriber_qpn"]) == (lid, 1)
        assert (event["subscribe"], event["trap_num"], event["gid"]) == (1, 65, "")
    own = session.trace.of(client.pid)
    assert own.named("subscription").column("subscriber_lid") == [-1, -1]
    reports = session.trace.named("send", method="UMAD_METHOD_REPORT", lid=lid,
                                  attribute="UMAD_ATTR_NOTICE")
    assert {report.level for report in reports} == {"DEBUG"}
    assert own.one("recv_enter").time < own.one("recv").time
    assert own.one("unregister_agent").time < own.one("close_port").time


def test_debians_own_libibumad_gives_the_same_events(fabric, build):
    ours, stock = (Record(fabric.host, ["/usr/sbin/opensm", "-t", "20000", "-f", "log", "--once"],
                          cwd=fabric.folder, env={**fabric.env, "SIM_HOST": "manager", **env})
                   .wait().trace for env in ({}, stock_env(build, "debian")))
    assert set(stock.counts()) == set(ours.counts())
    assert min(len(stock.named("send")), len(stock.named("recv"))) > 20
