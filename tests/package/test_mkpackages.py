# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""tools/mkpackages: refusals, failures, and source packages."""
import re
import signal
import subprocess

import pytest

from lib.build import upstream
from lib.util import TOP, run
from package.sets import BUILD_ENV, MKPACKAGES, SUFFIX, built_once, mkpackages


@pytest.fixture(autouse=True)
def default_release():
    upstream("65.0")


@built_once
def source(folder, kind):
    mkpackages(kind, folder, "--source-only")


@pytest.mark.parametrize("words, message", [
    (["apk"], "unknown format 'apk'. Choose deb or rpm"),
    (["deb", "--suite", "warty"], "unknown suite 'warty'. Choose bookworm, trixie or"),
    (["deb", "--sweet"], "unrecognized option '--sweet'"),
    (["deb", "--revision", "1 2"], "--revision '1 2' is not a positive number"),
    (["deb", "--source", "/no/such.tar.gz"], "cannot read the file '/no/such.tar.gz'"),
    (["deb", "--source", TOP / "CMakeLists.txt"], "is not a whole .tar.gz"),
    (["rpm", "--suite", "trixie"], "for deb only"),
    (["rpm", "another-folder"], "name a format and a folder")])
def test_bad_input_is_refused(tmp_path, words, message):
    result = mkpackages(words[0], tmp_path / "out", *words[1:], check=False)
    assert result.returncode == 2 and message in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind, name", [("deb", f"rdma-core_56.1-1{SUFFIX}.dsc"),
                                        ("rpm", f"rdma-core-56.1-1.debian.{SUFFIX}.src.rpm")])
def test_another_release_gets_the_patches_that_apply(tmp_path, kind, name):
    result = mkpackages(kind, tmp_path, "--source", upstream("56.1"), "--source-only",
                        *(["--suite", "bookworm"] if kind == "deb" else []))
    assert ("rdma-core 56.1: providers/efa-send-length.patch providers/hns-sites.patch\n"
            in result.stdout)
    assert (tmp_path / name).exists()


@pytest.mark.parametrize("outdir, message", [("/proc", "cannot write to /proc"),
                                             ("/dev/null/out", "Not a directory")])
def test_unwritable_outdir_is_refused_before_any_step(outdir, message):
    result = mkpackages("deb", outdir, check=False)
    assert result.returncode == 2 and message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("kind", ["deb", "rpm"])
def test_missing_build_dependency_is_named(tmp_path, kind):
    """dpkg is given a copy of its database that lacks the package."""
    source(kind)
    with open("/var/lib/dpkg/status") as status:
        stanzas = status.read().split("\n\n")
    (tmp_path / "status").write_text("\n\n".join(
        stanza for stanza in stanzas if not stanza.startswith("Package: liblttng-ust-dev\n")))
    result = run("unshare", "--map-root-user", "--mount", "sh", "-ec",
                 'mount --bind "$0" /var/lib/dpkg/status; exec "$@"', tmp_path / "status",
                 MKPACKAGES, kind, tmp_path / "out", "--no-install", check=False)
    assert result.returncode == 1
    assert re.search("missing build dependencies: .*liblttng-ust-dev", result.stderr)
    assert "Building" not in result.stdout and not (tmp_path / "out").exists()


@pytest.mark.parametrize("kind, options", [
    ("deb", []), ("rpm", ["--", "--define", "EXTRA_CMAKE_FLAGS -DTRACING=wrong"])])
def test_failed_build_leaves_outdir_as_it_was(tmp_path, kind, options):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/mine").touch()
    result = mkpackages(kind, tmp_path / "out", *options, check=False,
                        env={"EXTRA_CMAKE_FLAGS": "-DTRACING=wrong", "TMPDIR": str(tmp_path)})
    assert result.returncode == 1 and "-DTRACING=wrong is not valid" in result.stderr
    [log] = tmp_path.glob("mkpackages-*")
    assert f"The whole log is {log}" in result.stderr
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["mine"]


def test_interrupted_build_leaves_nothing(tmp_path):
    command = ["timeout", "1h", MKPACKAGES, "deb", tmp_path / "out"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True,
                          env={**BUILD_ENV, "TMPDIR": str(tmp_path)}) as build:
        assert any("compiling: " in line for line in build.stdout)
        # timeout passes it on to the whole group, as a terminal does.
        build.send_signal(signal.SIGINT)
        build.communicate()
    assert build.returncode and not list(tmp_path.glob("out")) + list(tmp_path.glob("mkpack*"))


@pytest.mark.parametrize("kind", ["deb", "rpm"])
def test_source_package_is_the_same_from_anywhere(tmp_path, kind):
    outdir = tmp_path / "-a folder's name"
    mkpackages(kind.upper(), "--source-only", f"./{outdir.name}", cwd=tmp_path,
               env={"TZ": "Asia/Tokyo"}, umask=0o077)
    # rpm notes its build folder in the header.
    reader = {"deb": 'cat "$0"/*', "rpm": 'rpm2cpio "$0"/*'}[kind]
    sums = [run("bash", "-eo", "pipefail", "-c", f"{reader} | sha256sum", folder).stdout
            for folder in (source(kind), outdir)]
    assert sums[0] == sums[1]


@pytest.mark.parametrize("macro", ["fedora 42", "rhel 9", "rhel 10"])
def test_spec_needs_lttng_only_with_trace(tmp_path, macro):
    run("rpm", "--define", f"_topdir {tmp_path}", "--install", *source("rpm").iterdir())

    def query(*words):
        # Without the macro file for Debian, as on the real thing.
        return run("rpmspec", "--define", macro, "--query", *words,
                   tmp_path / "SPECS/rdma-core.spec").stdout

    assert "pkgconfig(lttng-ust)" in query("--buildrequires")
    assert "rdma-core-trace-tools" in query()
    without = query("--without", "trace", "--buildrequires")
    assert "systemtap-sdt-devel" in without and not re.search("lttng|babeltrace|json", without)
    assert "rdma-core-trace" not in query("--without", "trace")
