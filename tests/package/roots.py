# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Throwaway Debian roots. Their mounts and processes last only as long as one command."""
import os
import tempfile
from pathlib import Path

import pytest

from lib.util import SYSTEM_PATH, TOP, debian_mirror, run, shell_line
from package.sets import built_once, scratch

# Where docs/installing.md puts the set.
OUTDIR = "srv/rdma-core-trace"


def documented(words):
    """The one command in docs/installing.md that has these words."""
    lines = (TOP / "docs/installing.md").read_text().splitlines()
    [command] = [line for line in lines if line.startswith(("sudo ", "echo ")) and words in line]
    return command.replace("sudo ", "")


class Root:
    """Leaving a `with` deletes it."""

    def __init__(self, path):
        self.path = path

    def run(self, command, check=True):
        """Run a shell line, or a list of words."""
        return run("unshare", "--pid", "--kill-child", f"--root={self.path}", "--mount-proc",
                   "sh", "-ec", shell_line(command), check=check,
                   env={"PATH": SYSTEM_PATH, "HOME": "/root", "DEBIAN_FRONTEND": "noninteractive"})

    def copy(self, path=None):
        other = Root(path or Path(tempfile.mkdtemp(prefix="root-", dir=scratch())))
        run("cp", "-a", f"{self.path}/.", other.path)
        return other

    def __enter__(self):
        return self

    def __exit__(self, *_):
        run("rm", "-rf", "--one-file-system", self.path)

    def add(self, folder, where=OUTDIR):
        run("cp", "-rLT", folder, self.path / where)

    def install(self, *packages):
        self.run(["apt-get", "install", "--no-install-recommends", *packages])

    def debs(self):
        """The version of each installed package."""
        lines = self.run("dpkg-query -W -f '${db:Status-Status} ${Package} ${Version}\\n'").stdout
        return dict(line.split()[1:] for line in lines.splitlines()
                    if line.startswith("installed "))

    def files(self):
        """Every path but the package managers' own records."""
        found = run("find", self.path, "-printf", "/%P\\n").stdout.splitlines()
        return {path for path in found if not path.startswith(
            ("/var/cache/", "/var/log/", "/var/lib/apt/", "/var/lib/dnf/", "/root/.rpmdb/"))}


def mmdebstrap(suite, target, *options, **how):
    """The root's apt gets this machine's mirror, and its settings for reaching that."""
    run(TOP / "tools/install-deps", "roots")
    settings = run("apt-config", "--no-empty", "dump", "Acquire").stdout
    return run("unshare", "--mount", "mmdebstrap", f"--aptopt={settings}", *options, suite, target,
               f"deb {debian_mirror()} {suite} main", **how)


@built_once
def bootstrapped(folder, suite):
    mmdebstrap(suite, folder, "--variant=apt", "--include=iproute2", "--skip=cleanup/apt/lists",
               "--dpkgopt=force-unsafe-io")
    (folder / "etc/apt/apt.conf.d/tests").write_text(
        'APT::Get::Assume-Yes "true";\nAcquire::Languages "none";\n')
    (folder / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
    (folder / "usr/sbin/policy-rc.d").chmod(0o755)


def base_root(suite):
    """To be copied, never changed. It can boot as the guest, and apt asks no questions."""
    if os.geteuid():
        pytest.skip("throwaway roots need root")
    return Root(bootstrapped(suite))
