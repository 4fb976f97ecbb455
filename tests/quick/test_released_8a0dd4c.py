# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A recording and a dump that the commit 8a0dd4c made of fake-verbs, with what it said of them."""
import json
import tarfile

import pytest

from lib.readers import explain, redacted, report
from lib.util import TOP

# The docs let these change.
WORDING = {"summary", "fix", "symptom", "notes"}


@pytest.fixture(scope="module")
def kept(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kept")
    with tarfile.open(TOP / "tests/released/8a0dd4c.tar.xz") as archive:
        archive.extractall(folder)
    return folder / "8a0dd4c"


def like(new, old):
    """The new document without the keys that were added since, and with the old wording."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: old[key] if key in WORDING else like(new[key], old[key]) for key in old}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(like, new, old))
    return new


@pytest.mark.parametrize("name", ["recording", "dump"])
def test_it_reads_as_it_did(kept, name):
    for reader in report, explain:
        old = json.loads((kept / f"{name}.{reader.__name__}.json").read_text())
        assert old["whole"] and like(reader(kept / name), old) == old
    [finding] = explain(redacted(kept / name))["findings"]
    assert finding["cause"] == "receiver-not-ready"
