# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A kept dump, of fake-verbs on mlx5_0: its QP is its own peer, with a send and no receive."""
import tarfile

from lib.readers import explain, redacted, report
from lib.util import TOP


def test_a_kept_dump(build, tmp_path):
    with tarfile.open(TOP / "tests/released/dump.tar.xz") as archive:
        archive.extractall(tmp_path)
    for folder in tmp_path / "dump", redacted(tmp_path / "dump"):
        found = report(folder)
        assert (found["events"], found["whole"], len(found["queue_pairs"])) == (12, True, 1)
        [finding] = explain(folder)["findings"]
        assert finding["cause"] == "receiver-not-ready"
        assert [item["fields"]["wr_id"] for item in finding["evidence"]
                if item["fields"].get("unfinished")] == ["0x7"]
