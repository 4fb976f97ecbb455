# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""RDMA_CORE_TRACE=counters, read through `rdma-trace top --json`."""
import os
import random
import signal
from collections import Counter
from pathlib import Path

import pytest

from lib import fake
from lib.dump import started
from lib.record import Puppet, failed_send, sends
from lib.steps import Steps
from lib.top import COUNTERS, sample

RNR_RETRY_EXC_ERR = 13
OPCODES = {fake.WRITE: "IBV_WR_RDMA_WRITE", fake.SEND: "IBV_WR_SEND", fake.READ: "IBV_WR_RDMA_READ"}


@pytest.fixture
def puppet(host):
    puppet = Puppet(host)
    puppet.job = host.start(puppet.command, env=COUNTERS)
    puppet.do()
    yield puppet
    puppet.orders.close()


def only_qp(host, puppet):
    [qp] = sample(host, puppet.pid)["qps"]
    return qp


def segments(pid):
    """The mode and size of each System V segment that a process made."""
    rows = [line.split() for line in Path("/proc/sysvipc/shm").read_text().splitlines()[1:]]
    return [(row[2][-3:], int(row[3])) for row in rows if int(row[4]) == pid]


class Model:
    """Makes random commands for fake-verbs, and knows what they add up to."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.requests, self.bytes, self.totals = Counter(), Counter(), Counter()
        self.queue = []

    def post(self):
        chain = [(self.random.choice(list(OPCODES)), self.random.random() < 0.4,
                  [self.random.randint(1, 900) for _ in range(self.random.randint(1, 2))])
                 for _ in range(self.random.randint(1, 4))]
        how = self.random.choice(["post_send", "wr_complete", "wr_abort"])
        accepted = [] if how == "wr_abort" else list(chain)
        if self.random.random() < 0.2:
            too_many_entries = (fake.SEND, True, [1] * 8)
            place = self.random.randint(0, len(chain))
            accepted = chain[:place] if how == "post_send" else []
            chain.insert(place, too_many_entries)
        for opcode, signalled, lengths in accepted:
            self.requests[OPCODES[opcode]] += 1
            self.bytes[OPCODES[opcode]] += sum(lengths)
            self.queue.append(signalled)
        return [*(fake.request(1, *lengths, opcode=opcode, flags=fake.SIGNALED * signalled)
                  for opcode, signalled, lengths in chain), how]

    def complete(self):
        self.totals["completions"] += sum(self.queue)
        while any(self.queue):
            self.queue.pop(0)
        return ["execute", *[self.random.choice(["poll_cq", "start_poll"])] * 2]

    def receive(self):
        length = self.random.randint(0, 400)
        self.totals.update(completions=1, receives=1, received_bytes=length)
        return ["post_recv sge=400", f"receive length={length}", "poll_cq"]

    def step(self):
        if len(self.queue) > 10 and any(self.queue):
            return self.complete()
        return self.random.choice([self.post, self.post, self.complete, self.receive])()


@pytest.mark.parametrize("seed", range(4))
def test_random_work_adds_up(host, puppet, seed):
    model = Model(seed)
    for _ in range(6):
        puppet.do(*(command for _ in range(40) for command in model.step()))
        counted = sample(host, puppet.pid)
        [qp], [cq] = counted["qps"], counted["cqs"]
        assert qp["operations"] == {name: {"requests": count, "bytes": model.bytes[name]}
                                    for name, count in model.requests.items()}
        assert qp["received"] == {"requests": model.totals["receives"],
                                  "bytes": model.totals["received_bytes"]}
        assert (qp["completions"] == cq["completions"] ==
                {"IBV_WC_SUCCESS": model.totals["completions"]})
        assert (qp["outstanding_sends"], qp["outstanding_sends_exact"]) == (len(model.queue), True)
        assert qp["stalled"] == any(model.queue)


def test_a_new_qp_has_nothing_made_up(host, puppet):
    qp = only_qp(host, puppet)
    assert (qp["process"], qp["dev"], qp["type"], qp["state"]) == (
        "fake-verbs", "mlx5_0", "IBV_QPT_RC", "IBV_QPS_RTS")
    assert qp["peer"]["qp_num"] == qp["qp_num"]
    assert qp["latency"] is None and qp["last_error"] is None and not qp["stalled"]


def test_empty_polls_latency_and_waiting_receives(host, puppet):
    puppet.do("poll_cq", "start_poll", "poll_cq", "post_recv sge=8", "post_recv sge=8", *sends(5))
    counted = sample(host, puppet.pid)
    [qp], [cq] = counted["qps"], counted["cqs"]
    assert cq["empty_polls"] == 3
    assert qp["outstanding_receives"] == 2 and not qp["stalled"]
    assert qp["latency"]["samples"] == 5
    assert sum(bucket["count"] for bucket in qp["latency"]["histogram"]) == 5


def test_the_last_error_is_the_cause_and_a_reset_starts_afresh(host, puppet):
    puppet.do(fake.request(7, 8), *failed_send(8, fake.REM_ACCESS_ERR), "poll_cq")
    qp = only_qp(host, puppet)
    assert qp["completions"] == {"IBV_WC_REM_ACCESS_ERR": 1, "IBV_WC_WR_FLUSH_ERR": 1}
    assert (qp["last_error"]["status"], qp["last_error"]["wr_id"]) == ("IBV_WC_REM_ACCESS_ERR", 7)
    assert qp["outstanding_sends"] is None and qp["stalled"] is None

    puppet.do(*(f"modify_qp state={state}" for state in range(4)), fake.request(9, 8), "post_send")
    assert only_qp(host, puppet)["outstanding_sends"] == 1


def test_on_srd_a_refused_send_does_not_hide_a_later_stall(host):
    puppet = started(host, "efa_0 direct", fake.request(1, 8), "wr_complete",
                     f"execute status={RNR_RETRY_EXC_ERR}", "poll_cq", env=COUNTERS)
    qp = only_qp(host, puppet)
    assert (qp["errors"], qp["outstanding_sends"], qp["stalled"]) == (1, 0, False)
    puppet.do(fake.request(2, 8), "wr_complete")
    qp = only_qp(host, puppet)
    assert (qp["outstanding_sends"], qp["stalled"], qp["latency"]) == (1, True, None)


def test_it_needs_no_lttng_and_no_thread(puppet):
    assert os.listdir(f"/proc/{puppet.pid}/task") == [str(puppet.pid)]
    assert "lttng" not in Path(f"/proc/{puppet.pid}/maps").read_text()


@pytest.mark.skipif(os.geteuid() != 0, reason="needs a second user")
def test_only_the_owner_and_root_can_read(host, puppet):
    assert [mode for mode, _ in segments(puppet.pid)] == ["600"]
    assert sample(host, puppet.pid, user=True)["qps"] == []


def test_a_kill_leaves_nothing(puppet):
    pid = puppet.pid
    assert segments(pid)
    os.kill(pid, signal.SIGKILL)
    puppet.job.wait(check=False)
    assert not segments(pid)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs an IPC namespace")
def test_no_room_means_no_counters(host):
    line = "echo 0 >/proc/sys/kernel/shmall; printf '%s\\n' \"$@\" | fake-verbs mlx5_0"
    result = host.run(["unshare", "--ipc", "sh", "-c", line, "sh", *sends(1)], env=COUNTERS)
    assert result.stdout.splitlines()[-1] == "[[1, 0]]"
    assert result.stderr == ("rdma-core-trace: no counters for some queues: "
                             "no shared memory: No space left on device\n")


def test_ten_thousand_qps_take_2_kib_each(host, devices):
    program = Steps(host, "10000", "many-objects", pauses=1, env={**COUNTERS, **devices})
    counted = sample(host, program.job.pid)
    assert len({qp["id"] for qp in counted["qps"]}) == 10000
    maps = Path(f"/proc/{program.job.pid}/smaps").read_text().split("/SYSV")[1:]
    resident_kib = sum(int(text.split("Rss:")[1].split()[0]) for text in maps)
    assert resident_kib <= 2 * (len(counted["qps"]) + len(counted["cqs"])) + 4 * len(maps)
