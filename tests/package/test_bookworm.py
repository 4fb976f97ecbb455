# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Debian 12: from its 44.0 to our 65.0 and back."""
from package.deb_suite import DebSuite


class TestBookworm(DebSuite):
    suite = "bookworm"
    starts_from = "65.0-1"
    dropped = {"libhns-rdmav.a", "enums", "cm_enums"}
