# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The unit tests that the build registers with CTest."""
from lib.util import run


def test_ctest(build, host):
    # Each folder that calls enable_testing() is a root; ours lie wherever upstream's scope is.
    files = set(build.path.rglob("CTestTestfile.cmake"))
    roots = {file.parent for file in files if file.parent.parent / file.name not in files}
    roots = [root for root in roots
             if "Total Tests: 0" not in run("ctest", "--show-only", cwd=root).stdout]
    assert roots, "the build registers no test with CTest"
    for root in roots:
        host.run(["ctest", "--output-on-failure"], cwd=root)
