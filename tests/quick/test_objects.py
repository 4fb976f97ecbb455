# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What the trace library keeps about live objects."""
from lib.steps import Steps

KINDS = ["pd", "mr", "ah", "cq", "qp"]
EACH = 20_000


def test_100000_objects_take_at_most_640_bytes_each(host, devices):
    off, on = (Steps(host, str(EACH), "many-objects", pauses=1,
                     env={**devices, "RDMA_CORE_TRACE": mode}).finish() for mode in ("off", "usdt"))
    extra = {kind: (on[kind] - off[kind]) / EACH for kind in KINDS}
    assert all(0 < size <= 640 for size in extra.values()), extra


def test_identities_are_never_shared(host, host_lttng, devices):
    """The device gives each new object the number, and malloc the address, of the last."""
    with host_lttng.record() as session:
        for _ in range(2):
            Steps(host, "open pd=20 open pd=20", env=devices).finish()
    made = session.trace.named("alloc_pd").column("pd")
    assert len(set(made)) == 80
    assert session.trace.named("dealloc_pd").column("pd") == made


def test_an_address_handle_costs_no_system_call_while_nothing_records(host, host_lttng):
    """UD programs make one for each message."""
    command = ["awkward", "address-handles"]
    for mode in "off", "lttng", "counters":
        assert host.run(command, env={"RDMA_CORE_TRACE": mode}).stdout == "1000\n", mode
    with host_lttng.record():
        assert host.run(command, check=False).stdout != "1000\n"
