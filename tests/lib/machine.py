# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Running commands, in the same way on this machine and in a guest."""
import os
import shlex
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Optional

from .util import SYSTEM_PATH, TIMEOUT, Failure, checked, shell_line, wait_until


class Job:
    """A started command. Its folder holds its script, pid, output and exit status."""

    def __init__(self, machine: "Machine", folder: Path, line: str):
        self.machine = machine
        self.folder = folder
        self.line = line

    def _read(self, name: str) -> str:
        try:
            return (self.folder / name).read_text(errors="replace")
        except FileNotFoundError:
            return ""

    def _await(self, condition: Any, what: str, timeout: float = TIMEOUT) -> None:
        def met() -> bool:
            self.machine.check_alive()
            return bool(condition())

        try:
            wait_until(met, f"{what} of `{self.line}`", timeout)
        except Failure as failure:
            raise Failure(f"{failure}\n{self.stdout}{self.stderr}") from None

    @property
    def stdout(self) -> str:
        return self._read("stdout")

    @property
    def stderr(self) -> str:
        return self._read("stderr")

    @property
    def running(self) -> bool:
        return not self._read("status")

    @property
    def pid(self) -> int:
        """The program's pid if the command was a list, else its shell's."""
        self._await(lambda: self._read("pid"), "the start")
        return int(self._read("pid"))

    def wait_for(self, text: str, timeout: float = TIMEOUT) -> None:
        """Wait until the command has printed text."""
        self._await(lambda: not self.running or text in self.stdout + self.stderr,
                    repr(text), timeout)
        if text not in self.stdout + self.stderr:
            raise Failure(f"`{self.line}` ended without {text!r}\n{self.stdout}{self.stderr}")

    def wait(self, check: bool = True,
             timeout: float = TIMEOUT) -> "subprocess.CompletedProcess[str]":
        """Wait for the end. Death by signal N is status 128 + N."""
        self._await(lambda: not self.running, "the end", timeout)
        result = subprocess.CompletedProcess(self.line, int(self._read("status")),
                                             self.stdout, self.stderr)
        return checked(result) if check else result

    def signal(self, number: int = signal.SIGTERM, group: bool = False) -> None:
        self.machine.run(f"kill -{int(number)} {-self.pid if group else self.pid}", check=False)

    def kill(self) -> None:
        if self.running:
            self.signal(signal.SIGKILL, group=True)
            self.wait(check=False)


class Machine:
    """Somewhere to run commands.

    `shared` is a folder that the commands and the caller both write, under one path.
    `env` is the environment of every command; nothing else is inherited.
    """

    def __init__(self, shared: Path):
        self.shared = shared
        self.env = {"PATH": SYSTEM_PATH, "LANG": "C.UTF-8"}
        self.jobs: list[Job] = []

    def launch(self, folder: Path) -> None:
        """Run folder/script in a session of its own; write stdout, stderr and status."""
        raise NotImplementedError

    def identity(self, user: bool) -> tuple[list[str], dict[str, str]]:
        """The command prefix and the variables that make root or the ordinary user."""
        raise NotImplementedError

    def check_alive(self) -> None:
        """Raise Failure if no command will ever end."""

    def mkdtemp(self, prefix: str = "tmp") -> Path:
        """A new shared folder that any user can write."""
        folder = Path(tempfile.mkdtemp(prefix=f"{prefix}-", dir=self.shared))
        folder.chmod(0o777)
        return folder

    def start(self, command: Any, env: Optional[dict[str, Any]] = None, user: bool = False,
              cwd: Optional[Path] = None) -> Job:
        """Start a shell line, or a list of words. None in env unsets a variable."""
        prefix, variables = self.identity(user)
        settings = [f"{name}={value}"
                    for name, value in {**variables, **self.env, **(env or {})}.items()
                    if value is not None]
        words = ["/bin/sh", "-c", command] if isinstance(command, str) else command
        # A shell starts background commands with SIGINT ignored.
        line = shell_line([*prefix, "/usr/bin/env", "-i", "--default-signal", *settings, *words])
        job = Job(self, self.mkdtemp("job"), shell_line(command))
        (job.folder / "script").write_text(
            f"echo $$ >{shlex.quote(str(job.folder))}/pid\n"
            f"cd {shlex.quote(str(cwd or self.shared))} && exec {line}\n")
        self.launch(job.folder)
        self.jobs.append(job)
        return job

    def run(self, command: Any, check: bool = True, timeout: float = TIMEOUT,
            **options: Any) -> "subprocess.CompletedProcess[str]":
        """Run to the end; options as for start(). A failure raises unless check is false."""
        return self.start(command, **options).wait(check, timeout)

    def wait_listening(self, port: int) -> None:
        """Wait until a TCP port is open, without using up the server's one connection."""
        self.run(f"until grep -q ':{port:04X} 0*:0000 0A' /proc/net/tcp /proc/net/tcp6; "
                 "do sleep 0.5; done")

    def run_pair(self, command: list[Any], port: int = 18515,
                 **options: Any) -> tuple[str, Job, Job]:
        """Run a server, and the same command as its client. Returns the client's output too."""
        server = self.start(command, **options)
        self.wait_listening(port)
        client = self.start([*command, "127.0.0.1"], **options)
        output = client.wait().stdout
        server.wait()
        return output, server, client

    def kill_jobs(self, keep: int = 0) -> None:
        """End what is still running of all but the first jobs."""
        for job in self.jobs[keep:]:
            job.kill()
        del self.jobs[keep:]


