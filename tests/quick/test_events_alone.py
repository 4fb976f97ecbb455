# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Every event of the memory-backed devices, enabled alone. long/ has those of Soft-RoCE."""
from lib.alone import missing_when_alone
from lib.fake import DEVICES, REM_ACCESS_ERR
from lib.record import failed_send, fake_line, sends

SCRIPT = [*sends(1), "post_recv wr_id=5", *failed_send(2, REM_ACCESS_ERR),
          "start_poll comp_mask=1", "refuse_cq error=22", "refuse_qp error=12"]


def test_each_event_alone(host, backend):
    done = set()
    for command in "awkward allocate", *(fake_line(*SCRIPT).replace("mlx5_0", device)
                                         for device in reversed(DEVICES)):
        assert missing_when_alone(host, backend, command, done) == []
    assert {"rdma_core_verbs:poll_cq_failed", "rdma_core_verbs:post_bind_mw",
            "rdma_core_efa:post_send"} < done
