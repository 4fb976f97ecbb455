# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
from safety.faults import start_and_stop


def test_started_and_stopped_a_thousand_times_under_load(host, host_lttng):
    start_and_stop(host, host_lttng, 1000)
