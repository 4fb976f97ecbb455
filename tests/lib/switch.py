# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The switch between two guests. It can drop all frames, a share, one way's, or large ones."""
import contextlib
import random
import socket
import struct
import threading
from typing import Iterator, Optional

ROCE_PORT = 4791


def is_roce(frame: bytes) -> bool:
    """UDP over IPv4, to RoCE v2's port."""
    return frame[12:14] == b"\x08\x00" and frame[23] == socket.IPPROTO_UDP and \
        struct.unpack_from("!H", frame, 14 + 4 * (frame[14] & 15) + 2)[0] == ROCE_PORT


class Switch(contextlib.ExitStack):
    """`ports` are for QEMU. Only RoCE is dropped, so that a launcher's own connections live on."""

    def __init__(self) -> None:
        super().__init__()
        self.rule: tuple[float, Optional[int], int] = (0, None, 0)
        self.dropped = 0
        self.chance = random.Random(1)
        inside, self.ports = zip(socket.socketpair(), socket.socketpair())
        for end in *inside, *self.ports:
            self.enter_context(end)
        for guest in 1, 2:
            threading.Thread(target=self._forward, daemon=True,
                             args=(guest, inside[guest - 1], inside[2 - guest])).start()

    def _forward(self, guest: int, source: socket.socket, destination: socket.socket) -> None:
        """QEMU puts each frame's length before it."""
        with contextlib.suppress(OSError, struct.error), source.makefile("rb") as frames:
            while True:
                header = frames.read(4)
                frame = frames.read(struct.unpack("!I", header)[0])
                share, sender, over = self.rule
                if sender in (None, guest) and len(frame) > over and is_roce(frame) and \
                        self.chance.random() < share:
                    self.dropped += 1
                else:
                    destination.sendall(header + frame)

    @contextlib.contextmanager
    def dropping(self, share: float = 1, sender: Optional[int] = None,
                 over: int = 0) -> Iterator[None]:
        """That share of the frames that come from that guest, and have more than so many bytes."""
        self.rule, self.dropped = (share, sender, over), 0
        try:
            yield
        finally:
            self.rule = (0, None, 0)
