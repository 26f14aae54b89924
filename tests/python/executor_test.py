"""The Executor, as a library that is called from this process."""

import asyncio
import concurrent.futures as futures
import gc
import multiprocessing
import os
import pickle
import sys
import threading
import time
from pathlib import Path

import pytest

from falcon_tasks import Executor, WorkerError

LIMIT = 16 << 20


@pytest.fixture
def pool():
    with Executor(2) as executor:
        yield executor


def await_file(name):
    deadline = time.monotonic() + 30
    while not os.path.exists(name):
        assert time.monotonic() < deadline
        time.sleep(0.005)


def touch(name):
    Path(name).touch()


def fail_deep_down(text):
    raise KeyError(text)


class NeedsTwo(Exception):
    def __init__(self, first, second):
        super().__init__(first)


def raise_(make):
    raise make()


def test_map_keeps_the_order_of_many_items(pool):
    assert list(pool.map(pow, range(30000), [2] * 30000)) == [n * n for n in range(30000)]
    assert list(pool.map(abs, [])) == []


def test_values_keep_their_types(pool):
    values = [None, True, 1, 1 << 99, 1.5, 2j, "\udc80", b"", bytearray(b"a"), (1, [2]), {3}]
    for results in pool.map(lambda v: v, values), (pool.submit(lambda v: v, v).result()
                                                   for v in values):
        assert [(type(r), r) for r in results] == [(type(v), v) for v in values]


def test_long_values_pass_both_ways(pool):
    values = [os.urandom(size) for size in (60, 65, 1025, 70000, LIMIT - 100)]
    assert list(pool.map(lambda data: data[::-1], values)) == [v[::-1] for v in values]


def test_an_exception_has_its_remote_traceback(pool):
    error = pool.submit(fail_deep_down, "why").exception()
    assert type(error) is KeyError and error.args == ("why",)
    assert "in fail_deep_down" in str(error.__cause__)
    assert type(pool.submit(raise_, SystemExit).exception()) is SystemExit


@pytest.mark.parametrize("call, kind, text", [
    ((len, threading.Lock()), TypeError, "cannot pickle"),
    ((threading.Lock,), TypeError, "cannot pickle"),
    ((threading.Lock().locked,), TypeError, "cannot pickle"),
    ((len, bytes(LIMIT)), ValueError, "the arguments"),
    ((bytes, LIMIT), ValueError, "the result"),
    ((bytes(LIMIT).count, b"a"), ValueError, "the function"),
    ((raise_, lambda: OSError(threading.Lock())), pickle.PicklingError, "cannot return"),
    ((raise_, lambda: NeedsTwo(1, 2)), pickle.UnpicklingError, "cannot load"),
    ((NeedsTwo, 1, 2), TypeError, "second"),
    ((os._exit, 3), WorkerError, "exited with status 3"),
    ((lambda: os.kill(os.getpid(), 9),), WorkerError, "killed by signal 9"),
])
def test_a_bad_task_fails_alone(pool, call, kind, text):
    with pytest.raises(kind, match=text):
        pool.submit(*call).result()
    before = [pool.submit(abs, -n) for n in range(50)]
    bad = pool.submit(*call)
    after = [pool.submit(abs, -n) for n in range(50)]
    assert isinstance(bad.exception(), kind)
    assert [each.result() for each in before + after] == 2 * list(range(50))


def test_map_raises_at_the_bad_item(pool):
    results = pool.map(len, ["a"] * 500 + [threading.Lock()])
    assert [next(results) for _ in range(500)] == [1] * 500
    with pytest.raises(TypeError, match="cannot pickle"):
        next(results)


def test_a_changed_closure_is_not_stale(pool):
    number, items = 0, []

    def read_number():
        return number

    def read_items():
        return len(items)

    submitted = []
    for number in range(100):
        items.append(number)
        submitted.append((pool.submit(read_number), pool.submit(read_items)))
    assert [(a.result(), b.result()) for a, b in submitted] == [(n, n + 1) for n in range(100)]


def test_a_submitted_object_is_fresh_for_each_task(pool):
    items = [1, 2, 3]
    assert [pool.submit(items.pop).result() for _ in range(6)] == [3] * 6


class Counted:
    """Notes in a file each time that it is unpickled."""

    def __reduce__(self):
        return Counted.load, ()

    @staticmethod
    def load():
        with open("loads", "a") as file:
            file.write("x")


