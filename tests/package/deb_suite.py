# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The tests of one Debian suite's set: its contents, and the three users' paths through apt."""
import re

import pytest

from lib.guest import boot
from lib.util import TOP, run
from package import in_guest
from package.roots import OUTDIR, Root, base_root, documented
from package.sets import SUFFIX, TRACE_PACKAGES, built_once, deb_field, deb_files, debs, debs_in


def unversioned(path):
    """Names hold the release or the private ABI, and a document is compressed once it is long."""
    return re.sub(r"(\.so\.\d+)\..*|(-rdmav)\d+", r"\1\2", path).removesuffix(".gz")


def sorts_before(one, other):
    return run("dpkg", "--compare-versions", one, "lt", other, check=False).returncode == 0


def stock_names(suite):
    """The suite's own packages of rdma-core."""
    listing = base_root(suite).run("apt list '?source-package(^rdma-core$)'").stdout
    return set(re.findall(r"^(\S+)/", listing, re.MULTILINE))


@built_once
def stock_root(folder, suite):
    base_root(suite).copy(folder).install(*stock_names(suite), "perftest")


class DebSuite:
    suite = ""
    # The version of the packaging that the set starts from, without any update's suffix.
    starts_from = ""
    # The names of the files that upstream has renamed or dropped since the suite's release.
    dropped = set()

    @pytest.fixture(scope="class")
    def ours(self):
        return debs_in(debs(self.suite))

    @pytest.fixture(scope="class")
    def names(self):
        return stock_names(self.suite)

    @pytest.fixture(scope="class")
    def stock(self, names):
        return Root(stock_root(self.suite))

    @pytest.fixture(scope="class")
    def upgraded(self, stock):
        with stock.copy() as root:
            root.add(debs(self.suite))
            for words in ("sources.list.d", "apt update", "--only-upgrade"):
                root.run(documented(words))
            yield root

    @pytest.fixture(scope="class")
    def traced(self, upgraded):
        with upgraded.copy() as root:
            root.run(documented("apt install rdma-core-trace"))
            yield root

    def test_set_has_every_stock_package_and_ours(self, ours, names):
        assert set(ours) == names | TRACE_PACKAGES
        assert len(list(debs(self.suite).glob("*.dsc"))) == 1

    def test_man_pages_are_there(self, ours):
        for package, page in (("libibverbs-dev", "man3/ibv_fork_init.3"),
                              ("infiniband-diags", "man8/ibstat.8"),
                              ("rdma-core-trace", "man7/rdma-core-trace.7"),
                              ("rdma-core-trace-tools", "man1/rdma-trace.1"),
                              ("rdma-core-trace-tools", "man1/rdma-trace-snapshot.1")):
            assert f"/usr/share/man/{page}.gz" in deb_files(ours[package])

    def test_base_only_suggests_tracing(self, ours):
        mentions = {(name, field, deb_field(path, field))
                    for name, path in ours.items() if name not in TRACE_PACKAGES
                    for field in ("Pre-Depends", "Depends", "Recommends", "Suggests")
                    if re.search("lttng|babeltrace|rdma-core-trace", deb_field(path, field))}
        assert mentions == {("libibverbs1", "Suggests", "rdma-core-trace")}

    def test_base_breaks_an_earlier_trace_library(self, ours):
        version = deb_field(ours["libibverbs1"], "Version")
        assert f"rdma-core-trace (<< {version})" in deb_field(ours["libibverbs1"], "Breaks")

    def test_version_yields_to_updates_of_its_packaging(self, ours):
        version = deb_field(ours["libibverbs1"], "Version")
        stock = version.removesuffix(SUFFIX)
        assert stock.startswith(self.starts_from) and sorts_before(stock, version)
        for suffix in ("+b1", "+deb13u1", ".1", "ubuntu1"):
            assert sorts_before(version, stock + suffix)

    def test_upgrade_replaces_all_and_brings_no_lttng(self, stock, upgraded, names):
        after = upgraded.debs()
        assert all(after[name].endswith(SUFFIX) for name in names)
        assert set(stock.debs()) <= set(after)
        assert not [name for name in after if re.search("lttng|babeltrace|rdma-core-trace", name)]

    def test_upgrade_loses_no_file(self, stock, upgraded):
        lost = set(map(unversioned, stock.files())) - set(map(unversioned, upgraded.files()))
        assert {re.sub(r".*/|\.cpython.*", "", path) for path in lost} == self.dropped

    def test_pyverbs_imports(self, upgraded):
        upgraded.run("python3 -c 'import pyverbs.device, pyverbs.providers.mlx5.mlx5dv'")

    def test_stock_perftest_runs(self, upgraded):
        with boot(root=upgraded.path) as guest:
            in_guest.check_perftest_runs_untraced(guest)

    def test_libraries_alone_need_no_daemon_and_upgrade_the_base(self, stock):
        with stock.copy() as root:
            root.add(debs(self.suite))
            root.run(f"{documented('sources.list.d')}; apt update")
            root.install("rdma-core-trace")
            after = root.debs()
            assert not {"lttng-tools", "rdma-core-trace-tools"} & set(after)
            carriers = [name for name in after
                        if re.match("libibverbs1|ibverbs-providers|librdmacm1|libibumad3", name)]
            assert [after[name] for name in carriers] == [after["rdma-core-trace"]] * 4

    def test_tools_only_suggest_lttng(self, ours, traced):
        assert "lttng-tools" in deb_field(ours["rdma-core-trace-tools"], "Suggests")
        assert TRACE_PACKAGES <= set(traced.debs()) and "lttng-tools" not in traced.debs()

    def test_upgrade_note_gives_the_step(self, ours, traced):
        news = traced.run("zcat /usr/share/doc/rdma-core-trace-tools/NEWS.Debian.gz").stdout
        assert news.startswith(f"rdma-core ({deb_field(ours['libibverbs1'], 'Version')})")
        assert "RDMA_CORE_TRACE=lttng" in news

    def test_one_command_records(self, traced):
        with boot(root=traced.path) as guest:
            in_guest.check_one_command_records(guest)
            in_guest.check_lttng_is_asked_for(guest)

    @pytest.fixture(scope="class")
    def with_lttng(self, traced):
        with traced.copy() as root:
            root.run(documented("apt install lttng-tools"))
            root.install("babeltrace2")
            yield root

    @pytest.fixture(scope="class")
    def traced_guest(self, with_lttng):
        with boot(root=with_lttng.path) as guest:
            yield guest

    def test_one_command_records_with_lttng(self, traced_guest):
        in_guest.check_lttng_records(traced_guest)

    @pytest.mark.parametrize("script", ["record-without-device", "record-soft-roce"])
    def test_autopkgtest_script(self, traced_guest, script):
        folder = traced_guest.mkdtemp()
        run("cp", TOP / "debian/tests" / script, folder)
        traced_guest.run([folder / script], env={"AUTOPKGTEST_TMP": folder})

    def test_program_outlives_removal(self, with_lttng):
        with boot(root=with_lttng.path) as guest:
            in_guest.check_program_outlives_removal(guest, ["dpkg", "--remove", *TRACE_PACKAGES])

    def test_purge_leaves_nothing(self, upgraded, traced):
        with traced.copy() as root:
            root.run(documented("apt purge"))
            # apt keeps a dependency that another package suggests, as systemd does libdw.
            kept = set(root.debs()) - set(upgraded.debs())
            suggested = upgraded.run("dpkg-query -W -f '${Suggests} '").stdout
            assert kept <= set(re.findall(r"[\w+.-]+", suggested)) - TRACE_PACKAGES
            root.run(["apt-get", "purge", *kept])
            assert root.debs() == upgraded.debs()
            assert root.files() == upgraded.files()

    def test_security_update_is_not_held_back(self, ours, traced):
        with traced.copy() as root:
            update = deb_field(ours["libibverbs1"], "Version").replace(SUFFIX, "+deb99u1")
            # The set under a later version stands in for the update, which has no word of ours.
            index = root.path / OUTDIR / "Packages"
            stanzas = re.sub(r"rdma-core-trace \(<< [^)]*\)(, )?|, rdma-core-trace \(<< [^)]*\)",
                             "", index.read_text())
            index.write_text("\n\n".join(
                re.sub(rf"\d[\d.]+-[\w+.]*{SUFFIX}(?!_)", update, stanza)
                for stanza in stanzas.split("\n\n")
                if not stanza.startswith("Package: rdma-core-trace")))
            (root.path / OUTDIR / "Release").unlink()
            plan = root.run("apt-get update; apt-get --simulate upgrade").stdout
            assert re.search(rf"Inst libibverbs1 \S+ \({re.escape(update)}", plan), plan
            assert "kept back" not in plan

    def test_one_command_goes_back(self, stock, traced):
        with traced.copy() as root:
            root.run(documented("--allow-downgrades").replace("bookworm", self.suite))
            after = root.debs()
            assert stock.debs().items() <= after.items()
            assert not TRACE_PACKAGES & set(after)
            assert stock.files() <= root.files()
            # One driver too many, and every program warns that it cannot load it.
            drivers = "ls /etc/libibverbs.d"
            assert root.run(drivers).stdout == stock.run(drivers).stdout
            root.run(documented("--only-upgrade"))
            assert root.run(drivers).stdout == traced.run(drivers).stdout
