# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The software mlx5 fails as an adapter does, and `explain` says why."""
import pytest

from lib.readers import explain, report
from lib.record import Record

FAULTY = ["faulty", "processes", "both.gid_index=0"]


def recorded(soft, words):
    record = Record(soft, [*FAULTY, *words.split()])
    record.job.wait(check=False)
    errors = {status for qp in report(record.folder)["queue_pairs"] for status in qp["errors"]}
    return record, errors, [finding["cause"] for finding in explain(record.folder)["findings"]]


@pytest.mark.parametrize("words", [
    "count=40 signal_every=8", "op=read length=4096", "op=write_imm count=16",
    "op=send count=16 server.srq=1", "both.type=ud op=send count=4"])
def test_sound_requests_complete(soft, words):
    record, errors, causes = recorded(soft, words)
    assert record.trace.named("rdma_core_verbs:completion") and not errors and not causes


@pytest.mark.parametrize("words, statuses, cause", [
    ("qpn_skew=100", "RETRY_EXC", "peer-qp-missing"),
    ("warm_up=1 server.leave=destroy", "RETRY_EXC", "peer-qp-missing"),
    ("op=send server.receives=0", "RNR_RETRY_EXC", "receiver-not-ready"),
    ("op=send count=3 server.receives=2 server.srq=1", "RNR_RETRY_EXC", "receiver-not-ready"),
    ("op=send length=100 server.receive_length=64", "REM_INV_REQ LOC_LEN", "receive-too-small"),
    ("offset=4090", "LOC_PROT", "local-range"),
    ("remote_offset=3968 length=256", "REM_ACCESS", "remote-range"),
    ("warm_up=1 server.deregister=1", "REM_ACCESS", "stale-key"),
    ("op=read server.access=1", "REM_ACCESS", "access-flags"),
    ("op=read access=0", "LOC_PROT", "access-flags"),
    ("op=read server.other_pd=1", "REM_ACCESS", "wrong-pd")])
def test_a_mistake_fails(soft, words, statuses, cause):
    _, errors, causes = recorded(soft, words)
    assert (errors, causes) == ({f"IBV_WC_{status}_ERR" for status in statuses.split()}, [cause])


def test_a_dropped_path_gives_retry_errors_until_it_passes(soft):
    soft.run("soft-mlx5 --drop 1 1")
    assert recorded(soft, "count=1")[1] == {"IBV_WC_RETRY_EXC_ERR"}
    soft.run("soft-mlx5 --pass 1 1")
    assert not recorded(soft, "count=1")[1]


def test_it_starts_with_one_command_and_ends_as_that_does(host):
    assert "mlx5_0" in host.run("soft-mlx5 ibv_devices").stdout
    assert host.run("soft-mlx5 sh -c 'exit 3'", check=False).returncode == 3
    assert not host.run("ls /dev/shm").stdout
