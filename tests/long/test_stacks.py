# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Many dumps of one busy program; Python's frames; another compiler's debug information."""
from lib.conda import conda_prefix
from lib.dump import Dump
from lib.readers import explain
from lib.stacks import PLACES, dump_while_busy, functions, line_of, start_places
from lib.util import run

SCRIPT = """import threading, time
def prefetch():
    time.sleep(1000)
def load_batch():
    print("ready", flush=True)
    time.sleep(1000)
threading.Thread(target=prefetch).start()
load_batch()
"""


def test_10000_dumps_go_unnoticed(host, capsys):
    said = dump_while_busy(host, 10000, 6)
    with capsys.disabled():
        print(f"\n{said}")


def test_py_spy_gives_pythons_frames(host):
    script = host.mkdtemp() / "train.py"
    script.write_text(SCRIPT)
    pid = start_places(host, "/usr/bin/python3", script)
    assert "train.py" not in Dump(host, pid).text
    dump = Dump(host, pid, env={"PATH": f"{conda_prefix('py-spy=0.4.2')}/bin:{host.env['PATH']}"})
    assert "< load_batch (train.py:6) < <module> (train.py:8) [asleep]" in dump.text
    assert "< prefetch (train.py:3) < run (threading.py" in dump.text


def test_clang_writes_no_index_of_addresses(host):
    program = host.mkdtemp() / "places"
    run("clang", "-g", "-O2", "-pthread", "-o", program, PLACES)
    frames = explain(Dump(host, start_places(host, program, "lock")).folder)["stacks"][0]["frames"]
    assert functions(frames)[-3:] == ["load_batch", "step", "main"]
    assert frames[-3]["line"] == line_of("locked")
