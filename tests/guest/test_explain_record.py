# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What `explain` can tell only with the notes of `rdma-trace record`: no-device, and advice."""
import re

import pytest

from lib.readers import explain, rdma_trace
from lib.util import TOP

HIDE = "mount -t tmpfs none"


def explained(guest, command, before=""):
    """`before` changes only this run's view of the machine."""
    folder = guest.mkdtemp("explain") / "trace"
    guest.run(["unshare", "--mount", "sh", "-c",
               f"{before} rdma-trace record -o {folder} -- {command}"], check=False)
    return folder, explain(folder)


@pytest.mark.parametrize("before, command, pattern", [
    (f"{HIDE} /sys/class/infiniband_verbs; {HIDE} /sys/class/infiniband; {HIDE} /dev/infiniband;",
     "ibv_devinfo", "the kernel has no RDMA device"),
    (f"{HIDE} /sys/class/infiniband_verbs; {HIDE} /dev/infiniband;", "ibv_devinfo",
     "has rxe0, but the module ib_uverbs"),
    (f"{HIDE} /dev/infiniband;", "ibv_devices", "node /dev/infiniband/uverbs0 is missing"),
    (f"{HIDE} /dev/infiniband;", "cm_misuse no_listener 192.0.2.1", "uverbs0 is missing"),
    ("mount -o bind,nodev /dev/infiniband /dev/infiniband;", "ibv_devinfo",
     "may not open /dev/infiniband/uverbs0"),
    (f"{HIDE} $(find $LD_LIBRARY_PATH/.. -name libibverbs.d);", "ibv_devinfo",
     "no provider library for rxe0"),
], ids=["driver", "module", "node", "node for librdmacm", "permission", "provider"])
def test_the_missing_link_is_named(guest, before, command, pattern):
    [finding] = explained(guest, command, before)[1]["findings"]
    assert finding["cause"] == "no-device" and re.search(pattern, finding["summary"]), finding


def test_root_in_a_rootless_container_is_not_exempt_from_memlock(guest):
    line = "unshare --map-root-user prlimit --memlock=65536 ibv_rc_pingpong -g 1 -s 1000000"
    assert [finding["cause"] for finding in explained(guest, line)[1]["findings"]] == [
        "memlock-limit"]


@pytest.mark.parametrize("case, function, call", [
    ("region_per_message", "register_and_write", "reg_mr"),
    ("channel_per_message", "use_up_files", "create_comp_channel")])
def test_a_leak_names_the_line_that_leaks(guest, case, function, call):
    folder, found = explained(guest, f"overreach {case}")
    [finding] = found["findings"]
    [frame] = [frame for frame in finding["stack"] if frame["function"] == function]
    line = (TOP / "tests/programs/overreach.c").read_text().splitlines()[frame["line"] - 1]
    assert finding["cause"] == "resource-leak" and call in line
    made_at = rdma_trace("explain", folder).stdout.partition("Made at: ")[2].splitlines()[0]
    assert f"{function} (overreach.c:{frame['line']})" in made_at


@pytest.mark.parametrize("case, cause, pattern", [
    ("churn", "registration-churn", r"149 registrations between its sends, .* \d+% of the"),
    ("late_receives", "retries", r"again \d times because the peer had no receive.* 164 ms each"),
    ("late_peer", "retries", r"again 1 time because no answer came in time. At 4.3 s each"),
])
def test_advice_is_no_finding(guest, case, cause, pattern):
    folder, found = explained(guest, f"overreach {case}")
    [advice] = found["advice"]
    assert found["findings"] == [] and advice["evidence"] and advice["fix"]
    assert advice["cause"] == cause and re.search(pattern, advice["summary"]), advice["summary"]
    text = rdma_trace("explain", folder)
    assert text.returncode == 0 and f"Advice: {cause}: " in text.stdout
