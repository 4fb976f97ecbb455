# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""rdma-trace record on libraries that have no shim, or a shim of another release."""
import re
import struct

import pytest

from lib.build import release
from lib.fake import DEVICES, request
from lib.record import Record, fake_line, sends
from lib.util import run, shell_line
from safety.builds import LIBRARY, install, stock_env

PRELOAD = "rdma-core-trace/librdma-core-trace-preload.so"
# What differs between two runs of one program.
VARYING = re.compile("duration_ns|pid|context|mappings|.*(pd|mr|mw|cq|qp|srq|ah|channel|addr|iova)")
SCRIPT = [request(1, 8, 16), "post_send", request(2, 8), "wr_complete", "execute",
          "execute status=10", "poll_cq", "post_recv wr_id=5 sge=8", "refuse_qp error=12"]
OBJECTS = ["open_device", "alloc_pd", "reg_mr", "create_cq", "destroy_cq", "dereg_mr", "dealloc_pd",
           "close_device"]


def verbs_events(record):
    return [(event.name, {key: value for key, value in event.items() if not VARYING.fullmatch(key)})
            for event in record.wait().trace if event.name.startswith("rdma_core_verbs")]


def calls(record):
    return [event.name.split(":")[1] for event in record.wait().trace if "duration_ns" in event]


def every_way(device):
    script = shell_line(["printf", r"%s\n", *SCRIPT])
    return f"{script} | fake-verbs {device}; {script} | fake-verbs {device} direct"


@pytest.mark.parametrize("line", ["awkward allocate", *map(every_way, DEVICES)],
                         ids=["objects", *DEVICES])
def test_the_same_events_as_with_the_shim(host, build, line):
    ours, stock = (verbs_events(Record(host, line, env=env)) for env in ({}, stock_env(build)))
    assert stock == ours and len(ours) > 20
    assert verbs_events(Record(host, line, "--no-preload")) == ours


def test_through_lttng_too(host, build):
    record = Record(host, fake_line(*sends(2)), backend="lttng", env=stock_env(build))
    assert record.wait().posted == [1, 2] and not record.trace.named("rdma_core_mlx5:post_send")


@pytest.mark.parametrize("command, wanted", [
    ("verbs-linked", OBJECTS),
    ("look-up plug-in libverbs-plug-in.so", OBJECTS),
    ("look-up dlvsym IBVERBS_1.1", OBJECTS[:2]),
    ("look-up dlvsym IBVERBS_1.0", OBJECTS[:2]),
    ("verbs-old", OBJECTS[:2] + OBJECTS[-2:]),
    ("LD_PRELOAD=libthrough-dlvsym.so:$LD_PRELOAD verbs-linked", OBJECTS)])
@pytest.mark.parametrize("version", ["debian", "65.0", "ours"])
def test_each_way_to_reach_libibverbs(host, build, devices, version, command, wanted):
    """A script chooses the library, after `record` has started."""
    path = build.lib if version == "ours" else stock_env(build, version)["LD_LIBRARY_PATH"]
    record = Record(host, f"export LD_LIBRARY_PATH={path}; {command}", env=devices)
    assert calls(record) == wanted
    opened = record.trace.one("open_device")
    assert opened["dev"].startswith(opened["provider"] + "_")
    assert re.fullmatch({"debian": r"\d\d\.\d", "ours": release()}.get(version, version),
                        opened["rdma_core_version"])


@pytest.mark.parametrize("version", ["debian", "65.0"])
def test_look_ups_find_what_they_would_without_us(host, build, version):
    env = stock_env(build, version)
    alone = host.run("look-up probe", env=env).stdout
    assert Record(host, "look-up probe", env=env).wait().job.stdout == alone
    assert "ibv_open_device 0 1" in alone and "ibv_open_device 1 0" in alone


def test_a_program_with_asan_still_starts(host, tmp_path):
    (tmp_path / "main.c").write_text("int main(void) { return 7; }\n")
    program = host.mkdtemp() / "main"
    run("gcc", "-fsanitize=address", tmp_path / "main.c", "-o", program)
    Record(host, [program], env={"ASAN_OPTIONS": "detect_leaks=0"}).wait(7)


@pytest.mark.parametrize("kind", ["musl", "32-bit"])
@pytest.mark.parametrize("bundled", [False, True], ids=["installed", "bundle"])
def test_a_child_that_cannot_load_the_preload_runs_as_ever(host, build, devices, kind, bundled):
    work, tool = host.mkdtemp(), "rdma-trace"
    if kind == "musl":
        (work / "main.c").write_text("int main(void) { return 0; }\n")
        program = work / "main"
        run("musl-gcc", work / "main.c", "-o", program)
    else:
        program = "/lib/ld-linux.so.2 $(ls /lib32/libc.so.6 /lib/libc.so.6 2>/dev/null | head -n 1)"
        if host.run(program, check=False).returncode == 126:
            pytest.skip("this kernel runs no 32-bit program")
    if bundled:
        host.run([tool, "bundle", work / "bundle"])
        tool = work / "bundle/rdma-trace"
    line = f"{program} 2>&1 && LD_PRELOAD={devices['LD_PRELOAD']}:$LD_PRELOAD verbs-linked 2>&1"
    env = stock_env(build, "debian")
    result = host.run([tool, "record", "-o", work / "trace", "sh", "-c", line], env=env)
    assert result.stdout == host.run(line, env=env).stdout
    assert re.search(r"recorded \d\d events", result.stderr)


