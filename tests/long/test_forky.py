# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Debian 14: upstream's packaging of 65.0, under Debian's names, built in a forky root."""
from package.deb_suite import DebSuite


class TestForky(DebSuite):
    suite = "forky"
    starts_from = "65.0-1"
    # Upstream's rdma.conf makes the same group, and the document moves to librdmacm1t64's folder.
    dropped = {"libibverbs1.conf", "librdmacm1", "librdmacm.md"}
