# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""rdma-trace.json comes from other machines, so any key may hold anything."""
import json

import pytest

from lib.record import Record, failed_send, fake_line

VALUES = [None, -1, 2**64 - 1, "secret", ["secret", 7, None], {"a": ["secret"]}]


def spoilt(notes, value, depth):
    """The notes, with the value in place of everything at that depth."""
    if not depth:
        return value
    if isinstance(notes, dict):
        return {key: spoilt(each, value, depth - 1) for key, each in notes.items()}
    if isinstance(notes, list):
        return [spoilt(each, value, depth - 1) for each in notes]
    return notes


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_values_of_any_type_are_read_safely(host, devices, depth):
    record = Record(host, fake_line(*failed_send(1, 10)), env=devices).wait()
    notes = {**record.notes, "untraced": [{"pid": 1, "reason": "none"}],
             "ports": [{"device": "mlx5_0", "port": 1, "start": {"a": 1}, "end": {"a": 2}}]}
    for value in VALUES:
        (record.folder / "rdma-trace.json").write_text(json.dumps(spoilt(notes, value, depth)))
        copy = host.mkdtemp() / "copy"
        host.run(["rdma-trace", "redact", "-o", copy, record.folder])
        redacted = json.loads((copy / "trace-1/rdma-trace.json").read_text())
        for key in "host", "problems", "untraced":
            assert "secret" not in json.dumps(redacted.get(key))
        report = json.loads(host.run(["rdma-trace", "report", "--json", record.folder]).stdout)
        assert [qp["send"]["posted"] for qp in report["queue_pairs"]] == [1]
        assert host.run(["rdma-trace", "explain", record.folder], check=False).returncode == 1
