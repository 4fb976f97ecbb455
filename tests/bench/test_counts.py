# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Instructions while nothing records, beside upstream's builds."""
from bench import counts
from bench.states import ABSENT, IDLE, NO_DAEMON, STOCK, UPSTREAM_IDLE, UPSTREAM_USDT
from bench.stock import stock_build
from lib.fake import DEVICES

STATES = [UPSTREAM_IDLE, UPSTREAM_USDT, ABSENT, NO_DAEMON, IDLE]


def compare(table, machine, build, devices):
    results = counts.count(machine, build, devices, STATES)
    for device in devices:
        table(f"Instructions on {device}", ["", *counts.OPERATIONS],
              [[state.name, *(format(found[device][name], "" if state == STOCK else "+")
                              for name in counts.OPERATIONS)]
               for state, found in results.items()])
    assert not counts.misses(results) and not counts.needless_excuses(results)


def test_memory_backed(table, host, build):
    compare(table, host, build, DEVICES)


def test_soft_roce(table, guest, build):
    for state in (STOCK, UPSTREAM_IDLE, UPSTREAM_USDT):
        stock_build(build, state.upstream)
    guest.refresh()
    compare(table, guest, build, [guest.device])