def test_a_function_is_loaded_once_by_each_worker(pool):
    counted = Counted()

    def function(n):
        return counted or n

    assert list(pool.map(function, range(500))) == list(range(500))
    assert [pool.submit(function, n).result() for n in range(50)] == list(range(50))
    assert Path("loads").read_text() in ("x", "xx")


def test_a_cancelled_future_does_not_run():
    with Executor(1) as pool:
        list(pool.map(abs, range(1000)))
        blocker = pool.submit(await_file, "go")
        pending = [pool.submit(touch, f"ran{n}") for n in range(10)]
        with pytest.raises(futures.TimeoutError):
            blocker.result(0.1)
        assert blocker.running() and not blocker.cancel()
        cancelled = [each.cancel() for each in pending]
        touch("go")
    assert all(cancelled[1:])
    assert [not os.path.exists(f"ran{n}") for n in range(10)] == cancelled


def test_a_map_that_times_out_cancels_the_rest():
    with Executor(1) as pool:
        results = pool.map(lambda n: await_file("go") or touch(f"ran{n}"), range(10), timeout=0.1)
        with pytest.raises(futures.TimeoutError):
            next(results)
        touch("go")
    assert len(list(Path().glob("ran*"))) <= 2


def test_shutdown_cancels_the_rest_of_a_map(pool):
    results = pool.map(time.sleep, [0.2] * 100)
    pool.shutdown(cancel_futures=True)
    with pytest.raises(futures.CancelledError):
        list(results)


def test_threads_share_an_executor(pool):
    def use(base):
        numbers = range(base, base + 300)
        return ([pool.submit(str, n).result() for n in numbers] == list(pool.map(str, numbers))
                == list(map(str, numbers)))

    with futures.ThreadPoolExecutor(6) as threads:
        assert all(threads.map(use, range(0, 6000, 1000)))


def test_a_callback_may_submit(pool):
    outcome = futures.Future()
    pool.submit(time.sleep, 0.05).add_done_callback(
        lambda _: pool.submit(abs, -4).add_done_callback(lambda f: outcome.set_result(f.result())))
    assert outcome.result(30) == 4


def test_asyncio_can_use_it(pool):
    async def main():
        return await asyncio.get_running_loop().run_in_executor(pool, abs, -2)

    assert asyncio.run(main()) == 2


def test_a_forgotten_executor_finishes_its_work_and_leaves_nothing():
    descriptors = os.listdir("/proc/self/fd")
    threads = set(threading.enumerate())
    pool = Executor(2)
    (thread,) = set(threading.enumerate()) - threads
    worker = pool.submit(os.getpid).result()
    results = pool.map(abs, range(-50, 0))
    del pool
    gc.collect()
    thread.join(30)
    assert list(results) == list(range(50, 0, -1))
    assert not thread.is_alive() and not os.path.exists(f"/proc/{worker}")
    assert os.listdir("/proc/self/fd") == descriptors


def test_a_forked_child_does_not_hold_up_shutdown(pool):
    child = multiprocessing.get_context("fork").Process(target=await_file, args=["go"])
    child.start()
    pool.shutdown()
    touch("go")
    child.join()
    assert child.exitcode == 0


@pytest.mark.parametrize("in_child", [sys.exit, int])
def test_a_child_that_a_task_forks_does_not_answer(pool, in_child):
    def fork(n):
        child = os.fork()
        return os.waitpid(child, 0)[1] + n if child else in_child()

    assert list(pool.map(fork, range(20))) == list(range(20))


def test_an_initializer_that_kills_its_worker_breaks_the_executor():
    with Executor(2, initializer=os._exit, initargs=[7]) as pool:
        with pytest.raises(futures.BrokenExecutor, match="status 7 at its start"):
            list(pool.map(abs, range(100)))
        with pytest.raises(futures.BrokenExecutor):
            pool.submit(abs, 1)


def test_bad_arguments_are_refused():
    with pytest.raises(TypeError, match="initializer must be a callable"):
        Executor(initializer=1)
    with pytest.raises(TypeError, match="must be an integer"):
        Executor(1.5)
    with pytest.raises(futures.BrokenExecutor, match="127.0.0.1:port"):
        Executor(switch="127.0.0.1:port")
