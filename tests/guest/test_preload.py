# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The distribution's own rdma-core, which has no shim, on Soft-RoCE."""
from guest.planted import ONE_OF_EACH, wrong_causes
from lib.record import Record
from safety.builds import stock_env


def test_each_cause_is_found(guest, build):
    assert wrong_causes(guest, ONE_OF_EACH, env=stock_env(build, "debian")) == {}


def test_connection_management_gives_the_same_events(guest, build):
    ours, stock = (Record(guest, ["cm-calls"], env=env).wait().trace
                   for env in ({}, stock_env(build)))
    assert ours.named("rdma_core_cm:connect") and not stock.named("rdma_core_rxe:post_send")
    assert {name: count for name, count in ours.counts().items() if "_rxe:" not in name} == \
        stock.counts()
