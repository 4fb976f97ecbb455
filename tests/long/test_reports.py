# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Mistakes from public bug reports on GitHub, each rebuilt small. The causes are model-labelled."""
import pytest

from lib.readers import diagnoses, explain
from lib.record import Record

ONE, TWO = "faulty threads", "faulty processes"
HERE = "192.0.2.1"
# The words before a semicolon prepare a mount namespace for the run.
ON_SOFT_ROCE = {
    "SymbioticLab/Justitia#3": ("misuse gid_of_other_family", "gid-unreachable"),
    "jcxue/RDMA-Tutorial#10": ("misuse no_grh", "missing-grh"),
    "linux-rdma/perftest#126": ("overreach no_access", "bad-memory"),
    "ofiwg/libfabric#7243": ("overreach read_only", "bad-memory"),
    "NVIDIA/gdrcopy#266": ("mixups device_memory", "bad-memory"),
    "NVIDIA/nccl-tests#206": ("misuse many_small_regions", "memlock-limit"),
    "ofiwg/libfabric#10692": ("misuse huge_queue", "limit-exceeded"),
    "ska-sa/spead2#64": ("overreach deep_qp", "limit-exceeded"),
    "ovis-hpc/ldms#127": (
        "cp -a /dev/infiniband/uverbs0 /dev/kept && mount -t tmpfs none /dev/infiniband && "
        f"mv /dev/kept /dev/infiniband/uverbs0; cm_misuse no_listener {HERE}", "no-device"),
    "SoftRoCE/rxe-dev#65": (
        "mount -t tmpfs none $(find $LD_LIBRARY_PATH/.. -name libibverbs.d); rdma_server",
        "no-device"),
    "spdk/spdk#3708": ("cm_misuse bind 198.51.100.1", "no-device"),
    "spdk/spdk#2604": (f"cm_misuse same_source {HERE}", "address-in-use"),
    "openucx/ucx#3516": (f"cm_misuse second_listener {HERE}", "address-in-use"),
    "spdk/spdk#3115": (f"cm_misuse rejected {HERE}", "cm-rejected"),
    "openucx/ucx#9771": (f"{TWO} op=atomic length=8 server.access=7", "access-flags"),
    "chimera-nas/libevpl#89": (f"{TWO} op=read server.other_pd=1", "wrong-pd"),
    "openucx/ucx#9209": ("mixups address_for_offset", "remote-range"),
    "open-mpi/ompi#7813": (f"{TWO} op=atomic length=8 remote_offset=4 extended=1", "remote-range"),
    "pytorch/tensorpipe#414": ("misuse long_chain", "send-queue-full"),
    "ofiwg/libfabric#11337": (f"{ONE} op=write_imm count=12 server.cqe=3 wait_ms=1000",
                              "cq-overrun"),
    "openucx/ucx#1039": ("mixups ack_on_last_cq", "unacked-events"),
    "linux-rdma/perftest#60": (f"cm_misuse unacked_error {HERE}", "cm-rejected unacked-events"),
    "linux-rdma/perftest#77": ("misuse busy_pd", "resource-busy"),
    "ska-sa/spead2#134": ("misuse busy_cq", "resource-busy"),
    "kvcache-ai/Mooncake#3868": (f"{TWO} mtu=2 length=4096", "mtu-mismatch"),
    "openucx/ucx#844": (f"{TWO} warm_up=2 server.leave=destroy", "peer-qp-missing"),
    "kvcache-ai/Mooncake#1733": ("mixups crossed_qps", "peer-qp-missing"),
    "DeepLink-org/DLSlime#28": ("overreach late_receives", "retries"),
}
# A lone guest's link has no neighbours to look up, so it takes any address.
ON_A_NETWORK = {"NVIDIA/nccl#769": "link_local_peer", "NVIDIA/nccl-tests#185": "other_subnet"}
ON_MEMORY_BACKED = {
    "openucx/ucx#8229": ("mlx5_0 pinned_cq", "memlock-limit"),
    "uccl-project/uccl#1040": ("mlx5_0 rkey_as_lkey", "stale-key"),
    "openucx/ucx#9736": ("efa_0 shared_queue", "not-supported"),
    "spdk/spdk#1747": ("efa_0 grown_cq", "not-supported"),
}


def causes(*folders):
    return " ".join(entry["cause"] for entry in diagnoses(explain(*folders)))


@pytest.fixture(scope="module")
def address_without_device(booted_guest):
    booted_guest.run("ip address add 198.51.100.1/32 dev lo")
    yield
    booted_guest.run("ip address del 198.51.100.1/32 dev lo")


@pytest.mark.parametrize("report", ON_SOFT_ROCE)
def test_on_soft_roce(guest, address_without_device, report):
    line, expected = ON_SOFT_ROCE[report]
    before, semicolon, command = line.rpartition(";")
    folder = guest.mkdtemp("report") / "trace"
    guest.run(["unshare", "--mount", "sh", "-c",
               f"{before}{semicolon} rdma-trace record -o {folder} -- {command}"], check=False)
    assert causes(folder) == expected


@pytest.mark.parametrize("report", ON_A_NETWORK)
def test_on_a_network(guest_pair, report):
    record = Record(guest_pair[0], ["misuse", ON_A_NETWORK[report]])
    record.job.wait(check=False)
    assert causes(record.folder) == "gid-unreachable"


def test_a_path_mtu_that_the_link_cannot_carry(guest_pair):
    """tensorflow/tensorflow#9432. Within one guest, packets of any size arrive."""
    server, client = guest_pair
    records = [Record(server, ["faulty", "listen"])]
    server.wait_listening(18600)
    records.append(Record(client, ["faulty", server.address, "both.mtu=5", "length=4096"]))
    for record in records:
        record.job.wait(check=False)
    assert causes(*(record.folder for record in records)) == "mtu-mismatch"


@pytest.mark.parametrize("report", ON_MEMORY_BACKED)
def test_on_a_memory_backed_device(host, report):
    words, expected = ON_MEMORY_BACKED[report]
    command = ["setpriv", "--bounding-set=-ipc_lock", "fake-refusals", *words.split()]
    assert causes(Record(host, command).wait().folder) == expected
