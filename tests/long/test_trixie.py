# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Debian 13: its own packaging of 56.1, built in a trixie root."""
from package.deb_suite import DebSuite


class TestTrixie(DebSuite):
    suite = "trixie"
    starts_from = "56.1-1"
