# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A QEMU guest with Debian's kernel and a Soft-RoCE device.

It sees its root folder (by default this machine's files) under a layer in its own memory,
so it may write anywhere and only `shared` reaches the outside. It caches what it reads:
hand it new files through `shared`, or call refresh().
"""
import contextlib
import os
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Any, ContextManager, Iterable, Iterator, Optional

from .kernel import boot_files
from .machine import Machine
from .switch import Switch
from .util import Failure, shell_line

# An unprivileged QEMU can only make shared files that its own user owns.
UID = os.geteuid() or 4242


class Guest(Machine):
    """A running guest, known by its folder."""

    device = "rxe0"
    gid_index = 1
    user = "tester"
    # Only one of a pair has it.
    switch: Switch

    def __init__(self, folder: Path, number: int = 1):
        super().__init__(folder / "shared")
        self.folder = folder
        self.address = f"192.0.2.{number}"

    @property
    def console(self) -> str:
        return (self.folder / "console").read_text(errors="replace")

    def _open_jobs(self) -> int:
        """QEMU holds the other end of this pipe for as long as it lives."""
        try:
            return os.open(self.folder / "jobs.in", os.O_WRONLY | os.O_NONBLOCK)
        except OSError:
            log = self.console[-4000:] if (self.folder / "console").exists() else ""
            raise Failure(f"no guest is running in {self.folder}\n{log}") from None

    def check_alive(self) -> None:
        os.close(self._open_jobs())

    def launch(self, folder: Path) -> None:
        with open(self._open_jobs(), "w") as jobs:
            print(folder.name, file=jobs)

    def identity(self, user: bool) -> tuple[list[str], dict[str, str]]:
        if user:
            return (["/usr/bin/setpriv", f"--reuid={UID}", f"--regid={UID}", "--clear-groups"],
                    {"HOME": f"/home/{self.user}", "USER": self.user})
        return [], {"HOME": "/run/root", "USER": "root"}

    def refresh(self) -> None:
        """Forget cached files, to see what has changed outside."""
        self.run("echo 3 >/proc/sys/vm/drop_caches")

    def expose(self, *paths: Path) -> None:
        """Let the ordinary user reach paths that lie under a private folder."""
        self.run(["chmod", "a+x", *{parent for path in paths for parent in path.parents}])

    def set_up(self, linked: bool) -> None:
        """Make the ordinary user and the device. Only `rdma` must come from the root."""
        link = "eth0" if linked else "dummy0"
        self.run(f"""set -e
            ip() {{ /run/busybox ip "$@"; }}
            /run/busybox hostname guest{self.address[-1]}
            rm -f /etc/hosts /etc/resolv.conf
            printf '127.0.0.1 localhost\\n192.0.2.1 guest1\\n192.0.2.2 guest2\\n' >/etc/hosts
            echo {self.user}:x:{UID}:{UID}::/home/{self.user}:/bin/sh >>/etc/passwd
            echo {self.user}:x:{UID}: >>/etc/group
            mkdir -p /run/root /home/{self.user}
            chown {UID}:{UID} /home/{self.user}
            ip link set lo up
            ip address add {self.address}/24 dev {link}
            ip link set {link} up
            rdma link add {self.device} type rxe netdev {link}
            chmod 666 /dev/infiniband/*""")
        self.expose(self.shared)


def _qemu(folder: Path, root: Path, number: int, hardware: list[str],
          link: Optional[socket.socket]) -> list[str]:
    def option(path: Path) -> str:
        return str(path).replace(",", ",,")

    files = boot_files()
    network = ["-nic", "none"] if not link else [
        "-netdev", f"socket,id=link,fd={link.fileno()}",
        "-device", f"virtio-net-pci,netdev=link,romfile=,mac=52:54:00:00:00:{number:02x}"]
    return [
        "setpriv", "--pdeathsig", "KILL",
        "qemu-system-x86_64", "-accel", "tcg", "-cpu", "max", *hardware,
        "-nodefaults", "-display", "none", "-no-reboot", "-serial", "stdio", *network,
        "-kernel", str(files / "vmlinux"), "-initrd", str(files / "initramfs"),
        "-append", "console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests "
                   "no_timer_check nosoftlockup tsc=reliable",
        "-virtfs", f"local,path={option(root)},mount_tag=root,security_model=none,"
                   "readonly=on,multidevs=remap",
        "-virtfs", f"local,path={option(folder / 'shared')},mount_tag=shared,security_model=none",
        "-chardev", f"pipe,id=jobs,path={option(folder / 'jobs')}",
        "-device", "virtio-serial-pci", "-device", "virtserialport,chardev=jobs"]


@contextlib.contextmanager
def _power_on(root: Path, number: int, hardware: list[str],
              link: Optional[socket.socket]) -> Iterator[Guest]:
    with tempfile.TemporaryDirectory(prefix="trace-guest-") as name:
        guest = Guest(Path(name).resolve(), number)
        guest.shared.mkdir()
        guest.shared.chmod(0o777)
        (guest.shared / "path").write_text(str(guest.shared))
        os.mkfifo(guest.folder / "jobs.in")
        os.mkfifo(guest.folder / "jobs.out")
        command = _qemu(guest.folder, root, number, hardware, link)
        # Inherited, so that the pipe has a reader even before QEMU opens it.
        keeper = os.open(guest.folder / "jobs.in", os.O_RDWR)
        with open(guest.folder / "console", "w") as console:
            print(shell_line(command), file=console, flush=True)
            qemu = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=console,
                                    stderr=console, start_new_session=True,
                                    pass_fds=[keeper, *([link.fileno()] if link else [])])
        os.close(keeper)
        try:
            yield guest
        finally:
            qemu.kill()
            qemu.wait()


@contextlib.contextmanager
def _boot_all(links: Iterable[Optional[socket.socket]], root: Path = Path("/"),
              memory: int = 2048, cpus: int = 1) -> Iterator[list[Guest]]:
    # On a busy machine, two emulated CPUs spend most of their time waiting for each other.
    hardware = ["-m", str(memory), "-smp", str(cpus)]
    with contextlib.ExitStack() as stack:
        guests = [(stack.enter_context(_power_on(root, number, hardware, link)), link)
                  for number, link in enumerate(links, 1)]
        for guest, link in guests:
            guest.set_up(linked=link is not None)
        yield [guest for guest, _ in guests]


@contextlib.contextmanager
def boot(**options: Any) -> Iterator[Guest]:
    """One guest. Options: root (a folder with iproute2 installed), memory (MiB) and cpus."""
    with _boot_all([None], **options) as guests:
        yield guests[0]


def attach_or_boot(**options: Any) -> ContextManager[Guest]:
    """The guest that `tests/vm up` keeps in $TRACE_TEST_GUEST, or else a fresh one."""
    kept = os.environ.get("TRACE_TEST_GUEST")
    if not kept:
        return boot(**options)
    guest = Guest(Path(kept).resolve())
    guest.refresh()
    return contextlib.nullcontext(guest)


@contextlib.contextmanager
def boot_pair(**options: Any) -> Iterator[list[Guest]]:
    """guest1 and guest2, with their devices on one switch."""
    with Switch() as switch, _boot_all(switch.ports, **options) as guests:
        for guest in guests:
            guest.switch = switch
        yield guests
