# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""`rdma-trace dump` on the memory-backed devices. The kernel's view is tested in a guest."""
import json
import os
import re
import signal
import uuid
from pathlib import Path

import pytest

from lib.dump import NO_ATTACH, Dump, crowd, started
from lib.fake import RESET, WRITE, request
from lib.readers import explain, rdma_trace, redacted, report
from lib.record import Record, load, sends
from lib.steps import Steps
from lib.top import sample
from lib.util import wait_until

ABSENT = -1
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to be another user")


def receives(count):
    return [f"post_recv wr_id={wr_id} sge=64" for wr_id in range(count)]


def test_a_stopped_process_gives_what_a_recording_would(host):
    puppet = started(host)
    os.kill(puppet.pid, signal.SIGSTOP)
    dump = Dump(host, puppet.pid)
    assert Path(f"/proc/{puppet.pid}/stat").read_text().split()[2] == "T"
    assert dump.one("process")["state"] == "T" and "stopped, by a signal" in dump.text
    assert "1 QP, 1 CQ, 1 MR" in dump.text and dump.result.returncode == 0

    recorded = Record(host, "fake-verbs mlx5_0 </dev/null").wait().trace
    for live, made, fields in [("live_qp", "create_qp", ["qp_num", "qp_type", "max_send_wr"]),
                               ("live_mr", "reg_mr", ["length", "lkey", "access", "verb"]),
                               ("live_cq", "create_cq", ["actual_cqe", "dev"])]:
        [theirs] = recorded.named(made)
        assert [dump.one(live)[field] for field in fields] == [theirs[field] for field in fields]
    assert dump.one("live_qp_attr")["qp_state"] == "IBV_QPS_RTS"
    os.kill(puppet.pid, signal.SIGCONT)
    puppet.do(f"modify_qp state={RESET}")
    assert Dump(host, puppet.pid).one("live_qp_attr")["qp_state"] == "IBV_QPS_RESET"


@as_root
def test_a_library_is_found_though_its_file_is_replaced_and_out_of_sight(host, build):
    folder = host.mkdtemp("libraries")
    copy = (f"mount -t tmpfs none {folder} && cp -P {build.lib}/lib{{ibverbs,rdma-core-trace}}.so*"
            f' {folder} && LD_PRELOAD={folder}/libibverbs.so.1 exec "$@"')
    pid = started(host, before=["unshare", "--mount", "bash", "-c", copy, "-"]).pid
    for file in Path(f"/proc/{pid}/root{folder}").glob("librdma-core-trace.so*"):
        file.unlink()
        file.write_text("something else")
    assert re.search(rf"{folder}/librdma-core-trace.so\S* \(deleted\)",
                     Path(f"/proc/{pid}/maps").read_text())
    assert Dump(host, pid).one("live_qp")["dev"] == "mlx5_0"


@pytest.mark.parametrize("device", ["mlx5_0", "efa_0"])
def test_queues(host, device):
    # Far enough for the rings to wrap.
    puppet = started(host, device, *sends(300), *receives(3), request(7, 64), request(8, 64),
                     "post_send")
    qp = Dump(host, puppet.pid).one("qp_queues")
    assert [qp[key] for key in ("sends", "unfinished", "sends_moved", "receives")] == [2, 2, 0, 3]

    puppet.do("execute", "receive length=8")
    dump = Dump(host, puppet.pid)
    assert dump.one("qp_queues")["unfinished"] == ABSENT
    assert [dump.one("cq_queue")[key] for key in ("waiting", "messages", "failed")] == [3, 1, 0]

    puppet.do("poll_cq")
    dump = Dump(host, puppet.pid)
    assert [dump.one("qp_queues")[key] for key in ("sends", "receives")] == [0, 2]
    assert dump.one("cq_queue")["completions"] == 0


def test_unsignaled_sends_on_mlx5_are_not_called_unfinished(host):
    puppet = started(host, "mlx5_0", *sends(3), request(5, 64, flags=0), "post_send")
    dump = Dump(host, puppet.pid)
    assert (dump.one("qp_queues")["sends"], dump.one("qp_queues")["unfinished"]) == (1, 0)
    assert dump.result.returncode == 0
    puppet.do(request(6, 64, 64, 64, 64, opcode=WRITE), "post_send")
    dump = Dump(host, puppet.pid)
    assert [dump.one("qp_queues")[key] for key in ("unfinished", "wr_id", "opcode")] == [
        1, 6, "IBV_WR_RDMA_WRITE"]
    assert dump.result.returncode == 0 and "none finished" in dump.text


