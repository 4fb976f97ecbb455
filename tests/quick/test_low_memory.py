# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A reader that runs out of memory says so, and leaves nothing half written."""
import os
import resource
import signal
import subprocess

import pytest

from lib.fake import REM_ACCESS_ERR
from lib.record import Record, failed_send, fake_line, sends
from lib.util import TIMEOUT, run, wait_until

READERS = ["report --json", "explain --json", "export", "export -o made", "redact -o made"]
STEP = 1 << 20


@pytest.fixture(params=["sound", "damaged"])
def trace(request, host):
    """A damaged one goes through libbabeltrace2."""
    folder = Record(host, fake_line(*sends(100), *failed_send(1, REM_ACCESS_ERR))).wait().folder
    if request.param == "damaged":
        with next(folder.glob("ring/requests_*")).open("r+b") as file:
            file.truncate(10000)
    return folder


def start(build, words, folder, limit=resource.RLIM_INFINITY, **how):
    return subprocess.Popen(
        [build.bin / "rdma-trace", *words], cwd=folder, text=True, stderr=subprocess.PIPE,
        # The heap then grows by single pages, so that small allocations fail too.
        env={**os.environ, "TMPDIR": str(folder), "MALLOC_TOP_PAD_": "0"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)), **how)


def attempt(build, words, folder, limit=resource.RLIM_INFINITY):
    """The status, standard output and standard error, and the names of what was left."""
    folder.mkdir()
    with (folder / "stdout").open("w") as stdout:
        process = start(build, words, folder, limit, stdout=stdout)
        stderr = process.communicate(timeout=TIMEOUT)[1]
    return (process.returncode, (folder / "stdout").read_text(), stderr,
            sorted(path.name for path in folder.iterdir()))


def least_to_start(build, folder):
    """Below this, the dynamic linker or a library's constructor gives up."""
    low, high = 0, 1 << 30
    while high - low > 4096:
        middle = (low + high) // 2
        if attempt(build, ["--version"], folder / f"start-{middle}", middle)[0]:
            low = middle
        else:
            high = middle
    # libstdc++ sets memory aside if it can, and then another constructor may lack it.
    return max([high] + [limit + 4096 for limit in range(high, high + (128 << 10), 4096)
                         if attempt(build, ["--version"], folder / f"above-{limit}", limit)[0]])


def test_each_limit_gives_the_whole_answer_or_a_clear_failure(build, trace, tmp_path):
    least = least_to_start(build, tmp_path)
    for number, reader in enumerate(READERS):
        words = [*reader.split(), trace]
        whole = attempt(build, words, tmp_path / str(number))
        limit, step = least + 8192, 32768
        while (result := attempt(build, words, tmp_path / f"{number}-{limit}", limit)) != whole:
            status, stdout, stderr, left = result
            assert (status, stdout, left) == (2, "", ["stdout"]), (reader, stderr)
            assert "rdma-trace: out of memory\n" in stderr
            limit, step = limit + step, min(2 * step, STEP)
        assert limit > least + 8192


def test_a_reader_that_the_kernel_kills_leaves_no_output(build, host, tmp_path):
    folder = Record(host, fake_line(*sends(1))).wait().folder
    (folder / "ring" / "requests_0_9").write_text("a warning, which blocks on the full pipe")
    reading, writing = os.pipe2(os.O_NONBLOCK)
    with pytest.raises(BlockingIOError):
        while True:
            os.write(writing, b"\n" * 4096)
    for end in reading, writing:
        os.set_blocking(end, True)
    process = subprocess.Popen([build.bin / "rdma-trace", "export", "-o", "made", folder],
                               cwd=tmp_path, stderr=writing)
    os.close(writing)
    wait_until((tmp_path / "made").exists, "the output")
    worker = run("pgrep", "-P", process.pid).stdout
    # The temporary file is opened after the output.
    wait_until(lambda: run("find", f"/proc/{int(worker)}/fd", "-lname", "*(deleted)", "-lname",
                           "*/rdma-trace-*", check=False).stdout, "the reading to begin")
    os.kill(int(worker), signal.SIGKILL)
    with os.fdopen(reading) as stderr:
        assert "most likely by the kernel for lack of memory" in stderr.read()
    assert process.wait() == 2 and not (tmp_path / "made").exists()
