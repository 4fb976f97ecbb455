# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""rdma-trace redact: what the copy hides, and what it still shows."""
import socket
import tarfile
from pathlib import Path

from lib import ctf
from lib.readers import explain, rdma_trace, redacted, report
from lib.record import Record, failed_send, fake_line, sends
from lib.util import TOP


def all_bytes(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


def test_names_are_replaced(host, backend):
    record = Record(host, f"{fake_line(*sends(200), *failed_send(7, 12))} # password",
                    backend=backend, env={"PMI_RANK": 1, "PMI_SIZE": 2, "PMI_JOBID": "moonshot"})
    folder = record.wait().folder
    copy = redacted(folder)
    for secret in ("password", "moonshot", "fake-verbs", f'"{socket.gethostname()}"',
                   Path("/proc/sys/kernel/random/boot_id").read_text().strip()):
        assert secret.encode() in all_bytes(folder) and secret.encode() not in all_bytes(copy)
    [before], [after] = explain(folder)["findings"], explain(copy)["findings"]
    assert (after["cause"], after["rank"], after["host"]) == (before["cause"], 1, "host-1")
    assert [qp["send"] for qp in report(copy)["queue_pairs"]] == \
        [qp["send"] for qp in report(folder)["queue_pairs"]]


def test_keys_and_addresses_are_replaced(build, tmp_path):
    with tarfile.open(TOP / "tests/released/trace-format-1.tar.xz") as archive:
        archive.extractall(tmp_path / "old")
    copy = redacted(tmp_path / "old")
    before, after = ctf.read(tmp_path / "old"), ctf.read(copy)
    for event, field in (("reg_mr", "rkey"), ("reg_mr", "addr"), ("gid", "gid"),
                         ("open_device", "node_guid")):
        old, new = (set(trace.named(event).column(field)) for trace in (before, after))
        assert len(old) == len(new) > 0 and not old & new
    assert b"192.0.2.1" not in all_bytes(copy)
    assert [finding["cause"] for finding in explain(copy)["findings"]] == ["receive-too-small"]


def test_wr_ids_that_may_be_pointers_are_replaced(host):
    pointer = 0x7f12_3456_7000
    large = [pointer, pointer | 1 << 63, 1 << 32]
    folder = Record(host, fake_line(
        *(command for wr_id in [5, *large] for command in sends(1, wr_id)))).wait().folder
    copy = redacted(folder)
    posted, polled = (ctf.read(copy).named(f"rdma_core_verbs:{event}").column("wr_id")
                      for event in ("post_send", "completion"))
    assert posted == polled and posted[0] == 5 and len(set(posted)) == 4
    for wr_id in large[:2]:
        assert wr_id.to_bytes(8, "little") in all_bytes(folder)
        assert wr_id.to_bytes(8, "little") not in all_bytes(copy)
    # One that can be guessed tells nothing of the others.
    assert posted[1] - posted[3] != pointer - large[2]


def test_a_trace_with_gaps_stays_one(host):
    folder = Record(host, fake_line(*sends(5))).wait().folder
    next(folder.glob("ring/requests_*")).unlink()
    [copy] = redacted(folder).glob("trace-*")
    assert not report(copy)["whole"]


def test_a_trace_that_was_left_out_is_still_missed(host):
    sound, spoilt = (Record(host, fake_line(*sends(1))).wait().folder for _ in range(2))
    (spoilt / "ring/metadata").unlink()
    found = report(redacted(sound, spoilt))
    assert not found["whole"] and found["warnings"] == [
        "before redaction: ... has no metadata of any use, so its events were left out"]


def test_nothing_is_overwritten_or_left_behind(build, tmp_path):
    for words, cause in ((["-o", tmp_path, tmp_path], "File exists"), ([tmp_path], "with -o"),
                         (["-o", tmp_path / "new", tmp_path / "none"], "cannot read the folder")):
        result = rdma_trace("redact", *words)
        assert result.returncode == 2 and cause in result.stderr
    assert list(tmp_path.iterdir()) == []
