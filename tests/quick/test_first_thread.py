# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A process whose first thread has ended is recorded as any other."""
import signal

import pytest

from lib.readers import explain
from lib.record import Record
from lib.stacks import functions

LATE_MAIN = 'LD_PRELOAD="$LD_PRELOAD liblate-main.so" exec'


def test_a_failed_registration_is_described(host):
    record = Record(host, f"{LATE_MAIN} confined none listed")
    record.job.wait_for("working")
    record.job.signal(signal.SIGTERM)
    record.job.wait(check=False)
    assert record.trace.named("reg_mr_failed")[0]["mapping"] == "MAPPING_ANONYMOUS"
    assert "post" in functions(explain(record.folder)["findings"][0]["stack"])


def test_an_error_in_a_direct_queue_is_found(host):
    record = Record(host, f"{LATE_MAIN} fake-efa-direct 40 1 </dev/null").wait()
    if "nothing" in record.job.stdout:
        pytest.skip("this rdma-core has no direct path")
    assert record.trace.one("direct_error", status="IBV_WC_LOC_LEN_ERR")
