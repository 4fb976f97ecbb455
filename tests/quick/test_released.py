# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What was released keeps working. CONTRIBUTING.md says how to add to tests/released/."""
import json
import os

from lib.record import Puppet, Record, failed_send, fake_line, sends
from lib.top import COUNTERS, sample
from lib.util import TOP, run
from quick.test_released_json import check_keys

RELEASED = TOP / "tests/released"


def facts(build):
    """A line for each thing that a script may rely on. A field's place is a probe's argument."""
    lines = []
    for event in json.loads(run(build.bin / "rdma-trace", "list", "--json").stdout)["events"]:
        fields = " ".join(f"{field['name']}:{field['type']}" for field in event["fields"])
        lines.append(f"{event['name']} {event['level']} {fields}")
        # errno's numbers differ from one architecture to the next.
        lines += [f"{field['name']} {label}={value}" for field in event["fields"]
                  if field["name"] != "errno" for label, value in (field["labels"] or {}).items()]
    return sorted(set(lines))


def test_events_only_grow(build):
    current = facts(build)
    file = RELEASED / "events.txt"
    released = file.read_text().splitlines()
    broken = [old for old in released
              if not any(f"{new} ".startswith(f"{old} ") for new in current)]
    assert not broken, "an event may only gain fields at its end, and a field only labels"
    if os.environ.get("TRACE_TEST_RELEASE"):
        file.write_text("".join(f"{line}\n" for line in current))
    assert file.read_text().splitlines() == current, "run this test with TRACE_TEST_RELEASE=1"


def test_the_keys_of_top(host):
    puppet = Puppet(host)
    host.start(puppet.command, env=COUNTERS)
    puppet.do(*sends(1), *failed_send(2, 10))
    check_keys("top", sample(host, puppet.pid))
    puppet.close()


def test_the_keys_of_list_doctor_and_record(host):
    listed = json.loads(host.run("rdma-trace list --json").stdout)
    field = {**listed["events"][0]["fields"][0], "labels": None}
    check_keys("list", {**listed, "field": field})
    check_keys("doctor", json.loads(host.run("rdma-trace doctor --json", check=False).stdout))
    # Whether there are ports depends on the machine.
    check_keys("record", {**Record(host, fake_line()).wait().notes, "ports": []})
