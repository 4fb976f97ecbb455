# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""rdma-trace's help, man pages and bash completion."""
import re
import shlex

import pytest

from lib.build import shared_build
from lib.util import TOP, run

SOURCE = TOP / "trace-subpkg/rdma-trace"
COMMANDS = ["bundle", "doctor", "dump", "explain", "export", "list", "record", "redact",
            "report", "snapshot", "top"]


@pytest.fixture
def tool(build):
    return lambda *words, **how: run(build.bin / "rdma-trace", *words, **how)


def test_help_and_version(tool):
    assert re.findall(r"^  ([a-z]+)  ", tool("--help").stdout, re.M) == COMMANDS
    assert tool("help", "record").stdout == tool("RECORD", "-h").stdout
    assert re.fullmatch(r"rdma-trace for rdma-core [\d.]+, trace format \d+\n",
                        tool("--version").stdout)


@pytest.mark.parametrize("words, cause", [
    ([], "Usage:"), (["recrod"], 'no command "recrod"'), (["--loud"], 'no option "--loud"'),
    (["doctor", "a", "b"], "one program"), (["list", "--json", "--markdown"], "choose one")])
def test_a_wrong_command_line(tool, words, cause):
    result = tool(*words, check=False)
    assert (result.returncode, result.stdout) == (2, "") and cause in result.stderr


def test_output_that_cannot_be_written(build):
    result = run("sh", "-c", '"$0" list >/dev/full', build.bin / "rdma-trace", check=False)
    assert result.returncode == 2 and "No space left" in result.stderr


def rendered(name):
    page, = [*SOURCE.rglob(f"{name}.1"),
             *(shared_build().path / "rdma-core").rglob(f"{name}.1")]
    result = run("groff", "-man", "-Tascii", "-ww", "-P-cbou", "-rLL=400n", page)
    assert not result.stderr
    return result.stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_the_man_pages_name_every_option(tool, command):
    page = rendered(f"rdma-trace-{command}")
    options = re.findall(r"^  (?:-., )?(--[a-z-]+)", tool(command, "--help").stdout, re.M)
    assert [option for option in options if option not in page] in ([], ["--help"])
    assert f"rdma-trace-{command}(1)" in rendered("rdma-trace")


def test_the_man_page_of_explain_has_every_cause(build):
    causes = re.findall(r'^CAUSE\(\w+, "(.*?)"', (SOURCE / "explain/causes.h").read_text(), re.M)
    section = rendered("rdma-trace-explain").partition("CAUSES")[2].partition("EXIT STATUS")[0]
    # The margin depends on groff's version.
    margin = re.search(r"^ +", section, re.M)[0]
    assert causes and re.findall(rf"^{margin}(\S+)", section, re.M) == causes


@pytest.mark.parametrize("line, wanted", [
    ("re", ["record", "redact", "report"]),
    ("record --fl", ["--flight", "--flight-idle", "--flight-on"]),
    ("record --backend ", ["lttng", "ring"]),
    ("record --level ", ["debug", "info", "warning"]),
    ("record --level=i", ["info"]),
    ("record -e mlx5,dereg_m", ["mlx5,dereg_mr", "mlx5,dereg_mr_failed"]),
    ("record --flight-on dereg", ["dereg_mr_failed"]),
    ("record -o tr", ["traces"]),
    ("record -o x --flight lttng-rel", ["lttng-relayd"]),
    ("record --relay=host -- lttng-rel", ["lttng-relayd"]),
    ("record -- cat trace.", ["trace.txt"]),
    ("report --j", ["--json"]),
    ("explain tr", ["traces"]),
    ("list uma", ["umad"]),
    ("top --pro", ["--prometheus"]),
    ("top --sort lat", ["latency"]),
    ("top --interval ", []),
    ("top --user roo", ["root"]),
    ("top --textfile trace.", ["trace.txt"]),
    ("nonsense --", []),
])
def test_completion(build, tmp_path, line, wanted):
    (tmp_path / "traces").mkdir()
    (tmp_path / "trace.txt").touch()
    line = f"rdma-trace {line}"
    words = re.findall(r"=|[^ =]+|(?<= )$", line)
    result = run("bash", "-c", f"""
        . /usr/share/bash-completion/bash_completion
        . {SOURCE}/completion.bash
        compopt() {{ :; }}
        COMP_LINE={shlex.quote(line)} COMP_POINT={len(line)} COMP_CWORD={len(words) - 1}
        COMP_WORDS=({shlex.join(words)})
        _rdma_trace rdma-trace
        echo "${{COMPREPLY[@]}}"
    """, env=build.env, cwd=tmp_path)
    assert (sorted(set(result.stdout.split())), result.stderr) == (wanted, "")
