# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The CMake options, and the summary that shows their effect."""
import pytest

from build.support import has_loader, probes, refusal, words
from lib.build import Build, release
from lib.util import run


@pytest.fixture(scope="module")
def configure(tmp_path_factory):
    """One folder for all: upstream's checks of the compiler are slow and stay cached."""
    build = Build(tmp_path_factory.mktemp("options"))

    def configure(**options):
        result = build.configure(forget=["TRACING", "*TRACE_*", "ENABLE_LTTNG"], **options)
        return words(result).partition("rdma-core-trace will build:")[2]

    configure.build = build
    return configure


def test_defaults(configure):
    summary = configure()
    for line in (f"rdma-core: {release()},", "tracing: SHIM", "default mode auto",
                 "trace library: yes", "rdma-trace: yes"):
        assert line in summary


@pytest.mark.parametrize("options, lines", [
    ({"TRACING": "none"}, ["tracing: None", "trace library: no"]),
    ({"TRACING": "Lttng"}, ["tracing: SHIM", "trace library: yes"]),
    ({"ENABLE_LTTNG": 1}, ["tracing: SHIM", "trace library: yes"]),
    ({"TRACING": "shim", "TRACE_SUBPKG": "off", "TRACE_DEFAULT": "OFF"},
     ["tracing: SHIM", "default mode off", "trace library: no"]),
], ids=str)
def test_any_letter_case(configure, options, lines):
    summary = configure(**options)
    for line in lines:
        assert line in summary


def test_usdt_has_probes_and_no_loader(configure):
    assert "tracing: USDT" in configure(TRACING="usdt", TRACE_WERROR="ON")
    configure.build.make("efa", "rdmacm", "ibumad")
    assert "rdma_core_efa:post_send" in probes(configure.build.lib / "libefa.so.1")
    for library in ("libibverbs.so.1", "librdmacm.so.1", "libibumad.so.3"):
        assert not has_loader(configure.build.lib / library)


def test_without_lttng(configure, tmp_path, monkeypatch):
    """pkg-config is shown an LTTng that is too old."""
    (tmp_path / "lttng-ust.pc").write_text("Name: x\nDescription: x\nVersion: 0\n")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(tmp_path))
    summary = configure()
    assert "trace library: yes, without LTTng: pkg-config does not find lttng-ust" in summary
    assert "rdma-trace: yes" in summary
    for options in ({"TRACE_SUBPKG": "ON"}, {"TRACE_SUBPKG": "AUTO", "TRACE_LTTNG": "on"},
                    {"TRACE_LTTNG": "AUTO", "TRACING": "LTTNG"}):
        assert "liblttng-ust-dev" in refusal(configure.build, **options)


@pytest.mark.parametrize("length, moved", [(83, False), (84, True)])
def test_long_prefix(configure, length, moved):
    prefix = "/opt/".ljust(length, "x")
    configure(IN_PLACE=0, CMAKE_INSTALL_PREFIX=prefix)
    configure.build.make("rdmacm", "ib_acme")
    header = (configure.build.include / "config.h").read_text()
    assert f'"{"/run" if moved else prefix + "/var/run"}/ibacm.sock"' in header


def test_deep_build_folder(tmp_path):
    build = Build(tmp_path / ("x" * 100))
    assert "ibacm will use /run" in words(build.configure())
    build.make("rdmacm", "ib_acme")


@pytest.mark.parametrize("name", ["my build", "a,b"])
def test_build_folder_that_upstream_cannot_use(tmp_path, name):
    assert "no space or comma" in refusal(Build(tmp_path / name))


def test_shim_reads_no_lttng_header(build):
    readers = [entry.partition(":")[0]
               for entry in run("ninja", "-C", build.path, "-t", "deps").stdout.split("\n\n")
               if "/lttng/ust-" in entry]
    assert readers
    assert [name for name in readers if "/trace-subpkg/" not in name and
            "/trace-tests/" not in name] == []


@pytest.mark.parametrize("option, choices", [
    ("TRACING", "SHIM, None, USDT, LTTNG"),
    ("TRACE_SUBPKG", "AUTO, ON, OFF"),
    ("TRACE_LTTNG", "AUTO, ON, OFF"),
    ("TRACE_DEFAULT", "auto, off"),
    ("RDMA_CORE_VERSION", "65.0, 56.1"),
])
def test_wrong_value_lists_the_right_ones(tmp_path, option, choices):
    message = refusal(Build(tmp_path), **{option: "maybe", "RDMA_CORE_SOURCE": None})
    assert f"-D{option}=maybe" in message and choices in message


@pytest.mark.parametrize("options", [
    {"TRACING": "None", "TRACE_SUBPKG": "ON"},
    {"TRACING": "LTTNG", "TRACE_SUBPKG": "OFF"},
    {"TRACING": "LTTNG", "TRACE_LTTNG": "OFF"},
    {"TRACING": "USDT", "ENABLE_LTTNG": "1"},
], ids=str)
def test_contradiction_names_both(tmp_path, options):
    message = refusal(Build(tmp_path), **options)
    for name, value in options.items():
        assert f"-D{name}={value}" in message
