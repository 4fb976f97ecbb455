# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""rdma-trace record and doctor on Soft-RoCE, on one host and on two."""
import json

from lib import ctf
from lib.record import Record, leftovers
from lib.util import run, wait_until

ITERATIONS = 5
PINGPONG = ["ibv_rc_pingpong", "-g", "1", "-e", "-n", str(ITERATIONS)]


def test_an_ordinary_user_records_both_ends(guest, backend):
    line = " ".join(PINGPONG)
    record = Record(guest, f"{line} & until {line} 127.0.0.1; do sleep 0.2; done; wait",
                    user=True, backend=backend).wait()
    assert len(record.posted) == len(record.trace.named("rdma_core_rxe:post_send")) == \
        2 * ITERATIONS
    assert record.summary == (len(record.trace), 0, "report")

    port, = record.notes["ports"]
    assert (port["device"], port["port"]) == ("rxe0", 1)
    assert port["end"]["rdma_sends"] - port["start"]["rdma_sends"] == 2 * ITERATIONS
    assert "port_xmit_data" not in port["end"] and not leftovers(guest)


def test_doctor_sees_the_device_and_its_permissions(guest):
    lines = guest.run("rdma-trace doctor ibv_devinfo", user=True).stdout.splitlines()
    assert {line.split()[0] for line in lines} == {"ok"} and "recorded and read" in lines[-1]

    guest.run("chmod o-rw /dev/infiniband/uverbs0")
    try:
        # Without lttng-sessiond on the path it leaves out the slow trial.
        output = guest.run("PATH=${PATH%%:*} rdma-trace doctor", user=True, check=False).stdout
    finally:
        guest.run("chmod o+rw /dev/infiniband/uverbs0")
    assert "uverbs0: Permission denied" in output


def test_ranks_on_two_hosts_stream_to_one_relay(build, guest_pair):
    first, second = guest_pair
    collected = first.mkdtemp("relay")
    relay = first.start(["lttng-relayd", "--output", collected])
    first.wait_listening(5343)

    def rank(machine, port, *peer, user):
        return machine.start(["rdma-trace", "record", "--relay", first.address, "-b", "256k", "--",
                              *PINGPONG, "-p", port, *peer], user=user)

    ports = [18515, 18516]
    ranks = [rank(first, port, user=False) for port in ports]
    for port in ports:
        first.wait_listening(port)
    ranks += [rank(second, port, first.address, user=True) for port in ports]
    for job in ranks:
        assert f"sent the events of 1 process to {first.address}, 0 lost" in job.wait().stderr
    assert not leftovers(second)
    relay.signal()
    relay.wait(check=False)
    wait_until(lambda: not leftovers(first), "the relay to end")

    folders = sorted(collected.glob("*/*"))
    assert [folder.parent.name for folder in folders] == ["guest1"] * 2 + ["guest2"] * 2
    for folder in folders:
        trace = ctf.read(folder)
        assert len(trace.named("rdma_core_verbs:post_send")) == ITERATIONS
        notes = json.loads(trace[-1]["msg"].removeprefix("rdma-trace.json "))
        assert notes["ports"][0]["end"]["sent_pkts"] > notes["ports"][0]["start"]["sent_pkts"]

    report = json.loads(run(build.bin / "rdma-trace", "report", "--json", collected).stdout)
    ends = {(qp["host"], qp["pid"]): (qp["peer"]["host"], qp["peer"]["pid"])
            for qp in report["queue_pairs"]}
    assert len(ends) == 4
    assert all(ends[peer] == end and peer[0] != end[0] for end, peer in ends.items())
    assert run(build.bin / "rdma-trace", "explain", collected, check=False).returncode == 0
