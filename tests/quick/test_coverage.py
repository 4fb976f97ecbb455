# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The catalogue keeps up with upstream's headers."""
import json
import re
from fnmatch import fnmatchcase

import pytest

from lib.util import TOP, run

FUNCTION = r"^(?:[a-z_][^\n(;{}=]*[ *])?_*(%s)\("
DIRECT = r"\w+dv_(?:create_(?:\w+_)?(?:qp|cq|wq|srq|ah)(?:_ex)?|reg_\w+|open_device)"


@pytest.fixture(scope="module")
def events(build):
    listed = json.loads(run(build.bin / "rdma-trace", "list", "--json").stdout)["events"]
    return {event["name"].removeprefix("rdma_core_"): event for event in listed}


@pytest.fixture(scope="module")
def lines():
    text = (TOP / "trace-subpkg/events/coverage.txt").read_text()
    pairs = [line.split(": ") for line in text.splitlines() if line and line[0] != "#"]
    return [(fate, pattern) for fate, patterns in pairs for pattern in patterns.split()]


def code(path):
    return re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)


@pytest.fixture(scope="module")
def functions(build):
    headers = [("infiniband/verbs.h", r"ibv_\w+"), ("rdma/rdma_cma.h", r"rdma_\w+"),
               ("infiniband/*dv.h", DIRECT)]
    return {name for files, pattern in headers for path in build.include.glob(files)
            for name in re.findall(FUNCTION % pattern, code(path), re.M)}


def test_every_function_is_covered_or_left_out(events, lines, functions):
    assert {"ibv_post_send", "ibv_create_qp_ex", "rdma_connect", "efadv_create_cq"} <= functions
    missing = [name for name in sorted(functions)
               if name.replace("ibv_", "verbs:", 1).replace("rdma_", "cm:", 1) not in events
               and not any(fnmatchcase(name, pattern) for _, pattern in lines)]
    assert not missing, "give each an event, or a line in trace-subpkg/events/coverage.txt"


def test_the_list_names_nothing_that_is_gone(events, lines, functions):
    for fate, pattern in lines:
        assert fate.startswith("- ") or fate in events
        assert any(fnmatchcase(name, pattern) for name in functions), pattern


@pytest.mark.parametrize("header, enumeration, event, field", [
    ("infiniband/verbs.h", "ibv_wr_opcode", "verbs:post_send", "opcode"),
    ("infiniband/verbs.h", "ibv_wc_opcode", "verbs:completion", "opcode"),
    ("infiniband/verbs.h", "ibv_wc_status", "verbs:completion_failed", "status"),
    ("infiniband/verbs.h", "ibv_event_type", "verbs:async_error", "event_type"),
    ("infiniband/verbs.h", "ibv_qp_type", "verbs:create_qp", "qp_type"),
    ("infiniband/verbs.h", "ibv_qp_state", "verbs:modify_qp", "qp_state"),
    ("infiniband/verbs.h", "ibv_mtu", "verbs:modify_qp", "path_mtu"),
    ("infiniband/verbs.h", "ibv_mig_state", "verbs:modify_qp", "path_mig_state"),
    ("infiniband/verbs.h", "ibv_port_state", "verbs:port", "state"),
    ("infiniband/verbs.h", "ibv_gid_type", "verbs:gid", "gid_type"),
    ("infiniband/verbs.h", "ibv_srq_type", "verbs:create_srq", "srq_type"),
    ("infiniband/verbs.h", "ibv_wq_state", "verbs:modify_wq", "wq_state"),
    ("rdma/rdma_cma.h", "rdma_cm_event_type", "cm:get_cm_event", "event"),
    ("rdma/rdma_cma.h", "rdma_port_space", "cm:create_id", "ps"),
])
def test_every_constant_has_its_label(build, events, header, enumeration, event, field):
    body = re.search(rf"^enum {enumeration}\s*{{(.*?)}};", code(build.include / header),
                     re.S | re.M)[1]
    [labels] = [item["labels"] for item in events[event]["fields"] if item["name"] == field]
    assert set(labels) - {"ABSENT"} == set(re.findall(r"^\s*([A-Z]\w+)", body, re.M))


def test_modify_qp_has_every_attribute(build):
    body = re.search(r"^enum ibv_qp_attr_mask\s*{(.*?)};",
                     code(build.include / "infiniband/verbs.h"), re.S | re.M)[1]
    wrapper = "".join(file.read_text() for file in TOP.glob("trace-subpkg/abi/describe.[ch]"))
    assert set(re.findall(r"IBV_QP_\w+", body)) == set(re.findall(r"IBV_QP_\w+", wrapper))
