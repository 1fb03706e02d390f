"""A program's output, with secrets masked and the middle left out when there is too much."""

from collections import deque
from collections.abc import Iterable
from typing import IO

_MASK = b"[hidden]"


class Transcript:
    def __init__(self, stream: IO[bytes], most_bytes: int, secrets: Iterable[str]) -> None:
        self._stream = stream
        self._secrets = sorted({secret.encode() for secret in secrets if secret}, key=len)[::-1]
        self._held = b""
        self._tail_bytes = most_bytes // 4
        self._head_room = most_bytes - self._tail_bytes
        self._tail: deque[bytes] = deque()
        self._in_tail = 0
        self._past_head = 0

    def write(self, data: bytes) -> None:
        data = self._held + data
        for secret in self._secrets:
            data = data.replace(secret, _MASK)
        # A secret may be split between two reads.
        cut = max(0, len(data) - max(map(len, self._secrets), default=0))
        self._held = data[cut:]
        self._keep(data[:cut])

    def finish(self) -> None:
        self._keep(self._held)
        tail = b"".join(self._tail)[max(0, self._in_tail - self._tail_bytes) :]
        if left_out := self._past_head - len(tail):
            self._stream.write(f"\n[{left_out:,} bytes left out]\n".encode())
        self._stream.write(tail)
        self._stream.flush()

    def _keep(self, data: bytes) -> None:
        head, rest = data[: self._head_room], data[self._head_room :]
        self._head_room -= len(head)
        self._stream.write(head)
        self._stream.flush()
        if rest:
            self._tail.append(rest)
            self._in_tail += len(rest)
            self._past_head += len(rest)
            while self._in_tail - len(self._tail[0]) > self._tail_bytes:
                self._in_tail -= len(self._tail.popleft())
