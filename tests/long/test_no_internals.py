# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A build with -DTRACE_LTTNG_INTERNALS=OFF."""
from lib.build import Build
from lib.record import LttngRecord, fake_line, sends
from lib.util import run
from quick.test_doctor import doctor
from quick.test_lttng_releases import loads_lttng
from safety.builds import MODULE


def test_lttng_is_loaded_only_when_asked_for(tmp_path, host, host_lttng):
    build = Build(tmp_path)
    build.configure(TRACE_LTTNG_INTERNALS="OFF", TRACE_TESTS="ON", TRACE_WERROR="ON")
    build.make()
    host.env.update(build.env)
    assert "/internals/" not in (build.path / "build.ninja").read_text()
    assert "tracker" not in run("nm", "--dynamic", "--defined-only", build.lib / MODULE).stdout
    with host_lttng.record():
        assert not loads_lttng(host, {"LD_PRELOAD": build.lib / "libfake-rdma.so"})
    assert LttngRecord(host, fake_line(*sends(2))).wait().posted == [1, 2]
    assert "-DTRACE_LTTNG_INTERNALS=OFF" in doctor(host)["LTTng-UST"]
