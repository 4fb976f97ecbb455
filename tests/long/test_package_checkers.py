# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The distributions' own checkers: lintian, rpmlint and autopkgtest."""
import re

from lib.build import upstream
from lib.util import run
from package.roots import base_root
from package.sets import (BUILD_ENV, TRACE_PACKAGES, built_once, debs, rpms, stock_rpms,
                          unpack_upstream)


@built_once
def stock_debs(folder):
    debs("bookworm")  # This installs the build dependencies.
    tree = unpack_upstream(folder)
    run("cp", upstream("65.0"), folder)
    run("dpkg-buildpackage", "--no-sign", cwd=tree, env=BUILD_ENV)
    run("rm", "-r", tree)


def findings(output, pattern):
    found = set(re.findall(pattern, output, re.MULTILINE))
    assert found, f"the stock packaging has findings, so the checker did not run:\n{output}"
    return found


def lintian(folder):
    """(package, tag) for each error, warning and note."""
    result = run("lintian", "--display-info", "--fail-on", "none", *folder.glob("*.changes"))
    return findings(result.stdout, r"^[EWI]: ([^:]+): (\S+)")


def rpmlint(folder):
    packages = [path for path in folder.glob("*.rpm") if "pyverbs" not in path.name]
    result = run("rpmlint", *packages, check=False)
    return findings(result.stdout + result.stderr, r"^([\w-]+)\.\S+ [EW]: (\S+)")


def news(ours, stock):
    """A trace package has no stock twin: it may share a finding with any stock package."""
    tags = {tag for _, tag in stock}
    return {(package, tag) for package, tag in ours - stock
            if not (package in TRACE_PACKAGES and tag in tags)}


def test_lintian_finds_nothing_new():
    assert not news(lintian(debs("bookworm")), lintian(stock_debs()))


def test_rpmlint_finds_nothing_new():
    # Fedora's guidelines drop these scriptlets. Only Debian's rpmlint asks for them.
    # empty-32-bit has no code, and must load where no 32-bit library is installed.
    assert news(rpmlint(rpms()), rpmlint(stock_rpms())) == {
        ("rdma-core-trace", tag) for tag in ("library-without-ldconfig-postin",
                                             "library-without-ldconfig-postun",
                                             "shared-library-without-dependency-information")}


def test_autopkgtest_passes():
    """A chroot has no kernel of its own; the package suite runs the other script in the guest."""
    [changes] = debs("bookworm").glob("*.changes")
    with base_root("bookworm").copy() as root:
        result = run("unshare", "--pid", "--kill-child", f"--mount-proc={root.path}/proc",
                     "autopkgtest", "--no-built-binaries", changes, "--", "chroot", root.path,
                     check=False)
    summary = result.stdout + result.stderr
    assert re.search(r"^record-without-device +PASS", summary, re.MULTILINE), summary
    assert re.search(r"^record-soft-roce +SKIP", summary, re.MULTILINE), summary
