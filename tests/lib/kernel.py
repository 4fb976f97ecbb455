# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The guest's kernel and initramfs, made from Debian's packages without installing them."""
import hashlib
import lzma
import platform
import re
import shutil
import tempfile
from pathlib import Path

from .util import CACHE, SYSTEM_PATH, Failure, cached, run

INIT = Path(__file__).with_name("guest-init")
MODULES = ["virtio_pci", "virtio_console", "virtio_net", "9pnet_virtio", "9p", "overlay",
           "dummy", "veth", "crc32_generic", "rdma_rxe", "rdma_ucm", "ib_umad"]


def _unpack(work: Path) -> Path:
    depends = run("apt-cache", "depends", "linux-image-amd64", check=False).stdout
    package = re.search(r"linux-image-\d\S+", depends)
    if platform.machine() != "x86_64" or not package:
        raise Failure("the guest needs an x86-64 machine whose apt has Debian's "
                      "linux-image-amd64; try `apt-get update`")
    run("apt-get", "download", package[0], "busybox-static", cwd=work)
    for deb in work.glob("*.deb"):
        run("dpkg-deb", "--extract", deb, work / "tree")
    if not (work / "tree/lib").exists():
        (work / "tree/lib").symlink_to("usr/lib")
    return work / "tree"


def _copy_modules(tree: Path, to: Path) -> None:
    """Numbered, so that init loads each after those it needs."""
    version = next((tree / "lib/modules").iterdir()).name
    env = {"PATH": SYSTEM_PATH}
    run("depmod", "--basedir", tree, version, env=env)
    plan = run("modprobe", "--dirname", tree, "--set-version", version, "--config", "/dev/null",
               "--show-depends", "--all", *MODULES, env=env).stdout
    to.mkdir(parents=True)
    for number, name in enumerate(dict.fromkeys(re.findall(r"^insmod (.*?) *$", plan, re.M))):
        data = Path(name).read_bytes()
        (to / f"{number:02}-{Path(name).name.removesuffix('.xz')}").write_bytes(
            lzma.decompress(data) if name.endswith(".xz") else data)


def _make(work: Path) -> Path:
    tree, ramfs, out = _unpack(work), work / "ramfs", work / "out"
    out.mkdir()
    # Unpacking itself would take the emulated kernel several seconds of each boot.
    image = next(tree.glob("boot/vmlinuz-*")).read_bytes()
    (out / "vmlinux").write_bytes(
        lzma.LZMADecompressor().decompress(image[image.rindex(b"\xfd7zXZ\0\0\x01"):]))
    _copy_modules(tree, ramfs / "modules")
    shutil.copy(next(tree.glob("**/bin/busybox")), ramfs)
    shutil.copy(INIT, ramfs / "init")
    run("sh", "-c", "find . | cpio -o -H newc -R 0:0 >../out/initramfs", cwd=ramfs)
    return out


def boot_files() -> Path:
    """The cached folder that holds vmlinux and initramfs."""
    key = hashlib.sha256(INIT.read_bytes() + " ".join(MODULES).encode()).hexdigest()[:12]
    with cached(f"guest-{key}") as folder:
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=CACHE) as work:
                _make(Path(work)).rename(folder)
        return folder
