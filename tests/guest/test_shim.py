# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What needs a kernel of our own: bpftrace, and programs with privileges."""
import signal

import pytest

from lib.steps import Steps


def bpftrace(guest, steps, program):
    """Attach to a paused program for its next stretch, and return what was summed."""
    job = guest.start(["bpftrace", "-q", "-p", steps.job.pid, "-e",
                       program + ' interval:ms:200 { printf("attached\\n"); }'])
    job.wait_for("attached")
    steps.resume()
    job.signal(signal.SIGINT)
    return {line for line in job.wait().stdout.splitlines() if line.startswith("@")}


def test_bpftrace_needs_no_subpackage(guest, build):
    guest.run(["install", "-D", build.lib / "libibverbs.so.1", "-t", "/run/base"])
    steps = Steps(guest, "connect write=3 state pause write=5 pause write=7",
                  env={"LD_LIBRARY_PATH": "/run/base"})
    [provider] = build.lib.resolve().glob("librxe-rdmav*.so")
    assert bpftrace(guest, steps, f"usdt:{provider}:rdma_core_rxe:post_send "
                    "{ @bytes[str(arg0)] = sum(arg3); }") == {"@bytes[rxe0]: 320"}
    assert steps.finish()["loaded"] == ""


def test_usdt_mode_gives_bpftrace_the_verbs(guest, build):
    steps = Steps(guest, "connect write=3 pause write=5 pause state",
                  env={"RDMA_CORE_TRACE": "usdt"})
    library = (build.lib / "librdma-core-trace.so.1").resolve()
    assert bpftrace(guest, steps, f"""
        usdt:{library}:rdma_core_verbs:post_send {{ @wr_ids = sum(arg2); }}
        usdt:{library}:rdma_core_verbs:completion {{ @completions = count(); }}
    """) == {f"@wr_ids: {4 + 5 + 6 + 7 + 8}", "@completions: 5"}
    assert steps.finish()["threads"] == 1


@pytest.mark.parametrize("grant", ["chmod u+s", "setcap cap_ipc_lock+ep"])
def test_privileged_program_loads_nothing(guest, build, grant):
    program = f"/run/steps-{grant.split()[0]}"
    guest.run(["install", build.bin / "steps", program])
    options = {"user": True, "env": {"RDMA_CORE_TRACE": "lttng"}}
    assert "lttng" in Steps(guest, "open state", program, **options).finish()["loaded"]
    guest.run([*grant.split(), program])
    seen = Steps(guest, "open state", program, **options).finish()
    assert (seen["secure"], seen["loaded"], seen["stderr"]) == (1, "", [])


def test_start_and_stop_in_the_data_path(guest, guest_lttng):
    with guest_lttng.record(start=False) as session:
        steps = Steps(guest, "connect write=2 pause write=3 pause write=4 disconnect",
                      env={"RDMA_CORE_TRACE": "lttng"})
        session.start()
        steps.resume()
        session.stop()
        steps.finish()
    assert session.trace.named("rdma_core_verbs:post_send").column("wr_id") == [3, 4, 5]
    assert session.trace.named("completion").column("wr_id") == [3, 4, 5]
    assert session.trace.named("rdma_core_rxe:post_send").column("bytes") == [64] * 3
