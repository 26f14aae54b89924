"""Binds the part of libfalcon that a job with a framed worker needs. See falcon(3)."""

import ctypes
import os
from array import array
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from ctypes import POINTER, c_char, c_char_p, c_int, c_int64, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

_FRAMED = 1
_BATCH_COUNT_MAX = 1024
_BATCH_DATA_MAX = 64 * 1024


class _Worker(ctypes.Structure):
    _fields_ = [
        ("argv", POINTER(c_char_p)),
        ("flags", c_uint),
        ("data", c_char_p),
        ("size", c_size_t),
    ]


class Result(ctypes.Structure):
    _fields_ = [
        ("id", c_uint64),
        ("status", c_int),
        ("data", POINTER(c_char)),
        ("size", c_size_t),
        ("node", c_char_p),
        ("attempts", c_uint),
        ("wait_ns", c_int64),
        ("run_ns", c_int64),
    ]


class _BatchResults(ctypes.Structure):
    _fields_ = [
        ("run_ns", c_int64),
        ("ids", c_uint64 * _BATCH_COUNT_MAX),
        ("offsets", ctypes.c_uint32 * (_BATCH_COUNT_MAX + 1)),
        ("data", ctypes.c_ubyte * _BATCH_DATA_MAX),
    ]


# A call that may wait releases the GIL. The others keep it, since it can take 5 ms to get back.
# The library of batch.h brings libfalcon with it.
_PATH = os.path.join(os.path.dirname(__file__), "lib", "libfalcon-batch.so")
_WAITING = ctypes.CDLL(_PATH)
_PROMPT = ctypes.PyDLL(_PATH)


def _bind(library: ctypes.CDLL, name: str, result: Any, *arguments: Any) -> Any:
    function = library[name]
    function.restype = result
    function.argtypes = arguments
    return function


_open = _bind(_WAITING, "falcon_open_worker", c_void_p, POINTER(c_char_p), POINTER(_Worker))
_wait = _bind(_WAITING, "falcon_next", c_int, c_void_p, c_int64, c_void_p)
_finish = _bind(_WAITING, "falcon_finish", c_int, c_void_p)
_close = _bind(_WAITING, "falcon_close", None, c_void_p)
_collect = _bind(_PROMPT, "batch_collect", c_int, c_void_p, c_size_t, c_void_p, c_void_p)
_submit = _bind(_PROMPT, "batch_submit", c_int, c_void_p, c_uint64, c_size_t, c_char_p, c_char_p)
_set_context = _bind(_PROMPT, "falcon_set_context", c_int, c_void_p, c_char_p, c_size_t)
_flush = _bind(_PROMPT, "falcon_flush", c_int, c_void_p)
_fd = _bind(_PROMPT, "falcon_fd", c_int, c_void_p)
_room = _bind(_PROMPT, "falcon_room", c_size_t, c_void_p)
_slots = _bind(_PROMPT, "falcon_slots", c_uint, c_void_p)
_worker_errors = _bind(_PROMPT, "falcon_worker_errors", c_void_p, c_void_p, c_void_p)
_notice = _bind(_PROMPT, "falcon_notice", c_char_p, c_void_p)
_error = _bind(_PROMPT, "falcon_error", c_char_p)


def _vector(words: Sequence[str]) -> "ctypes.Array[c_char_p]":
    return (c_char_p * (len(words) + 1))(*map(os.fsencode, words), None)


def _failure() -> BrokenExecutor:
    return BrokenExecutor(_error().decode(errors="replace"))


class Job:
    """A job, for one thread at a time. A failure raises BrokenExecutor."""

    def __init__(self, options: Sequence[str], argv: Sequence[str], data: bytes) -> None:
        self._handle = _open(_vector(options), _Worker(_vector(argv), _FRAMED, data, len(data)))
        if not self._handle:
            raise _failure()
        self.slots: int = _slots(self._handle)
        self.fd: int = _fd(self._handle)
        if self.fd < 0:
            failure = _failure()
            self.close()
            raise failure
        self._context = b""
        self._size = c_size_t()
        self._batch = _BatchResults()
        # This points to a result that no call has returned, or is null.
        self.result = POINTER(Result)()
        self._result_address = ctypes.addressof(self.result)

    def submit(self, first_id: int, context: bytes, inputs: Sequence[bytes]) -> None:
        if context is not self._context:
            self._context = b""
            if _set_context(self._handle, context, len(context)) < 0:
                raise _failure()
            self._context = context
        sizes = array("I", map(len, inputs)).tobytes()
        if _submit(self._handle, first_id, len(inputs), b"".join(inputs), sizes) < 0:
            raise _failure()

    def flush(self) -> None:
        if _flush(self._handle) < 0:
            raise _failure()

    def wait(self, timeout_ns: int) -> None:
        """Leaves the next result in `result`, if one comes in time."""
        if _wait(self._handle, timeout_ns, self._result_address) < 0:
            raise _failure()

    def collect(self, limit: int) -> tuple[list[int], list[bytes], int]:
        """Returns the ids, answers and total run time of the tasks that have succeeded by now.

        It stops at a result that is long or has failed, and leaves that in `result`.
        """
        batch = self._batch
        count = _collect(self._handle, limit, ctypes.addressof(batch), self._result_address)
        if count < 0:
            raise _failure()
        offsets = batch.offsets[:count + 1]
        data = ctypes.string_at(batch.data, offsets[count])
        answers = [data[start:end] for start, end in zip(offsets, offsets[1:])]
        return batch.ids[:count], answers, batch.run_ns

    def room(self) -> int:
        return int(_room(self._handle))

    def worker_errors(self) -> bytes:
        data = _worker_errors(self._handle, ctypes.addressof(self._size))
        return ctypes.string_at(data, self._size.value) if data else b""

    def notice(self) -> str:
        text: bytes = _notice(self._handle) or b""
        return text.decode(errors="replace")

    def finish(self) -> None:
        if _finish(self._handle) < 0:
            raise _failure()

    def close(self) -> None:
        _close(self._handle)
        self._handle = None
