# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A short run under ASan and UBSan. `long` adds TSan, LTTng and more hosts."""
import tarfile

import pytest

from lib.dump import Dump, started
from lib.fake import REM_ACCESS_ERR
from lib.record import Record, failed_send, fake_line, sends
from lib.top import sample
from lib.util import TOP, shell_line
from safety.sanitized import no_reports, with_asan


@pytest.fixture
def asan(host, build):
    host.env["PATH"] = f"{with_asan(build).bin}:{host.env['PATH']}"
    return with_asan(build)


def test_unit_tests(host, asan):
    with no_reports(host, leaks=True):
        for program in asan.unit_tests:
            host.run([asan.path / program], timeout=1800)


def test_attaching(host, asan):
    with no_reports(host):
        puppet = started(host, before=asan.prefix)
        for _ in range(2):
            record = Record(host, None, "--pid", puppet.pid)
            record.job.wait_for("recording")
            puppet.do(*sends(2))
            record.job.signal()
            record.job.wait(check=False)
            assert record.posted == [1, 2]
        puppet.do("poll_cq")
        assert sample(host, puppet.pid)["qps"] and Dump(host, puppet.pid).one("live_qp")


def test_recording_and_reading(host, asan):
    kept = host.mkdtemp()
    for path in (TOP / "tests/released").glob("*.tar.xz"):
        with tarfile.open(path) as archive:
            archive.extractall(kept / path.name)
    released = [folder for folder in kept.glob("*/*") if folder.is_dir()]
    assert len(released) > 10
    failing = fake_line(*sends(5), *failed_send(6, REM_ACCESS_ERR))
    with no_reports(host):
        recorded = Record(host, f"{shell_line(asan.prefix)} awkward churn 5; {failing}").wait()
        for folder in recorded.folder, *released:
            for command in ["report"], ["report", "--json"], ["explain"], ["export"]:
                result = host.run(["rdma-trace", *command, folder], check=False)
                assert result.returncode in (0, 1) and result.stdout, result.stderr
        for command in ["list"], ["list", "--json"], ["doctor"]:
            assert host.run(["rdma-trace", *command], check=False).stdout
