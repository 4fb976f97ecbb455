# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Running `rdma-trace report` and `explain` on this machine, and making traces for them."""
import json
import re
import struct
import tempfile
from pathlib import Path
from typing import Any

from .build import shared_build
from .lttng import Daemon
from .util import TIMEOUT, run


def rdma_trace(*arguments: Any, **options: Any) -> Any:
    return run(shared_build().bin / "rdma-trace", *arguments, check=False, timeout=TIMEOUT,
               **options)


def report(*folders: Path) -> Any:
    result = rdma_trace("report", "--json", *folders)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def explain(*folders: Path) -> Any:
    result = rdma_trace("explain", "--json", *folders)
    assert result.returncode in (0, 1), result.stderr
    document = json.loads(result.stdout)
    assert result.returncode == bool(document["findings"])
    return document


def diagnoses(explained: Any) -> Any:
    """The findings, or else the advice."""
    return explained["findings"] or explained["advice"]


def redacted(*folders: Path) -> Path:
    copy = Path(tempfile.mkdtemp(dir=folders[0].parent)) / "public"
    result = rdma_trace("redact", "-o", copy, *folders)
    assert result.returncode == 0, result.stderr
    return copy


def findings(*folders: Path) -> list[str]:
    """Each as "CAUSE: SUMMARY"."""
    found = explain(*folders)["findings"]
    assert all(finding["evidence"] and finding["fix"] for finding in found)
    return [f"{finding['cause']}: {finding['summary']}" for finding in found]


def record_each(daemon: Daemon, lines: list[str]) -> list[tuple[str, list[Path]]]:
    """Run the command lines in turn, in one recording.

    Returns each one's output, and a trace for each of its processes in the order of their pids.
    """
    folder = daemon.machine.mkdtemp("each")
    where = ["--userspace", "--session", folder.name]
    daemon.lttng(["create", folder.name, "--output", folder],
                 ["enable-channel", *where, "--buffers-pid", "events"],
                 ["enable-event", *where, "--channel=events", "rdma_core_*"],
                 ["start", folder.name])
    outputs = []
    for number, line in enumerate(lines):
        # A trace's folder is named after its process, and that after the link.
        program, _, arguments = line.partition(" ")
        outputs.append(daemon.machine.run(
            f"ln -s $(command -v {program}) run{number} && ./run{number} {arguments}",
            cwd=folder, check=False, timeout=900).stdout)
    daemon.lttng(["destroy", folder.name])
    return [(output, sorted(folder.glob(f"ust/pid/run{number}-*"),
                            key=lambda path: int(path.name.split("-")[1])))
            for number, output in enumerate(outputs)]


def excerpt(trace: Path, begin: str, end: str) -> Path:
    """A new trace with the events between two times."""
    folder = trace.parents[2] / f"{trace.name}-{begin}"
    run("babeltrace2", trace, f"--begin={begin}", f"--end={end}", "--output-format=ctf",
        f"--output={folder}")
    # It declares only the events that occur, as if the others had been switched off.
    [metadata] = folder.rglob("metadata")
    text = metadata.read_text()
    names = re.findall(r'name = ("rdma_core_.*");', metadata_text(trace / "metadata"))
    metadata.write_text(text + "".join(
        f"event {{ name = {name}; stream_id = 0; id = {1000 + number}; }};\n"
        for number, name in enumerate(names) if name not in text))
    return folder


def split(output: str, traces: list[Path]) -> list[list[Path]]:
    """A run's traces for each of its cases."""
    marks = re.findall(r"^mark (.*)", output, re.M)
    return [[excerpt(trace, begin, end) for trace in traces]
            for begin, end in zip(marks, marks[1:])] or [traces]


def record_cases(daemon: Daemon, cases: list[tuple[str, str]]) -> dict[tuple[str, str], list[Path]]:
    """Each case is a command and its words for tests/programs/common/cases.h.

    Those of one command run in one process, whose trace is then cut up.
    """
    groups: dict[str, list[str]] = {}
    for command, words in cases:
        groups.setdefault(command, []).append(words)
    lines = [f"{command} {' , '.join(group)}" for command, group in groups.items()]
    traces = {}
    for (command, group), result in zip(groups.items(), record_each(daemon, lines)):
        parts = split(*result)
        assert len(parts) == len(group), result
        traces.update({(command, words): part for words, part in zip(group, parts)})
    return traces


def metadata_text(file: Path) -> str:
    """LTTng wraps it in packets."""
    data, text = file.read_bytes(), b""
    while data.startswith(b"\x57\x1d\xd1\x75"):
        content, size = struct.unpack_from("<II", data, 24)
        text, data = text + data[37:content // 8], data[size // 8:]
    return (text + data).decode()


def edit_metadata(folder: Path, pattern: str, replacement: Any) -> None:
    """Change the metadata of each trace under folder."""
    for file in folder.rglob("metadata"):
        changed, count = re.subn(pattern, replacement, metadata_text(file))
        assert count, f"{file} lacks {pattern}"
        file.write_text(changed)
