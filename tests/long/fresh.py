# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A fresh clone in a clean Debian root."""
import os
import tempfile

import pytest

from lib.util import TOP
from package.roots import mmdebstrap

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="making a root folder takes root")
# Not chroot, inside which the kernel refuses to make a user namespace. Making one also
# writes to /proc, which mmdebstrap mounts read-only. It makes no /dev/fuse.
ENTER = """mount --rbind "$1" "$1" && cd "$1" && mount -t proc proc proc &&
    { [ ! -e /dev/fuse ] || cp -a /dev/fuse dev; } &&
    pivot_root . mnt && umount -l /mnt && cd /clone && exec env -i HOME=/root sh -c "$LINE"
"""


def run_in_fresh_clone(suite, line, cached=()):
    """Return what a shell line prints. It finds the files of `cached` in the tests' cache."""
    cache = "/root/.cache/rdma-core-trace"
    with tempfile.NamedTemporaryFile("r") as output:
        # mmdebstrap mounts /proc, /sys and /dev for the hooks, and removes the root itself.
        result = mmdebstrap(
            suite, "/dev/null", "--variant=apt", "--include=mount", "--format=null",
            '--customize-hook=git -c "safe.directory=*" clone "$TOP" "$1/clone"',
            f'--customize-hook=mkdir -p "$1{cache}"',
            *(f'--customize-hook=cp "{path}" "$1{cache}"' for path in cached),
            '--customize-hook=unshare --mount sh -c "$ENTER" - "$1" >"$OUT" 2>&1', check=False,
            env={**os.environ, "TOP": str(TOP), "ENTER": ENTER, "LINE": line, "OUT": output.name})
        printed = output.read()
    assert result.returncode == 0, printed[-8000:] or result.stderr
    return printed