class Host(Machine):
    """This machine, with /run/lttng, /dev/shm and a home of its own.

    An LTTng daemon inside sees no program outside, and a program inside no daemon outside.
    """

    # In a chroot / may be no mount point: it then stays shared, hence the umount.
    HOLD = """
        mkdir -p /run/lttng 2>/dev/null
        for dir in /run/lttng /dev/shm; do
            [ -d $dir ] || continue
            mount --make-private "$(stat -c %m $dir)" 2>/dev/null
            mount -t tmpfs tmpfs $dir || exit
        done
        echo ready
        read -r _
        umount -l /run/lttng /dev/shm 2>/dev/null
    """

    def __init__(self, shared: Path):
        super().__init__(shared)
        self.home = self.mkdtemp("home")
        self.children: list["subprocess.Popen[bytes]"] = []
        unprivileged = os.geteuid() != 0
        self.holder = subprocess.Popen(
            ["unshare", "--mount", "--propagation=unchanged",
             *(["--map-current-user", "--keep-caps"] if unprivileged else []),
             "sh", "-c", self.HOLD], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if not self.holder.stdout or not self.holder.stdout.readline():
            raise Failure("cannot make a private mount namespace for LTTng")
        # Commands run in the namespaces of this process.
        self.mounts_of = self.holder.pid

    @property
    def enter(self) -> list[str]:
        return ["nsenter", f"--target={self.mounts_of}", "--mount", "--root", "--wd",
                *(["--user", "--preserve-credentials"] if os.geteuid() else [])]

    def identity(self, user: bool) -> tuple[list[str], dict[str, str]]:
        if user and os.geteuid() == 0:
            return (["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"],
                    {"HOME": str(self.home), "USER": "nobody"})
        return [], {"HOME": str(self.home)}

    def launch(self, folder: Path) -> None:
        self.children.append(subprocess.Popen(
            [*self.enter, "sh", "-c",
             'cd "$0"; setsid sh script >stdout 2>stderr & wait $!; echo $? >status', folder],
            stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True))

    def close(self) -> None:
        self.kill_jobs()
        for child in self.children:
            child.wait()
        # A recorder outlives its killed `record`, and still writes to the folder that goes next.
        subprocess.run(["timeout", "10", "sh", "-c",
                        f"while pgrep --ns {self.holder.pid} --nslist mnt --runstates R,S,D "
                        "rdma-recorder; do sleep 0.05; done"], stdout=subprocess.DEVNULL)
        self.holder.communicate()
