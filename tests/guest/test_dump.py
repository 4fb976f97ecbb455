# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""`rdma-trace dump`, and attaching, on Soft-RoCE and with programs that are not ours."""
import re
import signal

from lib.dump import Dump, netlink_faults
from lib.readers import explain
from lib.record import Record
from lib.steps import Steps
from lib.top import sample
from lib.util import wait_until


def pair(guest, command, *server_options, **server):
    """Both ends, once the client has connected."""
    ends = [guest.start(["stdbuf", "-oL", *command.split(), *server_options], **server)]
    guest.wait_listening(18515)
    ends.append(guest.start(["stdbuf", "-oL", *command.split(), "127.0.0.1"]))
    ends[1].wait_for("remote address")
    return ends


def causes(*dumps):
    return [(found["cause"], found["pid"])
            for found in explain(*(dump.folder for dump in dumps))["findings"]]


def test_a_server_with_no_receive(guest):
    server, client = pair(guest, "ibv_rc_pingpong -g 1 -e", "-r", "0")
    both = wait_until(lambda: (dump := Dump(guest, "--all", pause=0.5)).result.returncode and dump,
                      "a finding")
    assert causes(both) == [("receiver-not-ready", server.pid)]
    assert "retried for ever" in both.text and "waiting for an RDMA event" in both.text
    assert "lacks" not in both.text
    [found] = explain(both.folder)["findings"]
    assert [victim["pid"] for victim in found["affected"]] == [client.pid]

    alone = [Dump(guest, end.pid, pause=0.5) for end in (server, client)]
    assert causes(alone[0]) == []
    assert causes(alone[1]) == [("receiver-not-ready", client.pid)]
    assert causes(*alone) == causes(both)
    queues, number = alone[1].one("qp_queues"), alone[1].one("live_qp")["qp_num"]
    assert [queues[key] for key in ("unfinished", "receives", "length")] == [1, 500, 4096]
    assert [alone[1].one("kernel_qp")[key] for key in ("qp_num", "qp_state")] == [
        number, "IBV_QPS_RTS"]
    record = Record(guest, "true", "--pid", client.pid).wait()
    assert record.trace.named("live_qp").column("qp_num") == [number]


def test_a_busy_job_and_then_a_stopped_end(guest):
    server, client = pair(guest, "ibv_rc_pingpong -g 1 -n 100000000")
    busy = Dump(guest, "--all", pause=1)
    assert busy.result.returncode == 0 and busy.text.count("traffic on 1 of the QPs") == 2
    assert sample(guest, client.pid, "--interval", 1)["qps"][0]["sends_per_second"]
    assert Record(guest, "sleep 1", "--pid", client.pid).wait().trace.named("completion")

    def blamed():
        """It may be stopped just after it has polled its message."""
        server.signal(signal.SIGCONT)
        guest.run("sleep 0.2")
        server.signal(signal.SIGSTOP)
        return causes(Dump(guest, "--all", pause=0.5))

    assert wait_until(blamed, "a message to lie unpolled") == [("not-polling", server.pid)]


def test_an_idle_server_and_its_cm_id(guest):
    server = guest.start(["rping", "-s", "-a", guest.address, "-p", 7174])
    dump = wait_until(lambda: (dump := Dump(guest, server.pid)).trace.named("cm_id") and dump,
                      "it to listen")
    assert dump.result.returncode == 0
    assert [dump.one("cm_id")[key] for key in ("state", "src_addr")] == [
        "LISTEN", f"{guest.address}:7174"]


def test_without_the_library_the_kernel_tells(guest):
    server, client = pair(guest, "ibv_rc_pingpong -g 1 -e", "-r", "0",
                          env={"RDMA_CORE_TRACE": "off"})
    ours, theirs = (int(number, 16) for number in re.findall(r"QPN (\w+)", client.stdout))
    dump = Dump(guest, server.pid)
    assert (dump.one("kernel_qp")["qp_num"], dump.one("kernel_qp")["dest_qp_num"]) == (theirs, ours)
    assert dump.one("kernel_mr")["length"] == 4096 and dump.one("kernel_cq")
    assert "1 QP, 1 CQ, 1 MR" in dump.text and "not loaded the trace library" in dump.text


def test_a_peer_that_the_device_has_failed(guest):
    """It has no receive either, but that is not why the message waits."""
    program = Steps(guest, "failed-peer", "stuck-send", pauses=1)
    dump = Dump(guest, program.job.pid)
    numbers = program.finish()
    assert {qp["qp_num"]: qp["qp_state"] for qp in dump.trace.named("kernel_qp")} == {
        numbers["sender"]: "IBV_QPS_RTS", numbers["receiver"]: "IBV_QPS_ERR"}
    assert f"QP {numbers['receiver']} on rxe0 is in the error state" in dump.text
    [found] = explain(dump.folder)["findings"]
    assert found["cause"] == "peer-qp-missing" and "ERR" in found["summary"]


def test_the_kernel_is_asked_for_all_at_once_and_a_list_that_breaks_off_is_named(guest):
    programs = [Steps(guest, "connect pause") for _ in range(3)]
    env = netlink_faults(guest, "cut")
    dump = Dump(guest, *(program.job.pid for program in programs), env=env)
    assert env["NETLINK_LOG"].read_text() == "QPs\n" * 2, "before the look, and after it"
    assert dump.trace.named("process").column("missing") == [
        "some of the kernel's QPs on rxe0, as their list broke off (Function not implemented)"] * 3
    assert dump.trace.named("kernel_qp").column("qp_num") == dump.trace.named("live_qp").column(
        "qp_num")
    assert len(dump.trace.named("kernel_mr")) == 3


def test_yama_is_named(guest):
    scope = "/proc/sys/kernel/yama/ptrace_scope"
    target = guest.start(["sleep", "1000"], user=True)
    before = guest.run(["cat", scope]).stdout.strip()
    guest.run(f"echo 1 >{scope}")
    dump = Dump(guest, target.pid, user=True)
    guest.run(f"echo {before} >{scope}")
    assert dump.result.returncode == 2 and "ptrace_scope is 1" in dump.result.stderr
