# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The stacks in a dump, and those of failed calls in a recording."""
import os
import random
import socket
import struct
from pathlib import Path

import pytest

from lib.dump import Dump
from lib.fake import REM_ACCESS_ERR
from lib.readers import explain, rdma_trace, redacted
from lib.record import Record, failed_send, fake_line, sends
from lib.stacks import build_places, dump_while_busy, functions, line_of, start_places
from lib.util import run, wait_until

FLUSHED = 5
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to mount")


def first_group(host, pid, *options, **how):
    return explain(Dump(host, pid, *options, pause=0.3, **how).folder)["stacks"][0]


def switches(pid):
    return [line for task in Path(f"/proc/{pid}/task").iterdir()
            for line in (task / "status").read_text().splitlines()
            if line.startswith("voluntary_ctxt")]


def asleep(host, *command, **how):
    pid = start_places(host, *command, **how)
    wait_until(lambda: all(") S " in (task / "stat").read_text()
                           for task in Path(f"/proc/{pid}/task").iterdir()), "it to sleep")
    return pid


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -fno-omit-frame-pointer -no-pie"])
def test_a_sleeping_thread_is_not_woken(host, flags):
    pid = asleep(host, build_places(host, "-g", *flags.split()), "lock", 3)
    before = switches(pid)
    dump = Dump(host, pid)
    assert switches(pid) == before
    assert (f"pthread_mutex_lock < load_batch (places.c:{line_of('locked')}) < "
            f"step (places.c:{line_of('loading')}) < main (places.c:{line_of('stepping')}) "
            "[blocked on a lock] and 3 idle helper threads") in dump.text
    main, helpers = explain(dump.folder)["stacks"]
    assert main["frames"][-1]["module"] == "places" and main["processes"][0]["pid"] == pid
    assert (functions(helpers["frames"])[-2:], helpers["threads"]) == (["poll", "help"], 3)


@pytest.mark.parametrize("how, activity, last", [
    ("spin", "running", ["step"]), ("clock", "running", ["step"]),
    ("deep", "running", ["descend"] * 21 + ["step"]),
    ("write", "doing I/O", ["write", "save", "step"]), ("sleep", "asleep", ["sleep", "step"])])
def test_what_a_thread_does(host, how, activity, last):
    group = first_group(host, start_places(host, build_places(host), how))
    assert group["activity"] == activity
    assert functions(group["frames"])[-1 - len(last):] == [*last, "main"]


BELOW_SHARED_MEMORY = """
import ctypes, mmap, time
libc, size = ctypes.CDLL(None), 1 << 20
libc.mmap.restype = word = ctypes.c_void_p
start = libc.mmap(None, 2 * size, 3, mmap.MAP_PRIVATE | mmap.MAP_ANON, -1, 0)
fixed = 0x10
libc.mmap(word(start + size), size, 3, mmap.MAP_SHARED | mmap.MAP_ANON | fixed, -1, 0)
attributes = ctypes.create_string_buffer(256)
libc.pthread_attr_init(attributes)
libc.pthread_attr_setstack(attributes, word(start), size)
libc.pthread_create(ctypes.byref(word()), attributes, libc.pause, None)
print(start + size, flush=True)
time.sleep(600)
"""


def test_what_follows_a_stack_is_not_touched(host):
    program = host.start(["/usr/bin/python3", "-c", BELOW_SHARED_MEMORY])
    shared = int(wait_until(lambda: program.stdout, "the thread to start"))
    assert len(explain(Dump(host, program.pid).folder)["stacks"]) == 2
    after = Path(f"/proc/{program.pid}/smaps").read_text().partition(f"\n{shared:x}-")[2]
    assert after.partition("Rss:")[2].split()[0] == "0"


def test_a_thread_is_unwound_from_a_plt_entry(host):
    """About one sample in four is in it."""
    pid = start_places(host, build_places(host), "calls")
    for _ in range(8):
        dump = Dump(host, pid, pause=0.3)
        callers = {frame["frame"]: frame.get("caller") for frame in dump.notes["frames"]}
        assert all(callers[frame] for frame in dump.trace.named("thread_stack").column("frame"))


def test_no_stop_never_stops(host):
    pid = start_places(host, build_places(host), "spin")
    before = switches(pid)
    group = first_group(host, pid, "--no-stop")
    assert (group["frames"], group["activity"], switches(pid)) == ([], "running", before)
    assert first_group(host, pid)["frames"] and switches(pid) != before


