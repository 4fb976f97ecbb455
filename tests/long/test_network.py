# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Two guests whose link fails under a program that does nothing wrong."""
import signal

import pytest

from lib.readers import explain
from lib.record import Record
from long.jobs import await_count

# faulty polls only when its queue is full, hence the large CQ.
# The first gets an error. The second waits for ever, as rxe does for a retry_cnt of 7.
PROGRAMS = {
    "fails": ("faulty listen",
              "faulty {} warm_up=1000000000 try_again=1 depth=4 timeout=16 cqe=16384",
              18600),
    "hangs": ("ibv_rc_pingpong -g 1 -n 100000000", "ibv_rc_pingpong -g 1 -n 100000000 {}", 18515),
}
# What to do on the client, what undoes it, and the cause.
FAULTS = {
    "link down": ("ip link set eth0 down", "ip link set eth0 up", "port-down"),
    "packets dropped": ("ip neigh replace {} lladdr 02:00:00:00:00:99 dev eth0",
                        "ip neigh del {} dev eth0", "packet-loss"),
}


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize("fault", FAULTS)
def test_the_network_is_blamed(guest_pair, program, fault):
    server, client = guest_pair
    serve, ask, port = PROGRAMS[program]
    harm, mend, cause = FAULTS[fault]
    records = [Record(server, serve.split())]
    server.wait_listening(port)
    records.append(Record(client, ask.format(server.address).split()))
    await_count(client, "rcvd_pkts", 100)
    try:
        # A hang counts only once it has lasted.
        client.run(f"{harm.format(server.address)}; sleep 4")
        for record in records:
            record.job.signal(signal.SIGINT)
            record.job.wait(check=False)
    finally:
        client.run(mend.format(server.address))
    found = explain(*(record.folder for record in records))["findings"]
    assert {finding["cause"] for finding in found} == {cause}, found
    assert cause != "port-down" or {finding["host"] for finding in found} == {"guest2"}
