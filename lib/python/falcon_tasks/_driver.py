"""Moves work from a queue into a job, and the job's results back, on a thread of its own."""

import logging
import os
import select
import threading
from collections import deque
from concurrent.futures import BrokenExecutor

from . import _output
from ._libfalcon import Job, Result
from ._pickling import dump_arguments, load_exception
from ._work import Call, CallFuture, Outcome, Work, WorkerError
from ._worker import INITIALIZER_RAISED

# A task that the job has cannot be cancelled. So a local job gets only this much work ahead of its
# slots, which is enough to keep them busy.
_AHEAD_NS = 20_000_000
_AHEAD_MAX = 2048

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
        self._wake_fd = os.eventfd(0, os.EFD_CLOEXEC | os.EFD_NONBLOCK)
        self._is_woken = False

        self._job_lock = threading.Lock()
        self._job = job
        self._running: dict[int, tuple[Work, int]] = {}
        self._submitted = 0
        self._ahead = 0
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
            if self._job.next(_ATTEND_NS):
                self._relay()
                self._settle(self._job.result[0])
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
        self.close()

    def join(self) -> None:
        """Waits for an event first, as Ctrl-C makes Thread.join() take the thread for ended."""
        if self._pid == os.getpid() and threading.current_thread() is not self._thread:
            self._ended.wait()
            self._thread.join()

    def _wake(self) -> None:
        if self._is_woken:
            return
        with self._queue_lock:
            if self._wake_fd >= 0:
                os.eventfd_write(self._wake_fd, 1)
                self._is_woken = True

    def _room(self) -> int:
        if self._job.slots:
            return self._job.slots + 1 + self._ahead - len(self._running)
        room = self._job.room()
        return min(room, self._max_workers - len(self._running)) if self._max_workers else room

    def _send(self, work: Work, limit: int) -> int:
        first, items = work.take(limit)
        for index, args in enumerate(items, first):
            self._submitted = number = self._submitted + 1
            self._running[number] = work, index
        for number, args in enumerate(items, self._submitted + 1 - len(items)):
            try:
                data = dump_arguments(args, work.kwargs)
            except Exception as error:
                work.settle(self._running.pop(number)[1], error)
                work.announce()
            else:
                self._job.submit(number, work.context, data)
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

    def _settle(self, result: Result) -> Work | None:
        """Does nothing for a result that has been settled before."""
        number = result.id
        entry = self._running.get(number)
        if entry is None:
            return None
        outcome: Outcome
        outcome = data = result.data[:result.size]
        if result.status:
            reason = data.decode(errors="replace").strip() or "the task was lost with its executor"
            outcome = WorkerError(f"on {result.node.decode(errors='replace')}: {reason}")
        elif data[:1] == INITIALIZER_RAISED:
            cause = load_exception(data)
            if not self._abort_for:
                _LOGGER.critical("Exception in initializer:", exc_info=cause)
            raise BrokenExecutor(f"a worker's initializer has failed: {cause!r}") from cause
        entry[0].settle(entry[1], outcome)
        del self._running[number]
        return entry[0]

    def _relay(self) -> None:
        if data := self._job.worker_errors():
            _output.relay(data)

    def _collect(self) -> int:
        """Settles up to half of the tasks, so that more are sent before the rest have ended."""
        job = self._job
        if job.result:
            self._settle(job.result[0])
        settled = []
        run_ns = 1
        for _ in range(len(self._running) // 2 + 1):
            if not job.next():
                break
            result = job.result[0]
            run_ns += result.run_ns
            work = self._settle_after_output(result)
            settled.append(work)
        self._relay()
        for work in set(settled):
            if work:
                work.announce()
        if settled:
            warranted = _AHEAD_NS * job.slots * len(settled) // run_ns
            self._ahead = min(self._ahead + len(settled), warranted, _AHEAD_MAX)
        return len(settled)

    def _settle_after_output(self, result: Result) -> Work | None:
        self._relay()
        return self._settle(result)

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
        self._fill()
        if notice := self._job.notice():
            _LOGGER.warning("falcon_tasks: %s", notice)
        if self._running or self._queue:
            return True
        self._ahead = 0
        return not is_closing

    def _serve(self) -> None:
        standby, everything = select.poll(), select.poll()
        standby.register(self._wake_fd, select.POLLIN)
        everything.register(self._wake_fd, select.POLLIN)
        everything.register(self._job.fd, select.POLLIN)
        while True:
            if self._is_attended:
                self._is_attended = False
                events = standby.poll(_STANDBY_MS)
                if self._is_attended and not events:
                    continue
            else:
                events = everything.poll()
            if (self._wake_fd, select.POLLIN) in events:
                with self._queue_lock:
                    os.eventfd_read(self._wake_fd)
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
                os.close(self._wake_fd)
                self._wake_fd = -1
            self._ended.set()
