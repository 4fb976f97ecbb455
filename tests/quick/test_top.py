# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The forms of `rdma-trace top`."""
import ctypes
import json
import os
import random
import re
import shutil

import pytest

from lib import fake
from lib.record import Puppet, sends
from lib.steps import Steps
from lib.top import COUNTERS, Screen, sample, top

ODD_NAME = 'a"b\\c\x1b[2J\n'


@pytest.fixture
def stalled(host, build):
    """The pid of a process with an odd name, three sends done and one waiting."""
    puppet = Puppet(host)
    program = host.mkdtemp() / ODD_NAME
    shutil.copy(build.bin / "fake-verbs", program)
    host.start([*(word.replace("fake-verbs", '"$0"') for word in puppet.command), program],
               env=COUNTERS)
    puppet.do(*sends(3), fake.request(4, 1000), "post_send")
    yield puppet.pid
    puppet.close()


def test_once(host, stalled):
    summary, heading, line = top(host, stalled, "--once", "--sort", " Bytes").splitlines()
    assert summary == "Processes: 1   QPs: 1   stalled: 1   with errors: 0"
    assert "\x1b" not in line and line.index("STALLED") == heading.index("STATUS")
    row = dict(zip(heading.split()[-13:], line.split()[-13:]))
    assert (row["SQ"], row["TX"], row["TXB"], row["TYPE"]) == ("1", "4", "1.2k", "RC")
    assert top(host, stalled, "--view=CQS").splitlines()[2].split()[-4:] == ["3", "0", "0", "-"]
    assert "STALLED" in top(host, stalled, "--view=processes")


def test_a_name_stays_text_in_json(host, stalled):
    assert sample(host, stalled)["qps"][0]["process"] == ODD_NAME


def test_prometheus(host, stalled):
    label = r'\w+="(?:[^"\\\n]|\\[\\"n])*"'
    values = {}
    for line in top(host, stalled, "--prometheus").splitlines():
        if not line.startswith("#"):
            name, labels, value = re.fullmatch(
                rf"rdma_trace_(\w+){{({label}(?:,{label})*)}} ([\d.]+)", line).groups()
            values[name, *re.findall(r'(?:opcode|status|le)="([^"]*)"$', labels)] = float(value)
    assert values["qp_sends_total", "IBV_WR_SEND"] == 4
    assert values["qp_sent_bytes_total", "IBV_WR_SEND"] == 3 * 64 + 1000
    assert values["cq_completions_total", "IBV_WC_SUCCESS"] == 3
    assert values["qp_stalled",] == values["qp_outstanding_sends",] == 1
    assert values["qp_latency_seconds_bucket", "+Inf"] == values["qp_latency_seconds_count",] == 3


def test_the_live_view_with_ten_thousand_qps(host, devices):
    program = Steps(host, "10000", "many-objects", pauses=1, env={**COUNTERS, **devices})
    screen = Screen(host, "--pid", program.job.pid)
    first = screen.wait_for("1-21 of 10000")[3]
    screen.press("End")
    last = screen.wait_for("9980-10000 of 10000")[-1]
    assert int(last.split()[3]) > int(first.split()[3])
    screen.press("r", "Home", "s")
    assert screen.wait_for("sort (bytes)")[3].split()[3] == last.split()[3]
    screen.press("v")
    screen.wait_for("EMPTY POLLS")
    screen.press("v")
    assert screen.wait_for("1-1 of 1)")[3].split()[2] == "10000"
    screen.quit()


def test_nonsense_in_the_memory_does_no_harm(host):
    libc = ctypes.CDLL(None)
    libc.shmat.restype = ctypes.c_void_p
    slots, noise = 64, random.Random(1)
    content = b"rdma-counters-1\0\xff\xff\xff\xff".ljust(2048, b"\0") + b"".join(
        (1 + slot % 2).to_bytes(4, "little") + noise.randbytes(2044) for slot in range(1, slots))
    segment = libc.shmget(0, len(content), 0o1600)
    memory = libc.shmat(segment, None, 0)
    libc.shmctl(segment, 0, None)
    ctypes.memmove(memory, content, len(content))
    try:
        counted = json.loads(top(host, os.getpid(), "--json"))
        assert len(counted["qps"]) + len(counted["cqs"]) == slots - 1
        for form in "--view=qps", "--view=cqs", "--view=processes", "--prometheus":
            assert not re.search(r"[\0-\t\v-\x1f\x7f-\x9f\ufffd]", top(host, os.getpid(), form))
    finally:
        libc.shmdt(ctypes.c_void_p(memory))


def test_no_counters_says_how_to_get_them(host):
    assert "RDMA_CORE_TRACE=counters" in top(host, os.getpid(), "--once")


@pytest.mark.parametrize("options, cause", [
    ("--sort speed", "stall, bytes, ops"), ("--interval 0", "from 0.05"),
    ("--json --prometheus", "choose one"), ("--pid 99999999", "no process 99999999"),
])
def test_bad_options(host, options, cause):
    result = host.run(f"rdma-trace top {options}", check=False)
    assert result.returncode == 2 and cause in result.stderr and not result.stdout