@pytest.mark.parametrize("endpoint", ["mlx5_0", "mlx5_0 srq"])
def test_a_send_with_no_receive_is_a_finding(host, endpoint):
    """The QP is its own peer."""
    puppet = started(host, endpoint, request(7, 64), "post_send")
    os.kill(puppet.pid, signal.SIGSTOP)
    dump = Dump(host, puppet.pid)
    os.kill(puppet.pid, signal.SIGCONT)
    assert dump.result.returncode == 1 and "no receive posted" in dump.text
    for folder in dump.folder, redacted(dump.folder):
        [found] = explain(folder)["findings"]
        assert found["cause"] == "receiver-not-ready" and "is stopped" in found["summary"]
    assert json.loads(Dump(host, puppet.pid, "--json").result.stdout)["findings"]
    assert report(dump.folder)["processes"]
    assert rdma_trace("export", dump.folder, "-o", dump.folder / "out.json").returncode == 0
    puppet.do(*receives(2))
    dump = Dump(host, puppet.pid)
    assert dump.result.returncode == 0
    assert dump.one("srq_queue" if "srq" in endpoint else "qp_queues")["receives"] == 2


def test_an_srq_counts_only_what_is_still_posted(host):
    # Far enough for mlx5 to link its polled entries anew.
    puppet = started(host, "mlx5_0 srq", *[*receives(50), *["receive"] * 50, "poll_cq"] * 4,
                     *receives(8), *["receive"] * 5, "poll_cq")
    assert Dump(host, puppet.pid).one("srq_queue")["receives"] == 3
    puppet.do(*["receive"] * 3, "poll_cq", request(7, 64), "post_send")
    dump = Dump(host, puppet.pid)
    assert dump.one("srq_queue")["receives"] == 0
    assert [found["cause"] for found in explain(dump.folder)["findings"]] == ["receiver-not-ready"]


def test_more_processes_than_descriptors(host):
    job, folder = crowd(host, 40), host.mkdtemp() / "hang"
    host.run(f"ulimit -n 32; rdma-trace dump --all --job {job} --pause 0.1 -o {folder}")
    assert len(report(folder)["processes"]) == 40


def test_a_busy_process_gets_no_finding(host, devices):
    job = host.start(load(devices, 10**9, threads=2, rate=20_000))
    wait_until(lambda: "traffic on" in Dump(host, job.pid).text, "traffic")
    assert [Dump(host, job.pid, pause=0.3).result.returncode for _ in range(3)] == [0] * 3


def test_a_failed_call_from_the_past_is_a_note(host):
    puppet = started(host, "mlx5_0", "refuse_qp")
    dump = Dump(host, puppet.pid)
    assert dump.one("create_qp_failed").time < dump.one("process").time
    assert dump.result.returncode == 0 and "before the dump" in dump.text


@pytest.mark.parametrize("endpoint, env, lack", [
    ("hns_0", {}, "those of hns cannot be read"),
    ("mlx5_0", {"RDMA_CORE_TRACE": "off"}, "it has not loaded the trace library")])
def test_it_says_what_is_missing(host, endpoint, env, lack):
    dump = Dump(host, started(host, endpoint, env=env).pid)
    assert lack in dump.text and dump.one("thread")["name"] == "fake-verbs"
    assert bool(dump.trace.named("qp_queues")) == (endpoint == "mlx5_0")


