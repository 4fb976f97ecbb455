# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Our code under ASan with UBSan, and under TSan. build/test_sanitizers.py has a short run."""
import contextlib
import re

import pytest

from lib.fake import DEVICES, request
from lib.lttng import Daemon
from lib.record import Record
from lib.util import run, shell_line
from safety.modes import marks
from safety.sanitized import TSAN_OPTIONS, Sanitized, no_reports, with_asan

BOTH = {"RDMA_CORE_TRACE": "lttng,counters"}
RESTARTS = "for _ in $(seq 20); do lttng stop --no-wait && lttng start; done"


@pytest.fixture(scope="module")
def asan(build):
    with_asan(build).make("rdma-core-trace-lttng")
    return with_asan(build)


@pytest.fixture(scope="module")
def tsan(build):
    return Sanitized(build, "tsan", "thread", ".*/unit-(map|ring)", "rdma-core-trace-lttng")


@pytest.fixture
def tool(request):
    return request.getfixturevalue(request.param)


@contextlib.contextmanager
def recording(host):
    with no_reports(host), Daemon(host) as daemon, daemon.record() as session:
        yield session


@pytest.mark.parametrize("tool", ["asan", "tsan"], indirect=True)
def test_the_instrumented_library_is_the_one_in_use(host, tool):
    with no_reports(host):
        result = host.run([*tool.prefix, "LD_DEBUG=files", "awkward", "plain"], env=BOTH)
    for name in "libibverbs.so.1", "librdma-core-trace.so.1":
        assert f"calling init: {tool.lib}/{name}" in result.stderr
        assert "san_" in run("nm", "-D", tool.lib / name).stdout


@pytest.mark.parametrize("mode", ["lttng", "usdt,counters", "lttng,counters"])
@pytest.mark.parametrize("tool", ["asan", "tsan"], indirect=True)
def test_threads_make_objects_and_post(host, tool, mode):
    with recording(host) as session:
        host.run([*tool.prefix, "awkward", "churn", 100],
                 env={"RDMA_CORE_TRACE": mode, "MEANWHILE": RESTARTS})
    assert len(marks(session.path)) == ("lttng" in mode)


@pytest.mark.parametrize("tool", ["asan", "tsan"], indirect=True)
def test_the_ring(host, tool, asan):
    """The recorder is under ASan too, and small enough to drop files and lose events."""
    host.env["PATH"] = f"{asan.bin}:{host.env['PATH']}"
    with no_reports(host):
        for scenario in ["churn", 100], ["open-together"], ["exit-while-posting"]:
            record = Record(host, [*tool.prefix, "awkward", *scenario], "--max-size", "1M").wait()
            assert record.notes["counts"]["rdma_core_verbs:post_send"]
        flight = Record(host, f"{shell_line(tool.prefix)} awkward flood; exit 1", "-b", "64k",
                        "--flight-idle", "1").wait(1)
    assert flight.summary[0] > 1000


def test_threads_open_their_first_devices_together(host, tsan):
    with recording(host) as session:
        for _ in range(5):
            host.run([*tsan.prefix, "awkward", "open-together"], env=BOTH)
    assert len(marks(session.path)) == 5


def test_tsan_does_see_races(host, tsan):
    """Without its suppressions it finds upstream's."""
    result = host.run([*tsan.prefix, "awkward", "churn", 100], check=False,
                      env={**BOTH, "TSAN_OPTIONS": TSAN_OPTIONS})
    assert re.search(r"SUMMARY: ThreadSanitizer: data race .* in ibv_do(nt)?fork", result.stderr)


def test_awkward_hosts(host, asan):
    scenarios = ["fork-storm", "closefrom", "daemon-after", "exit-while-posting"]
    with recording(host) as session:
        for scenario in scenarios:
            host.run([*asan.prefix, "awkward", scenario, 3], env=BOTH)
            ring = Record(host, [*asan.prefix, "awkward", scenario, 3]).wait()
            assert len(marks(ring.folder)) == 1
    assert len(marks(session.path)) == len(scenarios)


@pytest.mark.parametrize("scenario", ["allocate", "plain"], ids=["closed", "left-open"])
def test_library_leaks_nothing(host, asan, scenario):
    with no_reports(host, leaks=True):
        host.run([*asan.prefix, "awkward", scenario], env=BOTH)


def test_long_chains_on_each_device(host, asan):
    chain = [request(wr_id, 8, 8) for wr_id in range(1, 20)]
    script = shell_line(["printf", r"%s\n", *chain, "post_send", "execute", "poll_cq"])
    with recording(host) as session:
        for device in DEVICES:
            host.run(f"{script} | {shell_line(asan.prefix)} fake-verbs {device} direct", env=BOTH)
    assert len(session.trace.named("rdma_core_verbs:post_send")) == len(chain) * len(DEVICES)


def test_unit_tests(host, tsan):
    with no_reports(host, leaks=True):
        for program in tsan.unit_tests:
            host.run([tsan.path / program], timeout=1800)
