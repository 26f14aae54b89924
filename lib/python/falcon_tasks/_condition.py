"""A condition variable that Ctrl-C does not leave locked.

threading.Condition takes and releases its lock in Python methods, which KeyboardInterrupt can
cut short. With tasks this short, the main thread spends enough time there for that to happen.
"""

import operator
import threading
from typing import Any


class Condition:
    """Has the part of threading.Condition that a Future uses. Its lock must be held only once."""

    # The `with` statement then calls the lock's own methods, which are atomic.
    __enter__: Any = property(operator.attrgetter("_lock.__enter__"))
    __exit__: Any = property(operator.attrgetter("_lock.__exit__"))
    acquire: Any = property(operator.attrgetter("_lock.acquire"))
    release: Any = property(operator.attrgetter("_lock.release"))

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._waiters: list[threading.Lock] = []

    def wait(self, timeout: float | None = None) -> None:
        waiter = threading.Lock()
        waiter.acquire()
        self._waiters.append(waiter)
        try:
            self._lock.release()
            waiter.acquire(timeout=-1 if timeout is None else max(timeout, 0))
        finally:
            self._lock.acquire()
            self._waiters.remove(waiter)

    def notify_all(self) -> None:
        for waiter in self._waiters:
            if waiter.locked():
                waiter.release()