def test_all_chooses_by_job_and_stores_only_the_settings(host):
    job = str(uuid.uuid4().int % 10**9)
    env = {"SLURM_JOB_ID": job, "SLURM_NTASKS": 2, "SLURM_STEP_ID": 0, "NCCL_DEBUG": "INFO",
           "TOKEN": "secret-word"}
    ranks = [started(host, env={**env, "SLURM_PROCID": rank}) for rank in range(2)]
    started(host)
    dump = Dump(host, "--all", "--job", job)
    assert [(noted["pid"], noted["rank"], noted["settings"]) for noted in dump.notes["processes"]] \
        == [(ranks[rank].pid, rank, {"NCCL_DEBUG": "INFO"}) for rank in range(2)]
    assert dump.text.startswith("The job stands still") and "No findings" not in dump.text
    assert f"rank 1, Slurm job {job}" in Dump(host, ranks[1].pid).text
    assert not any(b"secret-word" in file.read_bytes()
                   for file in dump.folder.rglob("*") if file.is_file())
    none = Dump(host, "--all", "--job", job, "--user", "nobody")
    assert none.result.returncode == 2 and "no process of user nobody" in none.result.stderr
    assert not none.folder.exists()


def test_hosts_share_a_folder_but_no_dump_is_overwritten(host):
    pid = started(host).pid
    folder = host.mkdtemp() / "hang"
    line = f"rdma-trace dump --pause 0.1 -p {pid} -o {folder}"
    for name in "one", "two":
        host.run(["unshare", "--uts", "sh", "-c", f"hostname {name}; {line}"])
    again = host.run(["unshare", "--uts", "sh", "-c", f"hostname two; {line}"], check=False)
    assert again.returncode == 2 and "host-two" in again.stderr
    assert len(report(folder)["processes"]) == 2


@pytest.mark.parametrize("options, error", [
    (["--pause", "1"], "either --pid PID or --all"), (["--all", "-p", "1"], "either"),
    (["-p", "x"], "takes process ids"), (["-p", "1", "--job", "2"], "choose among --all"),
    (["--all", "--pause", "0"], "from 0.1 to 600"), (["-p", "4194305"], "no process 4194305")])
def test_bad_options(host, options, error):
    dump = Dump(host, *options)
    assert dump.result.returncode == 2 and error in dump.result.stderr
    assert not dump.folder.exists()


@as_root
def test_another_user_is_refused(host):
    pid = started(host).pid
    for command in ["dump"], ["record", "-o", host.mkdtemp() / "trace"], ["top", "--once"]:
        result = host.run(["rdma-trace", *command, "--pid", pid], user=True, check=False)
        assert "it belongs to user 0" in result.stderr


def test_a_site_can_forbid_it(host):
    pid = started(host).pid
    for command in ["dump"], ["record", "-o", host.mkdtemp() / "trace"], ["top", "--once"]:
        result = host.run([*NO_ATTACH, "rdma-trace", *command, "--pid", pid], check=False)
        assert "forbidden here, by /etc/rdma-core-trace/no-attach" in result.stderr


@pytest.mark.parametrize("how, words", [
    ("scribble", "pid"), ("huge", "table of objects is damaged"), ("circle", "are damaged"),
    ("redirect", "another release")])
def test_hostile_memory(host, devices, how, words):
    target = Steps(host, how, "hostile", pauses=1, env=devices)
    for _ in range(5 if how == "scribble" else 1):
        dump = Dump(host, target.job.pid)
        assert dump.trace and words in dump.text
    assert "qps" in sample(host, target.job.pid)
    Record(host, "true", "--pid", target.job.pid).job.wait(check=False)
    assert target.finish()["written"] == (how != "redirect")


def test_a_process_cannot_make_the_trace_unreadable(host, devices):
    """Readers refuse a newer format, and so would lose the other processes too."""
    target = Steps(host, "format", "hostile", pauses=1, env=devices)
    dump = Dump(host, target.job.pid, started(host).pid)
    attached = Record(host, "true", "--pid", target.job.pid).wait()
    target.finish()
    for made in dump, attached:
        assert {device["format_version"] for device in made.trace.named("live_device")} == {1}
        assert report(made.folder)["processes"]


@pytest.mark.skipif(os.geteuid() != 0 or not os.path.exists("/dev/fuse"),
                    reason="needs root and FUSE")
def test_memory_that_blocks_its_reader(host, devices):
    target = Steps(host, "block", "hostile", pauses=1, env=devices)
    dump = Dump(host, target.job.pid, started(host).pid)
    assert "its memory could not be read in time" in dump.text
    assert len(dump.trace.named("process")) == 2 and dump.one("live_qp")
