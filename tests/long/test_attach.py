# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Attaching again and again."""
from lib.dump import attach_under_load


def test_1000_times_under_load(host):
    print(attach_under_load(host, 1000))
