"""Moves work from a queue into a job, and the job's results back, on a thread of its own."""

import itertools
import logging
import os
import select
import threading
from collections import deque
from concurrent.futures import BrokenExecutor

from . import _output
from ._libfalcon import Job
from ._pickling import add_classes, dump_arguments, dump_plain, load_exception
from ._work import Call, CallFuture, Work, WorkerError
from ._worker import INITIALIZER_RAISED, Classes

# A task that the job has cannot be cancelled. So a local job gets only this much work ahead of its
# slots, which is enough to keep them busy.
_AHEAD_NS = 20_000_000
_AHEAD_MAX = 2048
_AHEAD_BYTES = 32 << 20

# A caller looks for its own result for this long, before it leaves that to the thread.
_ATTEND_NS = 1_000_000
# While callers do so, the thread ignores the job's descriptor for this long at a time.
_STANDBY_MS = 1

_LOGGER = logging.getLogger("concurrent.futures")


class Driver:
    def __init__(self, job: Job, max_workers: int | None) -> None:
        self.broken = ""
        self._max_workers = max_workers

        # No callback or pickling runs under this lock. A finalizer may take it at any time.
        self._queue_lock = threading.RLock()
        self._queue: deque[Work] = deque()
        self._is_closing = False
        self._cancels_queue = False
        self._abort_for: BaseException | None = None
        self._woken_fd, self._wake_fd = os.pipe()
        self._is_woken = False

        self._job_lock = threading.Lock()
        self._job = job
        self._running: dict[int, tuple[Work, int]] = {}
        self._submitted = 0
        self._ahead = 0
        self._input_size = 1
        self._is_attended = False

        self._pid = os.getpid()
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._run, name="falcon_tasks", daemon=True)
        self._thread.start()

    def check_open(self) -> None:
        if self.broken:
            raise BrokenExecutor(self.broken)
        if self._is_closing:
            raise RuntimeError("cannot schedule new futures after shutdown")
        if self._pid != os.getpid():
            raise RuntimeError("an Executor cannot be used after a fork")

    def enqueue(self, work: Work) -> None:
        with self._queue_lock:
            self.check_open()
            if not work.is_queued:
                work.is_queued = True
                self._queue.append(work)
            self._wake()

    def start(self, call: Call) -> None:
        """Sends the call from this thread if the job is idle, and otherwise queues it."""
        if not self._running and not self._queue and not self._job_lock.locked():
            with self._job_lock:
                self.check_open()
                if not self._running and not self._queue:
                    self._start_alone(call)
                    return
        self.enqueue(call)

    def _start_alone(self, call: Call) -> None:
        try:
            self._send(call, 1)
            self._job.flush()
        except BrokenExecutor as error:
            self.abort(error)
        except BaseException:
            self._running.clear()  # Ctrl-C has come, and the caller will never get the future.
            raise

    def attend(self, future: CallFuture) -> None:
        """Looks for the future's result on this thread for a moment, if no other task runs."""
        if len(self._running) == 1 and not future.has_callbacks and not self._job_lock.locked():
            with self._job_lock:
                work, _ = self._running.get(self._submitted, (None, 0))
                if isinstance(work, Call) and work.future is future and len(self._running) == 1:
                    self._attend_alone()
        if self._is_attended and (self._running or self._queue):
            self._is_attended = False
            self._wake()

    def _attend_alone(self) -> None:
        """If Ctrl-C interrupts this, the thread finds the result still held by the job."""
        self._is_attended = True
        try:
            self._settle_held()
            if self._running:
                self._job.wait(_ATTEND_NS)
                self._relay()
                self._settle_held()
        except BrokenExecutor as error:
            self.abort(error)

    def close(self, cancels_queue: bool = False) -> None:
        """Takes no more work. The thread ends when the rest is done."""
        if self._pid != os.getpid():
            return
        with self._queue_lock:
            self._is_closing = True
            self._cancels_queue |= cancels_queue
            self._wake()

    def abort(self, error: BaseException) -> None:
        """Has the thread kill the tasks that run, and fail them with `error`."""
        self._abort_for = self._abort_for or error
        if isinstance(self._abort_for, BrokenExecutor):
            self.broken = str(self._abort_for)
        self.close()

    def join(self) -> None:
        """Waits for an event first, as Ctrl-C makes Thread.join() take the thread for ended."""
        if self._pid == os.getpid() and threading.current_thread() is not self._thread:
            self._ended.wait()
            self._thread.join()

    def _wake(self) -> None:
        with self._queue_lock:
            if not self._is_woken:
                os.write(self._wake_fd, b"x")
                self._is_woken = True

    def _room(self) -> int:
        if self._job.slots:
            return self._job.slots + 1 + self._ahead - len(self._running)
        room = self._job.room()
        return min(room, self._max_workers - len(self._running)) if self._max_workers else room

    def _send(self, work: Work, limit: int) -> int:
        first_index, items = work.take(limit)
        numbers = range(self._submitted + 1, self._submitted + 1 + len(items))
        self._submitted += len(items)
        entries = zip(itertools.repeat(work), itertools.count(first_index))
        self._running.update(zip(numbers, entries))
        if len(items) > 1 and (inputs := dump_plain(items)):
            self._input_size = max(map(len, inputs))
            self._job.submit(numbers[0], work.context, inputs)
            return len(items)
        for number, args in zip(numbers, items):
            try:
                named: Classes = {}
                data = dump_arguments(args, work.kwargs, named)
                if new := [kind for kind in named.values() if kind not in work.classes]:
                    work.context = add_classes(work.context, new)
                    work.classes += tuple(new)
            except Exception as error:
                work.settle(self._running.pop(number)[1], error)
                work.announce()
            else:
                self._input_size = len(data)
                self._job.submit(number, work.context, [data])
        return len(items)

    def _fill(self) -> None:
        room = self._room()
        while room > 0 and self._queue and not self._cancels_queue:
            work = self._queue[0]
            room -= self._send(work, room)
            with self._queue_lock:
                work.is_queued = False  # A map that adds an item from now on enqueues itself.
                if work.has_more():
                    work.is_queued = True
                else:
                    self._queue.popleft()
            room = room or self._room()

    def _relay(self) -> None:
        if data := self._job.worker_errors():
            _output.relay(data)

    def _check_initializer(self, answer: bytes) -> None:
        if answer[:1] == INITIALIZER_RAISED:
            cause = load_exception(answer)
            _LOGGER.critical("Exception in initializer:", exc_info=cause)
            raise BrokenExecutor(f"a worker's initializer has failed: {cause!r}") from cause

    def _settle_held(self) -> None:
        """Settles the result that the job holds, unless that has been done."""
        result = self._job.result[0] if self._job.result else None
        if result is None or result.id not in self._running:
            return
        work, index = self._running[result.id]
        answer = result.data[:result.size]
        if result.status:
            why = answer.decode(errors="replace").strip() or "the task was lost with its executor"
            work.settle(index, WorkerError(f"on {result.node.decode(errors='replace')}: {why}"))
        else:
            self._check_initializer(answer)
            work.settle(index, answer)
        del self._running[result.id]
        work.announce()

    def _collect(self) -> None:
        """Settles up to half of the tasks, so that more are sent before the rest have ended."""
        job, running = self._job, self._running
        self._settle_held()
        numbers, answers, run_ns = job.collect(len(running) // 2 + 1)
        self._relay()
        settled = set()
        failure = b""
        for number, answer in zip(numbers, answers):
            if answer[0] == INITIALIZER_RAISED[0]:
                failure = answer
            elif entry := running.pop(number, None):
                work, index = entry
                work.settle(index, answer)
                settled.add(work)
        for work in settled:
            work.announce()
        self._check_initializer(failure)
        self._settle_held()
        if numbers:
            self._ahead = min(
                self._ahead + len(numbers),
                _AHEAD_NS * job.slots * len(numbers) // (run_ns + 1),
                _AHEAD_BYTES // self._input_size,
                _AHEAD_MAX,
            )

    def _drop_queue(self, error: BaseException | None) -> None:
        while self._queue:
            self._queue.popleft().drop(error)

    def _step(self) -> bool:
        """Returns whether there is more to do."""
        if self._abort_for:
            raise self._abort_for
        is_closing = self._is_closing
        self._collect()
        if self._cancels_queue:
            self._drop_queue(None)
        submitted = self._submitted
        self._fill()
        if self._submitted != submitted:
            self._job.flush()
        if notice := self._job.notice():
            _LOGGER.warning("falcon_tasks: %s", notice)
        if self._running or self._queue:
            return True
        self._ahead = 0
        return not is_closing

    def _serve(self) -> None:
        standby, everything = select.poll(), select.poll()
        standby.register(self._woken_fd, select.POLLIN)
        everything.register(self._woken_fd, select.POLLIN)
        everything.register(self._job.fd, select.POLLIN)
        while True:
            if self._is_attended:
                self._is_attended = False
                events = standby.poll(_STANDBY_MS)
                if self._is_attended and not events:
                    continue
            else:
                events = everything.poll()
            if (self._woken_fd, select.POLLIN) in events:
                with self._queue_lock:
                    os.read(self._woken_fd, 64)
                    self._is_woken = False
            with self._job_lock:
                if not self._step():
                    self._job.finish()
                    return

    def _fail(self, error: BaseException) -> None:
        is_interrupt = isinstance(error, KeyboardInterrupt)
        if not is_interrupt and not isinstance(error, BrokenExecutor):
            cause, error = error, BrokenExecutor(f"the executor's thread has failed: {error!r}")
            error.__cause__ = cause
        with self._queue_lock:
            self._is_closing = True
            self.broken = "" if is_interrupt else str(error)
        with self._job_lock:
            self._relay()
            running, self._running = self._running, {}
        if not running and not is_interrupt:
            _LOGGER.error("falcon_tasks: %s", error)
        for work, index in running.values():
            work.settle(index, error)
            work.announce()
        self._drop_queue(None if is_interrupt else error)

    def _run(self) -> None:
        try:
            self._serve()
        except BaseException as error:
            self._fail(error)
        finally:
            self._relay()
            self._job.close()
            with self._queue_lock:
                self._is_woken = True  # Nothing writes to the pipe any more.
                os.close(self._wake_fd)
                os.close(self._woken_fd)
            self._ended.set()
