# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Running `doctor --self-test`, also with a tool that is led astray."""
import json
from pathlib import Path
from typing import Any

from .machine import Machine

FACTS = {"tool", "system", "libibverbs", "device", "port", "loopback", "provider"}
MISTAKES = ["large-qp", "short-receive", "no-receive", "local-range", "remote-range",
            "unready-peer"]
COUNTS = {"sends", "receives", "completions", "srq-receives"}
CHECKS = {"events", "healthy", *MISTAKES, "idle", "hang", *COUNTS}
ASSUMPTIONS = {"rnr-counter", "partition", "polled-error", "failed-qp"}
# Each case, and one that runs in its place.
WRONG_CASES = {**dict(zip(MISTAKES, [*MISTAKES[1:], "healthy"])), "healthy": "local-range",
               "idle": "hang", "hang": "idle", "partition": "healthy", "polled-error": "idle"}


class SelfTest:
    """One run to its end. `left` is what it left in its temporary folder."""

    def __init__(self, machine: Machine, *words: str, tool: Any = "rdma-trace",
                 user: bool = False, **env: Any):
        scratch = machine.mkdtemp()
        self.result = machine.run([tool, "doctor", "--self-test", "--json", *words], check=False,
                                  user=user, env={"TMPDIR": scratch, **env})
        self.checks = {check["check"]: check for check in json.loads(self.result.stdout)["checks"]}
        self.lines = "\n".join(f"{check['status']} {name}: {check['detail']}"
                               for name, check in self.checks.items())
        self.left = list(scratch.iterdir())
        assert self.result.returncode == bool(self.having("broken"))

    def having(self, status: str) -> set[str]:
        return {name for name, check in self.checks.items() if check["status"] == status}

    def __getitem__(self, name: str) -> str:
        return str(self.checks[name]["detail"])

    def assert_passed(self, skipped: set[str]) -> None:
        assert self.having("skipped") == skipped, self.lines
        assert self.having("ok") == (FACTS | CHECKS | ASSUMPTIONS) - skipped, self.lines
        assert not self.left


def bundle(machine: Machine, prologue: str = "") -> Path:
    """A bundle's rdma-trace, whose script runs the prologue first. It may call `real WORDS`."""
    script = machine.mkdtemp() / "bundle/rdma-trace"
    machine.run(["rdma-trace", "bundle", script.parent])
    if prologue:
        real = script.rename(script.with_name("real"))
        script.write_text(f'#!/bin/bash\nreal() {{ {real} "$@"; }}\n{prologue}\nexec {real} "$@"\n')
        script.chmod(0o755)
    return script


def running_instead(cases: dict[str, str]) -> str:
    """A prologue. The last word of a case's command line is in a folder of the case's name."""
    arms = "".join(f'*/{name}/outcome) set -- doctor --case {other} "${{@:4}}" ;;\n'
                   for name, other in cases.items())
    return f'[[ $2 == --case ]] && case ${{*: -1}} in\n{arms}esac\n'


def add_to_soft_port(soft: Machine, files: dict[str, str]) -> None:
    """Give the software mlx5's port more files in sysfs."""
    port = Path(soft.run(["printenv", "SYSFS_PATH"]).stdout.strip(),
                "class/infiniband/mlx5_0/ports/1")
    copy = soft.mkdtemp() / "port"
    soft.run(["cp", "-r", port, copy])
    for name, text in files.items():
        (copy / name).parent.mkdir(exist_ok=True)
        (copy / name).write_text(f"{text}\n")
    soft.run(["mount", "--bind", copy, port])
