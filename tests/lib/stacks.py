# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""places.c, and the stacks in the readers' JSON."""
import os
import re
from pathlib import Path
from typing import Any

from .machine import Machine
from .util import TOP, run

PLACES = TOP / "tests/lib/places.c"


def build_places(machine: Machine, *flags: str) -> Path:
    program = machine.mkdtemp("places") / "places"
    run("gcc", "-pthread", *(flags or ["-g", "-O2"]), "-o", program, PLACES)
    return program


def start_places(machine: Machine, *command: Any, **how: Any) -> int:
    job = machine.start(list(command), **how)
    job.wait_for("ready")
    return job.pid


def line_of(comment: str, source: Path = PLACES) -> int:
    [number] = [number for number, line in enumerate(source.read_text().splitlines(), 1)
                if line.endswith(f"/* {comment} */")]
    return number


def functions(frames: Any) -> list[str]:
    return [frame["function"] for frame in frames]


def dump_while_busy(machine: Machine, dumps: int, at_once: int) -> str:
    """Dumps `undisturbed` that often, kills every fifth dump half-way, and returns what it says."""
    folder = machine.mkdtemp("busy")
    os.mkfifo(folder / "input")
    with open(os.open(folder / "input", os.O_RDWR), "w"):
        job = machine.start(f"exec undisturbed <{folder}/input")
        job.wait_for("working")
        (folder / "dump").write_text(f"""
            [ $(($1 % 5)) = 0 ] && limit=0.0$(($1 / 5 % 7 + 3)) || limit=60
            timeout -s KILL $limit rdma-trace dump --pause 0.1 --pid {job.pid} -o $1 >/dev/null
            echo $?
            rm -rf $1""")
        statuses = machine.run(f"seq {dumps} | xargs -n 1 -P {at_once} sh dump", cwd=folder,
                               timeout=60 + dumps).stdout.split()
    assert (statuses.count("0"), statuses.count("137")) == (dumps - dumps // 5, dumps // 5)
    said = job.wait().stdout.splitlines()[-1]
    assert int(re.findall(r"(\d+) stops", said)[0]) > dumps / 10, said
    return said
