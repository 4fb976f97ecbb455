# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""abidiff of every base library against unpatched upstream."""
from build.support import readelf
from lib.util import run
from safety.builds import stock, targets_of


def abidiff(old, new):
    return run("abidiff", "--fail-no-debug-info", "--no-default-suppression", "--harmless",
               old, new, check=False)


def test_no_base_library_changes(build, capsys):
    made = stock(build)
    made.make(*targets_of(made, r"lib/.*\.so.*"))
    libraries = [path.relative_to(made.lib) for path in sorted(made.lib.rglob("*.so*"))
                 if not path.is_symlink()]
    assert len(libraries) > 22
    assert b"librdma-core-trace" not in (made.lib / "libibverbs.so.1").read_bytes()
    assert "stapsdt" in readelf(build.lib / "libmlx5.so.1", "--notes")

    results = {str(name): abidiff(made.lib / name, build.lib / name) for name in libraries}
    assert {name: result.stdout + result.stderr for name, result in results.items()
            if result.returncode} == {}
    with capsys.disabled():
        print(f"\nabidiff finds no change in {len(libraries)} libraries")


def test_abidiff_sees_a_change(tmp_path):
    for name, field in ("old", "int"), ("new", "long"):
        run("gcc", "-g", "-shared", "-xc", "-", "-o", tmp_path / name,
            input=f"struct s {{ {field} n; }}; int f(struct s *p) {{ return p->n; }}")
    assert abidiff(tmp_path / "old", tmp_path / "new").returncode & 4
