# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""tools/install-deps with the real dnf. Empty rpms stand in for Fedora's, so no name is proved."""
from lib.util import TOP, run
from package.rpm_distribution import REPOSITORY, declare, make_root

DEPS = TOP / "tools/deps"


def lines(path):
    return [line.split() for line in path.read_text().splitlines() if line and line[0] != "#"]


def test_every_header_package_has_a_name_for_dnf():
    debian = {name for path in DEPS.glob("*.txt") for name, *_ in lines(path)}
    known = {name for name, *_ in lines(DEPS / "dnf.names")}
    assert {name for name in debian if name.endswith("-dev")} - known == set()


def test_dnf_installs_what_is_missing():
    with make_root() as root:
        declare(root.path / REPOSITORY, "json-c-devel", ["pkgconfig(json-c)"])
        declare(root.path / REPOSITORY, "tmux", [])
        run("createrepo_c", root.path / REPOSITORY)
        root.add(TOP / "tools", "tools")
        (root.path / "etc/debian_version").unlink()
        (root.path / "tools/deps/some.txt").write_text("libjson-c-dev\nlintian\ntmux\n")
        (root.path / "tools/deps/other.txt").write_text("shellcheck\n")

        assert "Installing pkgconfig(json-c) tmux\n" in root.run("/tools/install-deps some").stdout
        root.run("rpm --query json-c-devel tmux")
        assert root.run("/tools/install-deps some").stdout == ""
        result = root.run("/tools/install-deps other", check=False)
        assert result.returncode and "ShellCheck" in result.stderr and "EPEL" in result.stderr
