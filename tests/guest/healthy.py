# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Healthy runs of programs that we did not write: `explain` must find nothing in them."""
from lib.mpi import UCX
from lib.readers import explain, report

LISTENING = "until grep -q ':{:04X} 0*:0000 0A' /proc/net/tcp /proc/net/tcp6; do sleep 0.3; done"
CM_LISTENING = "until rdma resource show cm_id | grep -q LISTEN; do sleep 0.3; done"
ADDRESS = "192.0.2.1"


def both(server, client, ready):
    return f"{server} & {ready}; {client} && wait $!"


def pair(line, port=18515):
    return both(line, f"{line} 127.0.0.1", LISTENING.format(port))


def cm_pair(server, client):
    return both(server, client, CM_LISTENING)


RUNS = {
    **{line: pair(f"{line} -g 1 -n 20") for line in [
        "ibv_rc_pingpong -e", "ibv_uc_pingpong", "ibv_ud_pingpong -s 512",
        "ibv_srq_pingpong -q 4"]},
    **{line: pair(f"{line} -F -x 1 -n 50") for line in [
        "ib_send_bw -s 4096", "ib_send_bw -s 512 -c UD", "ib_send_lat -e",
        "ib_write_bw -s 4096 -q 2", "ib_read_bw -s 4096", "ib_atomic_lat"]},
    # Its client connects a second time without waiting for the server to listen again.
    "ib_send_bw -R": cm_pair("chrt --fifo 1 ib_send_bw -F -R -e -s 64 -n 50",
                             f"ib_send_bw -F -R -e -s 64 -n 50 {ADDRESS}"),
    # Without an SRQ, libfabric 1.17 reposts to a freed endpoint and crashes, traced or not,
    # if it sees its peer's disconnect before the last message.
    **{f"fi_pingpong {kind}": pair("FI_OFI_RXM_USE_SRX=1 FI_UNIVERSE_SIZE=4 "
                                   f"fi_pingpong -p verbs -e {kind} -I 10 -S 1000", 47592)
       for kind in ("msg", "rdm")},
    "ucx_perftest": pair(f"{UCX} ucx_perftest -t tag_bw -n 50 -w 5 -s 20000", 13337),
    "rping": cm_pair(f"rping -s -a {ADDRESS} -C 5", f"rping -c -a {ADDRESS} -C 5"),
    "ucmatose": cm_pair("ucmatose -c 2", f"ucmatose -c 2 -s {ADDRESS}"),
    "udaddy": cm_pair("udaddy", f"udaddy -s {ADDRESS}"),
    "rdma_client": cm_pair("rdma_server", f"rdma_client -s {ADDRESS}"),
    # Its server names its port before it listens there, so it must run first.
    "qperf": both("chrt --fifo 1 qperf",
                  f"qperf {ADDRESS} -cm1 -t 1 -m 4096 rc_bw rc_lat rc_rdma_read_lat quit",
                  LISTENING.format(19765)),
}
# One of each family, for the default run. `long` has the rest.
SHORT = ["ibv_rc_pingpong -e", "ibv_ud_pingpong -s 512", "ib_write_bw -s 4096 -q 2",
         "fi_pingpong rdm", "ucx_perftest", "rping"]


def recorded(guest, line, check=True):
    folder = guest.mkdtemp("healthy") / "trace"
    guest.run(["rdma-trace", "record", "-o", folder, "--", "sh", "-c", line], check=check,
              timeout=600)
    return folder


def assert_silent(folder):
    found = explain(folder)
    assert [finding["summary"] for finding in found["findings"] + found["advice"]] == []
    assert found["lost_events"] == 0
    assert any(qp["send"]["posted"] for qp in report(folder)["queue_pairs"])
