# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Programs and libraries that only conda-forge has."""
from pathlib import Path

from .util import cached, run


def conda_prefix(package: str, *more: str) -> Path:
    """A folder with NAME=VERSION and those other packages, but none that they depend on."""
    with cached(package.replace("=", "-")) as prefix:
        if not any(prefix.glob(f"conda-meta/{package.partition('=')[0]}*")):
            run("micromamba", "create", "-y", "-p", prefix, "--override-channels", "-c",
                "conda-forge", "--no-deps", package, *more)
    return prefix
