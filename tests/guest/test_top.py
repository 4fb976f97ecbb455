# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""`rdma-trace top` against perftest on Soft-RoCE."""
import re
import signal

import pytest

from lib.steps import Steps
from lib.top import COUNTERS, Screen, sample
from lib.util import wait_until


def test_totals_equal_perftests_own(guest):
    # It keeps its QP for that many seconds after the test.
    command = "ib_write_bw -F -x 1 -s 2048 -n 300 -Q 10 --wait_destroy=1000".split()
    guest.start(["stdbuf", "-oL", *command])
    guest.wait_listening(18515)
    client = guest.start(["stdbuf", "-oL", *command, "127.0.0.1"], env=COUNTERS)
    said = wait_until(lambda: re.search(r"^ (\d+) +(\d+) ", client.stdout, re.M), "the result")
    size, iterations = map(int, said.groups())

    [qp] = sample(guest, client.pid)["qps"]
    assert qp["operations"] == {
        "IBV_WR_RDMA_WRITE": {"requests": iterations, "bytes": iterations * size}}
    assert qp["completions"] == {"IBV_WC_SUCCESS": iterations // 10}
    assert qp["outstanding_sends"] == 0 and not qp["stalled"]
    peer = re.search(r"remote address: .* QPN (\w+)", client.stdout)[1]
    assert qp["peer"] == {"qp_num": int(peer, 16), "lid": None, "gid": f"::ffff:{guest.address}"}


def test_a_stuck_process_shows_in_the_live_view(guest):
    command = "ib_write_bw -F -x 1 -s 2048 -Q 1 -n 100000000".split()
    guest.start(command)
    guest.wait_listening(18515)
    client = guest.start([*command, "127.0.0.1"], env={**COUNTERS, "PMI_RANK": 1})
    wait_until(lambda: any(qp["sends_per_second"] for qp in sample(guest, client.pid)["qps"]),
               "traffic")
    client.signal(signal.SIGSTOP)
    screen = Screen(guest)
    [row] = [line for line in screen.wait_for("STALLED") if "STALLED" in line]
    assert row.split()[:4] == [str(client.pid), "1", "ib_write_bw", "rxe0"]
    assert row.split()[5].endswith(f"@{guest.address}")
    client.signal(signal.SIGCONT)
    screen.wait_for("stalled: 0")
    screen.quit()


@pytest.mark.parametrize("how", ["failed-peer", "unpolled"])
def test_a_send_that_was_stuck_before_top_started(guest, how):
    program = Steps(guest, how, "stuck-send", pauses=1)
    qps = sample(guest, program.job.pid)["qps"]
    numbers = program.finish()
    assert {qp["qp_num"]: (qp["stalled"], qp["outstanding_sends"]) for qp in qps} == {
        numbers["sender"]: (True, 1), numbers["receiver"]: (False, 0)}
    assert qps[0]["peer"] == {"qp_num": numbers["receiver"], "lid": None,
                              "gid": f"::ffff:{guest.address}"}
