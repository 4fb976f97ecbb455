# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""`record --check`: its options, its key, and its preload. tests/guest has the findings."""
import pytest

from lib.readers import explain
from lib.record import Record
from lib.util import run

SEND = ("printf '%s\\n' 'request wr_id=1 sge=64 opcode=2 flags=2' post_send execute poll_cq | "
        "fake-verbs mlx5_0")
# What a patcher finds in the whole process must be libc's own code.
LOOK_UP = """
import ctypes
for name in "mmap munmap mremap madvise shmat shmdt brk sbrk".split():
    found, libcs = (ctypes.cast(ctypes.CDLL(each)[name], ctypes.c_void_p).value
                    for each in (None, "libc.so.6"))
    assert found == libcs, name
assert "librdma-core-trace-check" in open("/proc/self/maps").read()
"""


@pytest.mark.parametrize("options, word", [
    (["--no-preload"], "--no-preload"), (["--level", "info"], "--level"),
    (["-e", "reg_mr"], "--events"), (["--backend", "lttng"], "lttng"), (["--pid", "1"], "--pid")])
def test_what_it_cannot_work_with_is_refused(host, options, word):
    said = Record(host, ["true"], "--check", *options).wait(2).job.stderr
    assert "--check" in said and word in said


def test_without_it_nothing_is_checked(host):
    record = Record(host, f"{SEND}; env", env={"RDMA_CORE_TRACE_CHECK": "0" * 32}).wait()
    assert record.trace.named("post_send") and not record.trace.named("check_site")
    assert "trace-check" not in record.job.stdout


def test_a_digest_depends_on_a_key_that_the_trace_lacks(host):
    homes = [host.mkdtemp("home") for _ in range(2)]
    records = [Record(host, SEND, "--check", env={"XDG_CACHE_HOME": home}).wait()
               for home in (homes[0], *homes)]
    first, again, other = ((each["digest"], each["key_id"])
                           for each in (record.trace.one("sent_digest") for record in records))
    assert first == again and first[0] != other[0] and first[1] != other[1]
    path = homes[0] / "rdma-core-trace/check-key"
    assert path.stat().st_mode & 0o777 == 0o600
    assert not any(path.read_bytes() in file.read_bytes()
                   for file in records[0].folder.rglob("*") if file.is_file())


def test_a_look_up_passes_the_preload_by(host):
    Record(host, ["python3", "-c", LOOK_UP], "--check").wait()


def test_a_process_without_the_preload_says_so(host):
    record = Record(host, f"unset LD_PRELOAD; {SEND}", "--check").wait()
    assert record.trace.named("sent_digest")
    assert any("its preload was not loaded" in note for note in explain(record.folder)["notes"])


def test_memory_that_cannot_be_read_is_left_alone(host):
    record = Record(host, ["fake-unreadable"], "--check", "--max-size", "0").wait()
    [device, on_demand] = record.trace.named("reg_mr").column("mr")[1:3]
    lost = record.trace.named("pages_lost").column("mr")
    assert len(set(lost)) == 23 and device not in lost and on_demand not in lost
    assert len(record.trace.named("stale_request")) == 23


def test_a_bundle_can_check(host):
    bundle = host.mkdtemp("bundle") / "tool"
    host.run(["rdma-trace", "bundle", bundle])
    host.run([bundle / "rdma-trace", "record", "--check", "-o", bundle / "trace", "--",
              "grep", f"{bundle}/.*trace-check", "/proc/self/maps"])


def test_a_program_with_a_sanitizer_runs(host):
    program = host.mkdtemp("asan") / "program"
    for link in ([], ["-static-libasan"]):
        run("gcc", "-fsanitize=address", *link, "-o", program, "-x", "c", "-",
            input="#include <stdlib.h>\nint main(void) { free(malloc(1 << 20)); return 7; }")
        Record(host, [program], "--check").wait(7)


@pytest.mark.parametrize("scenario", [
    "fork-storm", "odd-children", "fork-during-first-open", "fork-during-later-opens", "chroot",
    "main-leaves-first", "exit-while-posting", "sigwait"])
def test_an_awkward_host_runs_as_it_does_unchecked(host, scenario):
    record = Record(host, ["awkward", scenario], "--check").wait()
    assert record.job.stdout == host.run(["awkward", scenario]).stdout


def test_threads_that_make_and_destroy_queues_get_their_results(host):
    record = Record(host, "sleep 1 | fake-load", "--check", "--max-size", "8M").wait()
    assert record.notes["counts"]["rdma_core_verbs:remote_access"]
    assert explain(record.folder)["findings"] == []
