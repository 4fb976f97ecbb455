# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""rdma-trace list, held against real traces and probes."""
import json
import re

import pytest

from lib.record import Record, failed_send, fake_line, sends
from lib.util import TOP, run


@pytest.fixture(scope="module")
def listed(build):
    return lambda *words, **how: run(build.bin / "rdma-trace", "list", *words, **how)


@pytest.fixture(scope="module")
def events(listed):
    return {event["name"]: event for event in json.loads(listed("--json").stdout)["events"]}


def test_the_reference_page_is_current(listed):
    if json.loads(listed("--json").stdout)["rdma_core_version"] != "65.0":
        pytest.skip("the page describes the default release of rdma-core")
    assert (TOP / "docs/events.md").read_text() == listed("--markdown").stdout, \
        "run `rdma-trace list --markdown >docs/events.md`"


def test_it_describes_what_a_trace_holds(host, events):
    line = fake_line(*sends(1), *failed_send(2, 12), "refuse_qp error=12")
    trace = Record(host, line).wait().trace
    assert len(trace.counts()) > 12
    for event in trace:
        described = events[event.name]
        assert described["level"] == event.level
        assert [field["name"] for field in described["fields"]] == \
            [name for name in event if not name.startswith("_")]
        for field in described["fields"]:
            value = event[field["name"]]
            assert isinstance(value, str) == (field["type"] == "string")
            assert isinstance(value, list) == field["type"].endswith("[]")
            for label in getattr(value, "labels", []):
                assert field["labels"][label] == value


def test_it_describes_the_probes_arguments(build, events):
    # Older releases of readelf fail on the dlopen note.
    notes = run("readelf", "--notes", build.lib / "librdma-core-trace.so.1",
                build.lib / "libmlx5.so.1", build.lib / "librdmacm.so.1", check=False).stdout
    probes = re.findall(r"Provider: (\S+)\s+Name: (\S+)\n.*\n\s+Arguments: (.*)", notes)
    assert len(probes) > 100
    for provider, name, arguments in probes:
        event = events[f"{provider}:{name}"]
        sizes = [int(size) for size in re.findall(r"(-?\d)@", arguments)]
        assert len(sizes) == event["usdt_record_argument"] + 1
        for field in event["fields"][:event["usdt_record_argument"]]:
            if number := re.fullmatch(r"(u?)int(\d+)", field["type"]):
                assert sizes[field["usdt_argument"]] == \
                    int(number[2]) // (8 if number[1] else -8), (name, field)


def test_the_short_and_the_full_form(listed, events):
    assert [line.split()[0] for line in listed().stdout.splitlines()] == list(events)
    full = listed("Verbs:modify_qp").stdout
    assert full.startswith("rdma_core_verbs:modify_qp  INFO\n") and "IBV_QPS_RTR=2" in full
    assert re.search(r"\n +qp_num +uint32 +arg2 +its number\n", full)
    assert re.search(r"\n +cur_qp_state +enum qp_state +arg11\+88 ", full)
    assert full in listed("--fields").stdout


def test_an_unknown_event(listed):
    result = listed("post_send", "\x1b]nothing", check=False)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith('rdma-trace: no event matches "\\x1b]nothing"')