def test_the_preload_outlasts_a_shell_that_expands_its_name(host, build, devices):
    line = 'eval "LD_PRELOAD=$LD_PRELOAD verbs-linked"'
    assert calls(Record(host, line, env={**devices, **stock_env(build)})) == OBJECTS


def test_no_preload_leaves_the_environment_alone_and_says_what_it_missed(host, build, devices):
    env = {**devices, **stock_env(build)}
    record = Record(host, ["printenv", "LD_PRELOAD"], "--no-preload", env=env).wait()
    assert record.job.stdout == f"{devices['LD_PRELOAD']}\n"
    said = Record(host, ["verbs-linked"], "--no-preload", env=env).wait().job.stderr
    assert "which has no tracing shim" in said and "Leave out --no-preload" in said


@pytest.mark.parametrize("name", [LIBRARY, PRELOAD])
def test_what_goes_into_programs_needs_only_glibc_2_28(build, name):
    needs = run("objdump", "-p", build.lib / name).stdout
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", needs))) <= 28
    assert {"libdl.so.2", "libpthread.so.0"} < set(re.findall(r"NEEDED +(\S+)", needs))


def replace(path, old, new):
    contents = path.read_bytes()
    assert old in contents
    path.write_bytes(contents.replace(old, new))


def shim_with_size(path, change):
    """Changes the size that the library's shim claims: its first word."""
    [address] = re.findall(r"^(\w+) \w rdma_trace_shim$", run("nm", path).stdout, re.M)
    start, offset = re.search(r" \.data +PROGBITS +(\w+) (\w+)",
                              run("readelf", "-SW", path).stdout).groups()
    place = int(address, 16) - int(start, 16) + int(offset, 16)
    contents = bytearray(path.read_bytes())
    struct.pack_into("I", contents, place, struct.unpack_from("I", contents, place)[0] + change)
    path.write_bytes(contents)


@pytest.mark.parametrize("change, is_served", [
    (lambda path: replace(path, f"{release()}\0".encode(), b"99.9\0"), True),
    (lambda path: shim_with_size(path, -8), True), (lambda path: shim_with_size(path, 8), False),
    (lambda path: replace(path, b"\3\0\0\0rdma-core-trace\0", b"\1\0\0\0rdma-core-trace\0"),
     False)], ids=["later-release", "shorter", "longer", "other-abi"])
def test_a_shim_is_served_or_counts_as_none(host, build, change, is_served):
    folder = install(host, build, "libibverbs.so.1", LIBRARY)
    change(folder / "libibverbs.so.1")
    line = f"awkward allocate; {every_way('mlx5_0')}"
    env = {"LD_LIBRARY_PATH": f"{folder}:{build.lib}"}
    names = [name for name, _ in verbs_events(Record(host, line))]
    other = Record(host, line, env=env)
    assert [name for name, _ in verbs_events(other)] == names
    assert other.trace.named("open_device")[0]["provider"] == "mlx5"
    assert bool(verbs_events(Record(host, line, "--no-preload", env=env))) == is_served


def test_a_shim_with_no_subpackage_beside_it_gets_the_tools_own(host, build, devices):
    folder = install(host, build, "libibverbs.so.1", "libefa.so.1")
    env = {**devices, "LD_LIBRARY_PATH": f"{folder}"}
    assert calls(Record(host, ["verbs-linked"], env=env)) == OBJECTS


def test_a_bundle_records_wherever_it_is_put(host, build, devices):
    work = host.mkdtemp()
    host.run(["rdma-trace", "bundle", work / "made"])
    (work / "made").rename(work / "moved")
    said = host.run([work / "moved/rdma-trace", "record", "-o", work / "trace", "sh", "-c",
                     "verbs-linked; grep -c moved/tool /proc/self/maps; true"],
                    env={**devices, **stock_env(build, "debian")})
    assert re.search(r"recorded \d\d events, 0 lost", said.stderr) and said.stdout == "0\n"
    for tool, folder, cause in [("rdma-trace", "moved", "File exists"),
                                (work / "moved/rdma-trace", "again", "in a bundle already")]:
        result = host.run([tool, "bundle", work / folder], check=False)
        assert result.returncode == 2 and cause in result.stderr
