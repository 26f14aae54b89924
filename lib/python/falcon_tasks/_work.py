"""The two kinds of work that wait in an Executor's queue: one call, and the items of a map."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, TimeoutError
from typing import Any, Protocol

from ._condition import Condition
from ._pickling import load_answer, load_exception
from ._worker import RAISED

# A worker's answer, or the reason why there is none.
Outcome = bytes | BaseException


class WorkerError(RuntimeError):
    """The worker died in this task, or its executor was lost too often. Other tasks go on."""


class Work(Protocol):
    context: bytes
    classes: tuple[type, ...] = ()  # Arguments have named these, so the context holds them.
    kwargs: dict[str, Any]
    is_queued: bool

    def take(self, limit: int) -> tuple[int, list[tuple[Any, ...]]]:
        """Starts up to `limit` tasks. Returns the index of the first, and the arguments of each."""

    def has_more(self) -> bool:
        """Returns whether any task is left to take."""

    def settle(self, index: int, outcome: Outcome) -> None:
        """Records the end of a task that was taken."""

    def announce(self) -> None:
        """Wakes whoever waits for the tasks that have been settled."""

    def drop(self, error: BaseException | None) -> None:
        """Fails the tasks that are left to take, or cancels them if there is no error."""


class CallFuture(Future[Any]):
    """A future whose caller may fetch the result itself, which saves waking two threads."""

    def __init__(self, attend: Callable[["CallFuture"], None]) -> None:
        super().__init__()
        self._condition: Any = Condition()
        self._attend = attend
        self.has_callbacks = False

    def add_done_callback(self, fn: Callable[[Future[Any]], object]) -> None:
        self.has_callbacks = True
        super().add_done_callback(fn)

    def result(self, timeout: float | None = None) -> Any:
        if timeout is None or timeout > 0:
            self._attend(self)
        try:
            return super().result(timeout)
        finally:
            del self  # The exception's traceback would otherwise make a cycle with the future.


class Call(Work):
    def __init__(
        self, future: CallFuture, context: bytes, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> None:
        self.future = future
        self.context = context
        self.kwargs = kwargs
        self.is_queued = False
        self._items = [args]

    def take(self, limit: int) -> tuple[int, list[tuple[Any, ...]]]:
        items, self._items = self._items, []
        return 0, items if items and self.future.set_running_or_notify_cancel() else []

    def has_more(self) -> bool:
        return bool(self._items)

    def settle(self, index: int, outcome: Outcome) -> None:
        if self.future.done():
            return
        if not isinstance(outcome, bytes):
            self.future.set_exception(outcome)
        elif outcome[:1] == RAISED:
            self.future.set_exception(load_exception(outcome))
        else:
            try:
                value = load_answer(outcome)
            except Exception as error:
                self.future.set_exception(error)
            else:
                self.future.set_result(value)

    def announce(self) -> None:
        """The future has done that."""

    def drop(self, error: BaseException | None) -> None:
        if error is None:
            self.future.cancel()
        if self.take(1)[1]:
            self.future.set_exception(error)


class Map(Work):
    """Each item is a task of its own, but has no Future, which would cost more than the task."""

    def __init__(self, context: bytes) -> None:
        self.context = context
        self.kwargs: dict[str, Any] = {}
        self.is_queued = False
        self.items: deque[tuple[Any, ...]] = deque()
        self._taken = 0
        self._outcomes: dict[int, Outcome] = {}
        self._dropped_for: BaseException | None = None
        self._changed = Condition()

    def take(self, limit: int) -> tuple[int, list[tuple[Any, ...]]]:
        with self._changed:
            first = self._taken
            count = 0 if self._dropped_for else min(limit, len(self.items))
            self._taken += count
            return first, [self.items.popleft() for _ in range(count)]

    def has_more(self) -> bool:
        return bool(self.items) and not self._dropped_for

    def settle(self, index: int, outcome: Outcome) -> None:
        self._outcomes[index] = outcome

    def announce(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def drop(self, error: BaseException | None) -> None:
        with self._changed:
            self._dropped_for = error or CancelledError()
            self.items.clear()
            self._changed.notify_all()

    def _await(self, index: int, deadline: float | None) -> None:
        with self._changed:
            while index not in self._outcomes:
                if self._dropped_for and index >= self._taken:
                    raise self._dropped_for
                left = None if deadline is None else deadline - time.monotonic()
                if left is not None and left <= 0:
                    raise TimeoutError()
                self._changed.wait(left)

    def results(self, count: int, deadline: float | None) -> Iterator[Any]:
        try:
            for index in range(count):
                if index not in self._outcomes:
                    self._await(index, deadline)
                outcome = self._outcomes.pop(index)
                if not isinstance(outcome, bytes):
                    raise outcome
                yield load_answer(outcome)
        finally:
            self.drop(None)
