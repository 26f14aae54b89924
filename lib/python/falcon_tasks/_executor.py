"""The Executor itself, and its end when the interpreter exits."""

import atexit
import concurrent.futures
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from types import TracebackType
from typing import Any, ParamSpec, TypeVar

from . import _worker
from ._driver import Driver
from ._libfalcon import Job
from ._pickling import Contexts, dump_setup
from ._work import Call, CallFuture, Map

_P = ParamSpec("_P")
_T = TypeVar("_T")

_SLOTS_MAX = 65535

# A driver's thread keeps it here until its work is done.
_drivers: weakref.WeakSet[Driver] = weakref.WeakSet()


def _finish_all() -> None:
    """Waits for the work that is left, unless Ctrl-C has ended the program."""
    error = None if hasattr(sys, "ps1") else getattr(sys, "last_value", None)
    drivers = list(_drivers)
    for driver in drivers:
        if isinstance(error, KeyboardInterrupt):
            driver.abort(KeyboardInterrupt())
        driver.close()
    try:
        for driver in drivers:
            driver.join()
    except KeyboardInterrupt:
        for driver in drivers:
            driver.abort(KeyboardInterrupt())
        raise


# The standard executors use the first hook, which runs before the program's own atexit handlers.
# The second is for an Executor that is made after that.
threading._register_atexit(_finish_all)  # type: ignore[attr-defined]
atexit.register(_finish_all)


class Executor(concurrent.futures.Executor):
    """Runs calls in warm worker processes, on this host or on a Falcon cluster.

    It uses the switch that `switch` names as HOST:PORT, or else the one that falcon-submit would
    find. Without any, it starts a private one. At most `max_workers` calls run at once: by
    default, one for each core or for each slot of the cluster. Each worker first calls
    `initializer(*initargs)`.
    """

    def __init__(
        self,
        max_workers: int | None = None,
        switch: str | None = None,
        initializer: Callable[..., object] | None = None,
        initargs: Iterable[Any] = (),
    ) -> None:
        # Tasks that hold all of a cluster's slots would wait for ever for tasks of their own.
        is_nested = switch is None and hasattr(sys.modules["__main__"], _worker.IN_WORKER)
        options = ["local" if is_nested else "local-fallback"]
        if max_workers is not None:
            if not isinstance(max_workers, int):
                raise TypeError("max_workers must be an integer")
            if max_workers <= 0:
                raise ValueError("max_workers must be greater than 0")
            options.append(f"slots={min(max_workers, _SLOTS_MAX):d}")
        if switch is not None:
            options.append(f"switch={switch}")
        if initializer is not None and not callable(initializer):
            raise TypeError("initializer must be a callable")
        flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
        argv = [sys.executable, *flags, _worker.__file__]
        job = Job(options, argv, dump_setup(initializer, initargs))
        # Libraries that take any executor look for this.
        self._max_workers = job.slots or max_workers
        self._contexts = Contexts()
        self._driver = Driver(job, max_workers)
        _drivers.add(self._driver)
        weakref.finalize(self, self._driver.close).atexit = False

    @property
    def _broken(self) -> str:
        return self._driver.broken

    def submit(self, fn: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> Future[_T]:
        """Schedules fn(*args, **kwargs). The function is pickled now, and its arguments later."""
        future = CallFuture(self._driver.attend)
        try:
            context = self._contexts.of(fn, is_mapped=False)
        except Exception as error:
            self._driver.check_open()
            future.set_exception(error)
        else:
            self._driver.start(Call(future, context, args, kwargs))
        return future

    def map(
        self,
        fn: Callable[..., _T],
        *iterables: Iterable[Any],
        timeout: float | None = None,
        chunksize: int = 1,
    ) -> Iterator[_T]:
        """Schedules a call for each item, and yields the results in order.

        Tasks are cheap enough that `chunksize` is not needed. It has no effect.
        """
        if chunksize < 1:
            raise ValueError("chunksize must be >= 1.")
        deadline = None if timeout is None else time.monotonic() + timeout
        self._driver.check_open()
        try:
            work = Map(self._contexts.of(fn, is_mapped=True))
        except Exception as error:
            work = Map(b"")
            work.drop(error)
            return work.results(sum(1 for _ in zip(*iterables)), deadline)
        count = 0
        append = work.items.append
        for count, args in enumerate(zip(*iterables), 1):
            append(args)
            if not work.is_queued:
                self._driver.enqueue(work)
        return work.results(count, deadline)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Takes no more calls, and lets the workers exit once the others are done."""
        self._driver.close(cancel_futures)
        if wait:
            self._driver.join()

    def __exit__(
        self,
        exc_type: type[BaseException] | None,
        exc_val: BaseException | None,
        exc_tb: TracebackType | None,
    ) -> None:
        """Ends the tasks at Ctrl-C, which the terminal does not send to the workers."""
        if isinstance(exc_val, KeyboardInterrupt):
            self._driver.abort(KeyboardInterrupt())
        try:
            self.shutdown()
        except KeyboardInterrupt:
            self._driver.abort(KeyboardInterrupt())
            raise
