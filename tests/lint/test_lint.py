# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
import pytest

from lib.util import TOP, run


@pytest.mark.parametrize("linter",
                         ["spdx", "clang-format", "shellcheck", "flake8", "mypy", "clang-tidy"])
def test_project_is_clean(linter, request):
    if linter == "clang-tidy":
        request.getfixturevalue("build")
    result = run(TOP / "tools/lint", "--only", linter, check=False)
    if result.returncode:
        pytest.fail(result.stdout + result.stderr, pytrace=False)
