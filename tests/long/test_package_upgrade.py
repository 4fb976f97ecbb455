# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""From the last release's packages to today's, and away again, while programs run."""
import contextlib
import json
import shutil

import pytest

from lib import ctf
from lib.guest import boot
from lib.lttng import Daemon
from lib.steps import Steps
from package import in_guest
from package.in_guest import PINGPONG, PORT
from package.roots import OUTDIR, base_root, documented
from package.rpm_distribution import make_root
from package.sets import RELEASED_SUFFIX, SUFFIX, debs, released, rpms

PACKAGES = "rdma-core-trace rdma-core-trace-tools"
# Seconds for a package manager under emulation.
PATIENCE = 1800


def replace_set(root, folder):
    shutil.rmtree(root.path / OUTDIR)
    root.add(folder)


@contextlib.contextmanager
def deb_machine():
    """Yields the root, and the commands that upgrade, list versions, and remove."""
    with base_root("bookworm").copy() as root:
        root.add(released("deb"))
        root.run(f"{documented('sources.list.d')}; apt update")
        root.install("ibverbs-providers", "ibverbs-utils", "rdma-core-trace-tools", "lttng-tools")
        replace_set(root, debs("bookworm"))
        # apt ignores an index that is older than its copy, and either set may be built first.
        root.run("rm /var/lib/apt/lists/_srv_*")
        # The guest has no network.
        root.run(f"apt update; {documented('--only-upgrade')} --download-only")
        yield (root, documented("--only-upgrade"), f"dpkg-query -W {PACKAGES} libibverbs1",
               documented("apt purge"))


@contextlib.contextmanager
def rpm_machine():
    with make_root() as root:
        root.add(released("rpm"))
        root.run(f"cd /{OUTDIR}; dnf install rdma-core-[0-9]*64.rpm libibverbs-* rdma-core-trace-*")
        replace_set(root, rpms())
        yield (root, f"HOME=/root {documented('dnf upgrade')}",
               f"HOME=/root rpm -q {PACKAGES} libibverbs", f"HOME=/root {documented('dnf remove')}")


def start_server(guest, port, *prefix):
    return in_guest.start_server(guest, [*prefix, *PINGPONG, "-p", port], port)


def finish(guest, server, port):
    guest.run([*PINGPONG, "-p", port, guest.address])
    assert "10 iters" in server.wait().stdout


@pytest.mark.parametrize("machine", [deb_machine, rpm_machine], ids=["deb", "rpm"])
def test_programs_outlive_upgrade_and_removal(build, machine):
    with machine() as (root, upgrade, versions, remove), boot(root=root.path) as guest:
        old, new = guest.mkdtemp() / "old", guest.mkdtemp() / "new"
        assert guest.run(versions).stdout.count(RELEASED_SUFFIX) == 3
        plain = start_server(guest, PORT + 1)
        # It has the old library now, and will load the new LTTng module.
        late = Steps(guest, "open pause open pd", shutil.copy(build.bin / "steps", guest.mkdtemp()))
        recorded = start_server(guest, PORT + 2, "rdma-trace", "record", "-o", old, "--")

        guest.run(upgrade, timeout=PATIENCE)
        assert guest.run(versions).stdout.count(SUFFIX) == 3
        libraries = in_guest.mapped(guest, late.job)
        assert "librdma-core-trace.so" in libraries and "lttng" not in libraries
        assert "(deleted)" in libraries
        finish(guest, plain, PORT + 1)
        finish(guest, recorded, PORT + 2)
        report = json.loads(guest.run(["rdma-trace", "report", "--json", old]).stdout)
        assert [qp["send"]["posted"] for qp in report["queue_pairs"]] == [10]
        with Daemon(guest) as daemon, daemon.record() as session:
            assert late.finish()["stderr"] == []
        assert len(session.trace.named("alloc_pd")) == 1

        recorded = start_server(guest, PORT + 3, "rdma-trace", "record", "-o", new, "--")
        guest.run(remove, timeout=PATIENCE)
        finish(guest, recorded, PORT + 3)
        assert len(ctf.read(new).named("rdma_core_verbs:post_send")) == 10
        assert guest.run("find /usr/bin /usr/lib64 /usr/lib/*-gnu /usr/share/man "
                         "-name '*rdma*-trace*'").stdout == ""
