# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
import pytest

pytest.register_assert_rewrite("package.deb_suite", "package.in_guest")
