# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Releases, packages and roots that are not ours."""
import re
import shutil

import pytest

from guest.planted import ALL, ONE_OF_EACH, wrong_causes
from lib.build import Build
from lib.dump import Dump, started
from lib.guest import boot
from lib.readers import findings
from lib.record import Record, fake_line, sends
from lib.util import TOP, run
from package import in_guest
from package.deb_suite import stock_root
from package.roots import OUTDIR, Root, documented
from package.rpm_distribution import REPOSITORY, make_root
from package.sets import TRACE_PACKAGES, debs, rpms, rpms_in, standalone, stock_rpms
from long.test_rpm import installed, rpm
from safety.builds import LIBRARY, install, stock_env

STANDALONE = "rdma-core-trace-standalone"
# The last commit whose shim has another ABI.
OLD_ABI = "8a0dd4c"
# The client's messages are too long. Port 18515 is 4853 in hexadecimal.
BROKEN_PAIR = ("ibv_rc_pingpong -g 1 -n 1 -s 1024 & "
               "until grep -qs ':4853 [0:]* 0A' /proc/net/tcp /proc/net/tcp6; do sleep 1; done; "
               "ibv_rc_pingpong -g 1 -n 1 -s 4096 127.0.0.1; kill $!; true")
DLVSYM = "sh -c 'LD_PRELOAD=libthrough-dlvsym.so:$LD_PRELOAD exec \"$@\"' sh"


@pytest.mark.parametrize("version, lines, prefix", [
    ("debian", ALL, ""), ("56.1", ONE_OF_EACH, ""), ("65.0", ONE_OF_EACH, ""),
    ("debian", ONE_OF_EACH, DLVSYM)], ids=["debian", "56.1", "65.0", "dlvsym"])
def test_planted_faults(guest, build, version, lines, prefix):
    assert wrong_causes(guest, lines, prefix, env=stock_env(build, version)) == {}


def test_base_libraries_with_an_older_shim(host, build, tmp_path):
    if run("git", "-C", TOP, "cat-file", "-e", OLD_ABI, check=False).returncode:
        pytest.skip(f"this copy lacks the commit {OLD_ABI}")
    run("git", "-C", TOP, "archive", "--prefix=source/", "-o", tmp_path / "old.tar", OLD_ABI)
    run("tar", "-xf", tmp_path / "old.tar", "-C", tmp_path)
    old = Build(tmp_path / "build", tmp_path / "source")
    old.configure()
    old.make("ibverbs", "efa", "hns", "mlx5", "rdmacm", "rdma-core-trace",
             "rdma-core-trace-lttng")
    line = f"awkward allocate; {fake_line(*sends(2))}"
    expected = Record(host, line, env=stock_env(build)).wait().trace.counts()
    for beside in None, build.lib / LIBRARY, old.lib / LIBRARY:
        folder = install(host, old, "libibverbs.so.1", "libefa.so.1", "libhns.so.1", "libmlx5.so.1")
        if beside:
            shutil.copy(beside, folder)
        record = Record(host, line, env={"LD_LIBRARY_PATH": f"{folder}:{build.lib}"}).wait()
        assert record.trace.counts() == expected and not record.notes["untraced"], beside
        assert len(record.job.stderr.splitlines()) == 1, record.job.stderr

    # And the other way round, the old library beside today's base.
    folder = install(host, build, "libibverbs.so.1")
    shutil.copy(old.lib / LIBRARY, folder)
    host.run(line, env={"LD_LIBRARY_PATH": f"{folder}:{build.lib}", "RDMA_CORE_TRACE": "counters"})

    # A process that has run since before an upgrade.
    puppet = started(host, env={"LD_LIBRARY_PATH": f"{old.lib}:{build.lib}",
                                "RDMA_CORE_TRACE": "lttng"})
    assert "another release's" in Dump(host, puppet.pid).text
    record = Record(host, "true", "--pid", puppet.pid).wait()
    assert record.notes["backend"] == "lttng" and record.trace.named("live_qp")


def check_explains(guest):
    trace = guest.mkdtemp() / "trace"
    guest.run(["rdma-trace", "record", "-o", trace, "sh", "-c", BROKEN_PAIR], check=False)
    said = guest.run(["rdma-trace", "explain", trace], check=False).stdout
    assert re.search("^receive-too-small: ", said, re.M), said


def test_the_standalone_deb():
    with Root(stock_root("bookworm")).copy() as root:
        before = root.debs()
        root.add(standalone("deb"), "srv/standalone")
        root.run("apt-get install --no-install-recommends /srv/standalone/*standalone_*.deb")
        assert before.items() < root.debs().items() and "lttng-tools" not in root.debs()
        with boot(root=root.path) as guest:
            in_guest.check_one_command_records(guest)
            check_explains(guest)
        root.add(debs("bookworm"), OUTDIR)
        for words in "sources.list.d", "apt update", "apt install rdma-core-trace":
            root.run(documented(words))
        assert TRACE_PACKAGES <= set(root.debs()) and STANDALONE not in root.debs()


def test_the_standalone_rpm():
    with make_root() as root:
        system = rpms_in(root.path / REPOSITORY)
        rpm(root, "--install", system["system"], system["libbabeltrace2"],
            *rpms_in(stock_rpms()).values(), rpms_in(standalone("rpm"))[STANDALONE])
        with boot(root=root.path) as guest:
            in_guest.check_one_command_records(guest)
            check_explains(guest)
        root.add(rpms())
        for words in "dnf upgrade", "dnf install /":
            root.run(documented(words))
        assert TRACE_PACKAGES <= set(installed(root)) and STANDALONE not in installed(root)


@pytest.mark.skipif(not shutil.which("micromamba"), reason="needs micromamba")
def test_a_bundle_in_a_container_with_glibc_2_28_and_condas_rdma_core(guest, tmp_path):
    """conda-forge's sysroot is Enterprise Linux 8's C library. The root has nothing of Debian."""
    conda, work = tmp_path / "conda", guest.mkdtemp()
    run("micromamba", "create", "-y", "-p", conda, "--override-channels", "-c", "conda-forge",
        "sysroot_linux-64=2.28", "rdma-core")
    guest.expose(conda)
    guest.run(["rdma-trace", "bundle", work / "bundle"])
    (work / "pair").write_text(BROKEN_PAIR)
    guest.run(f"""set -e
        root=/run/container; mkdir $root; cd $root
        mkdir -p bin dev lib64 proc sys trace out .{conda}
        cp -a {conda}/*/sysroot/lib64/*.so* lib64
        cp /run/busybox bin
        for name in sh dirname grep sleep; do ln -s busybox bin/$name; done
        unshare --mount --pid --ipc --uts --fork sh -ec '
            mount --rbind /dev dev; mount --rbind /sys sys; mount -t proc proc proc
            mount --bind {conda} .{conda}; mount --bind {work} out
            mount --bind -o ro {work}/bundle trace
            env -i PATH=/bin:{conda}/bin /usr/sbin/chroot . /bin/sh -c "$0"' \\
            '/lib64/libc.so.6 >/out/libc; /trace/rdma-trace record -o /out/trace sh /out/pair'
        """)
    assert "version 2.28" in (work / "libc").read_text()
    assert findings(work / "trace")[0].startswith("receive-too-small")
