"""Prints what workers have written, on this program's own stdout and stderr."""

import contextlib
import sys
from typing import TextIO

from ._worker import STDOUT_MARK


def _write(stream: TextIO | None, data: bytes) -> None:
    """A stream that is closed or full costs the output, and no task."""
    if not data or stream is None:
        return
    with contextlib.suppress(OSError, ValueError):
        if hasattr(stream, "buffer"):
            stream.flush()
            stream.buffer.write(data)
        else:
            stream.write(data.decode(errors="replace"))
        stream.flush()


def relay(data: bytes) -> None:
    printed: list[bytes] = []
    at = 0
    while (mark := data.find(STDOUT_MARK, at)) >= 0:
        if mark > at:
            _write(sys.stdout, b"".join(printed))
            printed.clear()
            _write(sys.stderr, data[at:mark])
        start = mark + len(STDOUT_MARK) + 2
        at = start + int.from_bytes(data[start - 2:start], "big")
        printed.append(data[start:at])
    _write(sys.stdout, b"".join(printed))
    _write(sys.stderr, data[at:])