def test_a_busy_program_cannot_tell(host):
    dump_while_busy(host, 40, 2)


@as_root
def test_files_that_only_a_container_has(host):
    program, folder = build_places(host), host.mkdtemp("inside")
    pid = asleep(host, "unshare", "--mount", "sh", "-c", f"mount -t tmpfs none {folder}; "
                 f"mv {program} {folder}; exec {folder}/places sleep")
    (folder / "places").write_bytes(Path("/bin/true").read_bytes())
    dump = Dump(host, pid)
    os.kill(pid, 9)
    assert explain(dump.folder)["stacks"][0]["frames"][-2]["line"] == line_of("sleeping")


def test_a_library_that_was_upgraded_since(host):
    folder = host.mkdtemp()
    libc = folder / "libc.so.6"
    libc.write_bytes(Path(run("gcc", "-print-file-name=libc.so.6").stdout.strip()).read_bytes())
    pid = asleep(host, build_places(host), "sleep", env={"LD_PRELOAD": libc}, user=True)
    libc.unlink()
    os.mkfifo(libc)
    frames = first_group(host, pid, user=True)["frames"]
    assert functions(frames)[-3:] == ["sleep", "step", "main"]
    assert frames[0]["module"] == "libc.so.6"


def test_separate_debug_information_is_read_but_never_fetched(host):
    program = build_places(host)
    debug = program.with_suffix(".debug")
    run("objcopy", "--only-keep-debug", program, debug)
    run("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", program)
    pid = asleep(host, program, "sleep")
    assert first_group(host, pid)["frames"][-2]["line"] == line_of("sleeping")
    debug.unlink()
    with socket.create_server(("127.0.0.1", 0)) as server:
        frames = first_group(host, pid, env={
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.getsockname()[1]}"})["frames"]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert frames[-1]["function"] is None and frames[-1]["offset"]


def test_a_damaged_module_costs_no_more_than_its_names(host):
    program = build_places(host)
    whole = program.read_bytes()
    # What follows the last segment is not loaded, so the program still runs.
    first, = struct.unpack_from("<Q", whole, 32)
    count, = struct.unpack_from("<H", whole, 56)
    loaded = max(sum(struct.unpack_from("<Q16xQ", whole, first + 56 * index + 8))
                 for index in range(count))
    for seed in range(10):
        chance = random.Random(seed)
        copy = program.with_name(f"copy{seed}")
        copy.write_bytes(whole[:loaded] + bytes(
            chance.randrange(256) if chance.random() < 0.02 else byte for byte in whole[loaded:]))
        copy.chmod(0o755)
        assert "sleep" in functions(first_group(host, asleep(host, copy, "sleep"))["frames"])


def test_redact_covers_names_and_paths(host):
    copy = redacted(Dump(host, asleep(host, build_places(host), "lock")).folder)
    everything = b"".join(file.read_bytes() for file in copy.rglob("*") if file.is_file())
    assert b"places" not in everything and b"load_batch" not in everything
    [group] = explain(copy)["stacks"]
    assert group["activity"] == "blocked on a lock" and group["frames"][-1]["function"] == "main"


@pytest.mark.parametrize("options", [[], ["--flight"]])
def test_a_failed_completion_has_its_stack_and_a_flush_none(host, options):
    line = fake_line(*sends(1), *failed_send(2, REM_ACCESS_ERR), *failed_send(3, FLUSHED))
    record = Record(host, line, *options).wait()
    events = record.trace.named("call_stack").column("event")
    assert events.count("completion_failed") == 1 and "post_send" not in events
    assert {"open_device", "reg_mr", "create_cq", "create_qp"} < set(events)
    [finding] = explain(record.folder)["findings"]
    assert functions(finding["stack"])[-1] == "main"
    assert finding["stack"][-1]["file"].endswith("fake_verbs.c") and finding["stack"][-1]["line"]
    assert "\n  At: " in rdma_trace("explain", record.folder).stdout
    assert functions(explain(redacted(record.folder))["findings"][0]["stack"])[-1] == "main"


def test_stacks_bring_no_library_into_the_program(host):
    record = Record(host, "fake-verbs mlx5_0 <&- | head -n 1 >/dev/null", env={"LD_DEBUG": "files"})
    record.wait()
    assert record.trace.named("call_stack")
    assert "libgcc_s.so.1 [0];  dynamically loaded" not in record.job.stderr
