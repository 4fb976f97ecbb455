# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""All of rdma-core in the ways of which the build suite only compiles a part."""
import pytest

from long.test_toolchains import CROSS
from lib.build import Build
from lib.steps import Steps


@pytest.mark.parametrize("options", [
    {"generator": "Unix Makefiles", "CMAKE_C_COMPILER": "clang", "ENABLE_STATIC": 1},
    {"TRACING": "USDT", "ENABLE_STATIC": 1},
    {"RDMA_CORE_VERSION": "56.1", "TRACING": "None"},
    CROSS,
], ids=["make-clang-static", "usdt-static", "56.1-none", "aarch64"])
def test_everything_builds(tmp_path, monkeypatch, options):
    if options is CROSS:
        monkeypatch.setenv("PKG_CONFIG_LIBDIR", str(tmp_path))
    build = Build(tmp_path)
    build.configure(TRACE_WERROR="ON", **options)
    build.make()
    assert len(list(build.lib.glob("lib*-rdmav*.so"))) >= 17


def test_default_mode_off(tmp_path, host, host_lttng):
    build = Build(tmp_path)
    build.configure(TRACE_DEFAULT="off", TRACE_TESTS="ON")
    build.make()
    for mode, events in (None, 0), ("auto", 1):
        with host_lttng.record() as session:
            Steps(host, "open pd", env={**build.env, "RDMA_CORE_TRACE": mode,
                                        "LD_PRELOAD": build.lib / "libfake-rdma.so"}).finish()
        assert len(session.trace.named("alloc_pd")) == events
