# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Generated traces of many hosts with eight devices each. generated_job.c has their faults."""
import json

import pytest

from lib.readers import explain, rdma_trace
from lib.util import run

BAD_PORT = "port 1 of mlx5_5 on host-3"
BAD_RANK = 21


@pytest.fixture
def generate(build, tmp_path):
    def generated(kind, fault, hosts=16):
        folder = tmp_path / f"{kind}-{fault}"
        run(build.bin / "generated-job", kind, hosts, fault, folder)
        return folder
    return generated


def only(folder):
    found = explain(folder)
    [one] = found["findings"] + found["advice"]
    return one


@pytest.mark.parametrize("kind", ["dump", "record"])
def test_one_bad_port_among_4096(generate, kind):
    finding = only(generate(kind, "port", 512))
    assert (finding["cause"], finding["host"], finding["rank"]) == (
        "packet-loss", "host-3", BAD_RANK)
    assert f"lost at {BAD_PORT}, which 4 such connections share" in finding["summary"]


def test_one_lossy_port_among_4096(generate):
    folder = generate("record", "lossy", 512)
    advice = only(folder)
    assert (advice["cause"], advice["host"]) == ("retries", "host-3")
    assert f"{BAD_PORT} counted 77 link errors" in advice["summary"]
    lines = rdma_trace("report", folder).stdout.splitlines()
    [head] = [number for number, line in enumerate(lines) if "worst first" in line]
    assert lines[head + 1].split()[:2] + lines[head + 1].split()[-2:] == [
        "host-3", "mlx5_5:1", "77", "-"]
    assert len(lines) <= 60 and any(f"twice the median: {BAD_PORT}" in line for line in lines)


@pytest.mark.parametrize("kind", ["dump", "record"])
def test_background_retries_are_silent(generate, kind):
    found = explain(generate(kind, "none", 512))
    assert found["findings"] + found["advice"] + found["notes"] == []


@pytest.mark.parametrize("kind, fault, cause, words", [
    ("dump", "out", "packet-loss", f"on their way out of {BAD_PORT}"),
    ("dump", "in", "packet-loss", f"on their way into {BAD_PORT}"),
    ("dump", "lossy", "retries", f"lost at {BAD_PORT}"),
    ("dump", "host", "packet-loss", "at host-3, on several of its devices"),
    ("record", "host", "packet-loss", "at host-3, on several of its devices"),
    ("dump", "pair", "packet-loss", "lost between host-"),
    ("record", "pair", "packet-loss", "lost between host-"),
    ("dump", "down", "port-down", "port 1 of mlx5_5"),
    ("record", "down", "port-down", "port 1 of mlx5_5"),
    ("record", "mtu", "packet-loss", "Only large packets fail: sends of up to 64 bytes arrived")])
def test_the_place_is_found(generate, kind, fault, cause, words):
    finding = only(generate(kind, fault))
    assert finding["cause"] == cause and words in finding["summary"], finding["summary"]
    assert finding["host"] in (["host-3", "host-4"] if fault == "pair" else ["host-3"])


@pytest.mark.parametrize("kind", ["dump", "record"])
def test_another_partition(generate, kind):
    findings = explain(generate(kind, "partition"))["findings"]
    assert {finding["cause"] for finding in findings} == {"gid-unreachable"}
    assert all("0x8001" in each["summary"] and "host-3" in each["summary"] for each in findings)


@pytest.mark.parametrize("fault, cause", [("lock", "straggler"), ("deadlock", "deadlock")])
def test_the_odd_rank_among_4096_comes_first(generate, fault, cause):
    folder = generate("dump", fault, 512)
    found = explain(folder)
    [one] = found["findings"] + found["advice"]
    assert (one["cause"], one["rank"], len(one["affected"])) == (cause, BAD_RANK, 4095)
    assert [len(group["processes"]) for group in found["stacks"]] == [1, 4095, 4096]
    text = rdma_trace("explain", folder).stdout
    assert "  ranks 0-20, 22-4095: MPI_Allreduce < " in text and len(text.splitlines()) <= 24


def test_ranks_that_all_wait_alike_are_not_blamed(generate):
    folder = generate("dump", "alike")
    found = explain(folder)
    assert found["progress"] == "still" and found["findings"] + found["advice"] == []
    text = rdma_trace("explain", folder).stdout
    assert "All ranks wait" in text and "No findings" not in text


def test_no_deadlock_is_claimed_of_part_of_a_job(generate):
    hosts = sorted(generate("dump", "deadlock").iterdir())[:-1]
    assert explain(*hosts)["findings"] == []
    assert "Dump all hosts" in rdma_trace("explain", *hosts).stdout


@pytest.mark.parametrize("kind", ["dump", "record"])
def test_settings_that_differ(generate, kind):
    advice = explain(generate(kind, "settings"))["advice"]
    assert [each["cause"] for each in advice] == ["settings-differ"] * 2
    rank, host = sorted(advice, key=lambda each: each["rank"])
    assert rank["rank"] == BAD_RANK and "NCCL_IB_HCA" not in rank["summary"]
    assert "NCCL_ALGO is text-" in rank["summary"] and "against not set in 127" in rank["summary"]
    assert "link rate is 100000 Mbit/s, against 400000" in rank["summary"]
    assert "firmware is 28.36.1010" in host["summary"] and "all ranks on host-4" in host["summary"]


def test_what_differs_from_a_baseline(generate):
    good, lossy = generate("record", "none"), generate("record", "lossy")
    changes = json.loads(rdma_trace("report", "--json", "--baseline", good, lossy).stdout)
    names = [change["name"] for change in changes["changes"]]
    assert names[0] == "max_latency_ns" and not changes["settings"]
    assert {"port_errors", "duration_ns", "bytes_per_second"} < set(names) and "sends" not in names
    text = rdma_trace("report", "--baseline", good, generate("record", "settings")).stdout
    assert "No figure differs" in text
    assert "the firmware was 28.39.1002, and is 28.36.1010 or 28.39.1002" in text
    for words in ["--baseline", good / "none", good], ["--baseline", good, "--full", good]:
        assert rdma_trace("report", *words).returncode == 2
