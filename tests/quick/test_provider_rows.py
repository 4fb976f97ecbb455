# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Only the rows in rdma-trace/providers/ know a provider by its name."""
import re

from lib.util import TOP

SOURCE = TOP / "trace-subpkg/rdma-trace"
ROWS = SOURCE / "providers"


def test_no_other_file_has_the_name_of_a_provider_or_a_device():
    rows = "".join(file.read_text() for file in ROWS.glob("*.c"))
    names = re.findall(r'(?:\.name =|struct provider\){) "(\w+)"', rows)
    assert {"efa", "mlx5", "rxe", "siw"} <= set(names)
    # A string such as "mlx5", "mlx5_0" or "rxe0"; or a row by its variable.
    any_name = "|".join(names)
    named = re.compile(rf'"(?:{any_name})_?\d*"|\b(?:{any_name})_(?:provider|queues)\b')
    assert [(file.name, name) for file in SOURCE.rglob("*.[ch]") if file.parent != ROWS
            for name in named.findall(file.read_text())] == []


def test_target_does_not_include_providers():
    assert [file.name for file in (SOURCE / "target").glob("*.[ch]")
            if re.search(r'^#include "(\.\./)?providers/', file.read_text(), re.M)] == []
