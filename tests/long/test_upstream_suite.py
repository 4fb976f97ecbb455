# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Upstream's own tests on Soft-RoCE: one pyverbs, over three sets of libraries."""
import json
import re
from collections import Counter

import pytest

from lib.build import Build
from lib.lttng import Daemon
from lib.util import TOP, run
from safety.builds import LIBRARY, install, stock, targets_of

HOURS = 2 * 3600
# Some of upstream's tests race against the clock, which is slow in a guest.
RETRIES = 2


@pytest.fixture(scope="module")
def pyverbs(build):
    source = stock(build).source
    made = Build(source.with_name("pyverbs"), source)
    made.configure(RDMA_CORE_SOURCE=None, NO_PYVERBS=None, CMAKE_BUILD_TYPE="None",
                   CMAKE_C_FLAGS="-O0")
    made.make(*targets_of(made, "python/.*"))
    return made


class Suite:
    """Each variant returns {test: (outcome, detail)}, having checked what was loaded."""

    def __init__(self, guest, build, pyverbs):
        self.guest, self.build, self.pyverbs = guest, build, pyverbs
        self.stock = stock(build, "rdmacm")
        self.base = install(guest, build, "libibverbs.so.1", "librdmacm.so.1")
        self.events = 0

    def run(self, chosen, *folders):
        results = self.guest.mkdtemp("upstream") / "results"
        self.guest.run(["/usr/bin/python3", "-B", TOP / "tests/safety/upstream_runner.py",
                        self.pyverbs.source, results, *chosen], timeout=HOURS,
                       env={"PYTHONPATH": self.pyverbs.path / "python",
                            "LD_LIBRARY_PATH": ":".join(map(str, folders))})
        self.maps = results.with_suffix(".maps").read_text()
        assert f"{folders[0].resolve()}/libibverbs.so" in self.maps
        return {name: what for name, *what in map(json.loads, results.read_text().splitlines())}

    def unpatched(self, chosen):
        return self.run(chosen, self.stock.lib)

    def without_subpackage(self, chosen):
        results = self.run(chosen, self.base, self.build.lib)
        assert LIBRARY not in self.maps
        return results

    def recording(self, chosen):
        with Daemon(self.guest) as daemon, daemon.record() as session:
            results = self.run(chosen, self.build.lib)
        counted = run("babeltrace2", session.path, "-c", "sink.utils.counter", "-p", "step=+0")
        self.events += int(re.search(r"(\d+) Event message", counted.stdout)[1])
        assert "liblttng-ust" in self.maps
        return results


def test_same_result_per_test(guest, build, pyverbs, capsys):
    suite = Suite(guest, build, pyverbs)
    variants = [suite.recording, suite.unpatched, suite.without_subpackage]
    results = {variant.__name__: {} for variant in variants}
    differing = []
    for _ in range(1 + RETRIES):
        for variant in variants:
            results[variant.__name__].update(variant(differing))
        differing = {name: {variant: found[name] for variant, found in results.items()}
                     for name in results["unpatched"]
                     if len({found[name][0] for found in results.values()}) > 1}
        with capsys.disabled():
            for variant, found in results.items():
                print(f"\n{variant}: {dict(Counter(what[0] for what in found.values()))}", end="")
            print(f"\n{suite.events} events; differing: {differing}")
        if not differing:
            break
    assert not differing
    assert sum(what[0] == "pass" for what in results["unpatched"].values()) > 50
    assert suite.events > 5000
