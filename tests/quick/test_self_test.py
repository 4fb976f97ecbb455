# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""doctor --self-test on the software mlx5. tests/long has the other devices and libraries."""
import re
import socket

from lib.readers import explain
from lib.self_test import (CHECKS, WRONG_CASES, SelfTest, add_to_soft_port, bundle,
                           running_instead)

SECOND_PKEY = {"pkeys/1": "0x8001"}


def test_a_sound_tool_passes_even_as_a_rank_and_names_no_machine(soft, build):
    add_to_soft_port(soft, SECOND_PKEY)
    test = SelfTest(soft, "mlx5_0", "--wrong-pkey", OMPI_COMM_WORLD_RANK=1, OMPI_COMM_WORLD_SIZE=4)
    test.assert_passed(skipped={"rnr-counter", "failed-qp"})
    assert test["provider"] == "mlx5" and "link layer InfiniBand" in test["port"]
    assert re.match("mlx5_0, .*part 0x101b.*firmware", test["device"])
    assert re.fullmatch(r"holds: .*\(IBV_WC_RETRY_EXC_ERR.*gid-unreachable\)", test["partition"])
    assert test["rnr-counter"].startswith("cannot be tried here")
    assert not re.search(rf"\b{re.escape(socket.gethostname())}\b|fe80|{build.path}",
                         test.result.stdout + test.result.stderr)


def test_each_check_fails_if_the_tool_says_something_else(soft):
    """Each case is replaced by another, and two recordings lack events."""
    add_to_soft_port(soft, {**SECOND_PKEY, "hw_counters/rnr_nak_retry_err": "7"})
    test = SelfTest(soft, "--wrong-pkey", tool=bundle(soft, running_instead(WRONG_CASES) + """
        [[ $1 == record && $3 == */large-qp/* ]] && set -- record --events open_device "${@:2}"
        [[ $1 == record && $3 == */healthy/* ]] && set -- record --level info "${@:2}"
        """))
    assert test.having("broken") == CHECKS
    assert test.having("warning") == {"rnr-counter", "partition", "polled-error"}
    assert test["events"] == "recorded 0 of 1 sends, 0 of 1 receives and 0 of 0 completions"
    assert test["large-qp"].startswith("the recording lacks the program's IBV_WC_")
    assert test["no-receive"].startswith("explain finds local-range, and should find receiver-not")
    assert test["hang"] == "dump finds nothing, and should find receiver-not-ready"
    assert test["sends"] == "dump counts 4 outstanding sends, and there are 0"
    assert re.fullmatch(r"does not hold: .*\(it counted 0 RNR retries.*", test["rnr-counter"])
    [folder] = test.left
    assert f"are in {folder}\n" in test.result.stderr
    assert explain(folder / "no-receive/trace")["findings"][0]["cause"] == "local-range"


def test_a_device_that_is_not_there(soft):
    test = SelfTest(soft, "mlx5_1")
    assert test.having("broken") == {"device"} and not test.left
    assert test["device"] == "libibverbs lists no device of that name"


def test_a_wrong_command_line(host):
    for words, cause in [("--self-test a b", "one device"), ("--wrong-pkey", "only with"),
                         ("--case healthy", "for --self-test")]:
        result = host.run(f"rdma-trace doctor {words}", check=False)
        assert (result.returncode, result.stdout) == (2, "") and cause in result.stderr
