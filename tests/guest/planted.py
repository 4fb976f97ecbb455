# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The planted faults of test_explain.py, each under an `rdma-trace record` of its own."""
from guest.test_explain import FAULTS
from lib.readers import findings

ALL = {line: cause for cause, forms in FAULTS.items() for line in forms}
ONE_OF_EACH = {next(iter(forms)): cause for cause, forms in FAULTS.items()}


def wrong_causes(guest, lines, prefix="", **how):
    """The findings of each line that gets other than its one cause."""
    folder = guest.mkdtemp("planted")
    guest.run("\n".join(f"rdma-trace record -o {number} -- {prefix} {line}"
                        for number, line in enumerate(lines)), cwd=folder, check=False,
              timeout=3600, **how)
    found = {line: findings(folder / str(number)) for number, line in enumerate(lines)}
    return {line: texts for line, texts in found.items()
            if [text.partition(":")[0] for text in texts] != [lines[line]]}
