# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""`explain` is silent on a healthy run of one program of each family."""
import pytest

from guest.healthy import RUNS, SHORT, assert_silent, recorded


@pytest.mark.parametrize("name", SHORT)
def test_a_client_and_its_server(guest, name):
    assert_silent(recorded(guest, RUNS[name]))
