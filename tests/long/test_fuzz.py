# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""libFuzzer, with ASan and UBSan, on what we parse ourselves."""
import shutil

import pytest

from lib.build import Build
from lib.util import TOP, run

FUZZ = TOP / "tests/fuzz"
TARGETS = sorted(source.stem for source in FUZZ.glob("*.c") if source.stem != "replay")
SECONDS = 45


@pytest.fixture(scope="module")
def fuzzers(tmp_path_factory):
    build = Build(tmp_path_factory.mktemp("fuzzers"))
    build.configure(
        TRACE_TESTS="ON", TRACE_FUZZ="ON", CMAKE_C_COMPILER="clang",
        CMAKE_C_FLAGS="-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all")
    build.make(*(f"fuzz-{target}" for target in TARGETS))
    return build.bin


@pytest.mark.parametrize("target", TARGETS)
def test_fuzz(fuzzers, tmp_path, target):
    """Mend a crash, and keep the input that the message names in tests/fuzz/corpus/."""
    corpus = shutil.copytree(FUZZ / "corpus" / target, tmp_path / "corpus")
    result = run(fuzzers / f"fuzz-{target}", f"-max_total_time={SECONDS}", "-max_len=9216",
                 "-timeout=60", f"-artifact_prefix={tmp_path}/", corpus)
    print(result.stderr.splitlines()[-1])
    assert "DONE" in result.stderr
