# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A stand-in for an rpm distribution: a Debian root, with empty rpms that declare its libraries.

rpm and dnf then check every dependency as they would on the real thing, and the programs run.
"""
from lib.util import run
from package.roots import Root, base_root
from package.sets import built_once, rpmbuild, stock_rpms

REPOSITORY = "srv/distribution"
DEBS = ["dnf", "libnl-route-3-200", "libpci3", "lttng-tools", "babeltrace2", "liblttng-ust1",
        "libdw1", "libelf1", "libjson-c5", "libncursesw6", "libnl-3-200", "libstdc++6",
        "libsystemd0", "libudev1", "rpm"]
SYSTEM = ["/bin/bash", "/bin/sh", "/sbin/ldconfig", "/usr/bin/env", "/usr/bin/perl",
          "/usr/bin/pkg-config", "pciutils", "perl(Getopt::Std)", "perl(strict)", "rtld(GNU_HASH)",
          "systemd-units"]


def declare(folder, name, provides):
    spec = folder / f"{name}.spec"
    spec.write_text(f"Name: {name}\nVersion: 2.13\nRelease: 1\nSummary: -\nLicense: -\n" +
                    "".join(f"Provides: {word}\n" for word in provides) +
                    "%description\n%files\n")
    rpmbuild(folder, "-bb", spec)


@built_once
def root_with_dnf(folder):
    root = base_root("bookworm").copy(folder)
    root.install(*DEBS)
    root.run("cd /tmp; apt-get download perftest; dpkg-deb --fsys-tarfile perftest_*.deb | "
             "tar -xC / ./usr/bin; rm perftest_*.deb")
    (root.path / "etc/ld.so.conf.d/lib64.conf").write_text("/usr/lib64\n")


def make_root():
    """The root has nothing of rdma-core yet, and dnf sees the stock rpms."""
    root = Root(root_with_dnf()).copy()
    root.add(stock_rpms(), REPOSITORY)
    folder = root.path / REPOSITORY
    libraries = root.path.glob("usr/lib/*-linux-gnu/l*.so.*")
    provides = set(run("/usr/lib/rpm/elfdeps", "--provides", *libraries).stdout.split())
    tracing = {word for word in provides if "lttng" in word or "babeltrace" in word}
    ust = {word for word in tracing if "lttng-ust" in word}
    declare(folder, "system", [*SYSTEM, *provides - tracing])
    declare(folder, "lttng-ust", ust)
    # As on Fedora, liblttng-ctl comes only with the daemon.
    control = {word for word in tracing if "lttng-ctl" in word}
    declare(folder, "lttng-tools", control)
    declare(folder, "libbabeltrace2", tracing - ust - control)
    run("createrepo_c", folder)
    (root.path / "etc/dnf/dnf.conf").write_text(
        "[main]\nassumeyes=1\ngpgcheck=0\n"
        f"[distribution]\nname=distribution\nbaseurl=file:///{REPOSITORY}\n")
    return root
