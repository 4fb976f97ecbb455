# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Other releases of rdma-core. Only 56.1 and 65.0 can be had, so edits of them stand in."""
import re

import pytest

from build.support import edit, exported, probes, refusal, unpack_upstream, words
from lib.build import Build
from lib.util import TOP, run

HNS = {f"rdma_core_hns:{event}": "this release has no such site"
       for event in ("post_send", "post_recv", "poll_cq")}


def relabelled(folder, version, label):
    tree = unpack_upstream(folder / "source", version)
    edit(tree / "CMakeLists.txt", f'"{version}"', f'"{label}"')
    return tree


def left_out(result):
    """What the summary names, with the reasons."""
    return dict(re.findall(r"^ +(?:left out: +)?(rdma_core_\S+|\w+\(\)|\w+'s queues).*: (.*)",
                           result.stdout, re.M))


def own_probes(build, provider):
    return {name.split(":")[1] for name in probes(build.lib / f"lib{provider}.so.1")}


def test_newest_release_loses_nothing(tmp_path):
    result = Build(tmp_path).configure(RDMA_CORE_VERSION="65.0")
    assert "rdma-core-trace will build" in result.stdout
    assert left_out(result) == {} and "newer than" not in words(result)


def test_too_old(tmp_path):
    message = refusal(Build(tmp_path / "build"),
                      RDMA_CORE_SOURCE=relabelled(tmp_path, "56.1", "49.1"))
    assert "is rdma-core 49.1" in message and "-DTRACE_STANDALONE=ON" in message


def test_oldest_lacks_calls(tmp_path):
    tree = relabelled(tmp_path, "56.1", "50.0")
    for name in "umad.c", "umad.h", "libibumad.map":
        edit(tree / "libibumad" / name, "umad_open_smi_port", "umad_other")
    for name in "hns_roce_u_verbs.c", "hnsdv.h", "libhns.map":
        edit(tree / "providers/hns" / name, "hnsdv_create_qp", "hnsdv_other")
    build = Build(tmp_path / "build")
    assert left_out(build.configure(RDMA_CORE_SOURCE=tree, TRACE_WERROR="ON")) == HNS
    build.make("ibumad", "hns")
    for library, name in ("libibumad.so.3", "umad_other"), ("libhns.so.1", "hnsdv_other"):
        assert name in " ".join(exported(build.lib / library))
    assert "rdma_core_umad:open_port" in probes(build.lib / "libibumad.so.3")
    assert own_probes(build, "hns") == set()


@pytest.fixture(scope="module")
def newer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("newer")
    tree = relabelled(folder, "65.0", "66.0")
    efa = tree / "providers/efa/verbs.c"
    edit(efa, "rdma_core_efa, post_recv,", "rdma_core_efa, post_recv, only_with_lttng(),")
    edit(efa, "ah->efa_ah, efa_wqe_get_data_length(sq));",
         "ah->efa_ah,efa_wqe_get_data_length(sq));")
    edit(tree / "providers/hns/hns_roce_u_hw_v2.c",
         "rdma_core_hns, poll_cq,", "rdma_core_hns, polled,")
    edit(tree / "providers/mlx4/verbs.c", '"mlx4-abi.h"', '"mlx4-abi.h" /* moved */')
    edit(tree / "providers/rxe/rxe.c", '"rxe_trace.h"', '"rxe_trace.h" /* moved */')
    build = Build(folder / "build")
    return build, build.configure(RDMA_CORE_SOURCE=tree, TRACE_WERROR="ON")


def test_newer_release_gets_a_warning(newer):
    assert "CMake Warning" in newer[1].stderr
    assert "rdma-core 66.0 is newer than 65" in words(newer[1])


def test_sites_that_do_not_fit_are_named(newer):
    assert left_out(newer[1]) == {
        "rdma_core_efa:post_recv": "it has other fields in this release",
        "rdma_core_efa:post_send": "it passes a wrong length in this release",
        "rdma_core_hns:poll_cq": "this release has no such site",
        "rdma_core_hns:polled": "not in our catalogue",
        "mlx4dv_create_qp()": "its patch does not apply",
        "rdma_core_rxe:post_send": "its patch does not apply"}


def test_the_other_sites_are_built(newer):
    build = newer[0]
    build.make("efa", "hns", "mlx4")
    assert own_probes(build, "efa") == {"process_completion"}
    assert own_probes(build, "hns") == {"post_send", "post_recv"}
    assert "mlx4dv_create_qp" in " ".join(exported(build.lib / "libmlx4.so.1"))


@pytest.mark.parametrize("version", ["56.1", "65.0"])
def test_the_table_of_layouts_has_the_release(tmp_path, version):
    rows = (TOP / "trace-subpkg/rdma-trace/providers/layout_rows.h").read_text()
    made = run(TOP / "tools/queue-layouts", relabelled(tmp_path, version, version)).stdout
    for name in "MLX5", "EFA":
        [(major, offsets)] = re.findall(rf"^{name}\((\d+), \d+(, .*)$", made, re.M)
        assert any(int(first) <= int(major) <= int(last) for first, last in
                   re.findall(rf"^{name}\((\d+), (\d+){re.escape(offsets)}$", rows, re.M))
