# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Attaching again and again."""
import sys

from lib.dump import Dump, attach_under_load, started
from lib.steps import Steps


def test_1000_times_under_load(host):
    print(attach_under_load(host, 1000))


def test_no_word_of_one_process_spoils_the_dump_of_another(host, devices):
    bystander = started(host).pid
    target = Steps(host, "sweep", "hostile", pauses=sys.maxsize, env=devices)
    while "swept" not in target.job.stdout:
        dump = Dump(host, target.job.pid, bystander)
        assert len(dump.trace.named("process")) == 2 and "The dump is in" in dump.text
        assert bystander in [device["pid"] for device in dump.trace.named("live_device")]
        target.resume()
    target.pauses = target.reached
    assert target.reached > 200 and not target.finish()["written"]
