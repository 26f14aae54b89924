"""Runs Python functions on a pool of processes, and prints what it measures.

    python_load.py POOL WORKERS empty SECONDS          calls a second, then p50 and p99 of one in us
    python_load.py POOL WORKERS work SECONDS STEPS...  a line of calls a second for each STEPS

POOL is falcon, futures, imap, ray or dask. For `work` it may also be bare, a loop with no pool.
Every item is a task of its own, every result is checked, and starting the pool is not timed.
"""

from __future__ import annotations

import concurrent.futures
import importlib
import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple

Function = Callable[[int], int]


class Calls(NamedTuple):
    """The two ways in which a pool calls one function."""

    map: Callable[[list[int]], object]
    one: Callable[[int], object]


def empty(item: int) -> int:
    return item


def work(steps: int) -> int:
    state = 1
    for step in range(steps):
        state = (state * 31 + step) % 65521
    return state


def require_no_routes() -> None:
    if len(Path("/proc/net/route").read_text().splitlines()) > 1:
        sys.exit("python_load.py: run Ray and Dask in a network namespace that has only loopback")


def executor_calls(executor: concurrent.futures.Executor, function: Function) -> Calls:
    return Calls(
        lambda items: list(executor.map(function, items)),
        lambda item: executor.submit(function, item).result(),
    )


@contextmanager
def open_falcon(workers: int, function: Function) -> Iterator[Calls]:
    with importlib.import_module("falcon_tasks").Executor(workers) as executor:
        yield executor_calls(executor, function)


@contextmanager
def open_futures(workers: int, function: Function) -> Iterator[Calls]:
    with concurrent.futures.ProcessPoolExecutor(workers) as executor:
        yield executor_calls(executor, function)


@contextmanager
def open_imap(workers: int, function: Function) -> Iterator[Calls]:
    with multiprocessing.Pool(workers) as pool:
        yield Calls(
            lambda items: list(pool.imap(function, items)),
            lambda item: pool.apply(function, (item,)),
        )


@contextmanager
def open_ray(workers: int, function: Function) -> Iterator[Calls]:
    require_no_routes()
    ray = importlib.import_module("ray")
    with ray.init(address="local", num_cpus=workers, include_dashboard=False, log_to_driver=False):
        task = ray.remote(function)
        yield Calls(
            lambda items: ray.get([task.remote(item) for item in items]),
            lambda item: ray.get(task.remote(item)),
        )


@contextmanager
def open_dask(workers: int, function: Function) -> Iterator[Calls]:
    """Without pure=False, Dask would run equal calls only once."""
    require_no_routes()
    with importlib.import_module("distributed").Client(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        yield Calls(
            lambda items: client.gather(client.map(function, items, pure=False)),
            lambda item: client.submit(function, item, pure=False).result(),
        )


POOLS: dict[str, Callable[[int, Function], AbstractContextManager[Calls]]] = {
    "falcon": open_falcon,
    "futures": open_futures,
    "imap": open_imap,
    "ray": open_ray,
    "dask": open_dask,
}


def map_rate(calls: Calls, items: list[int], expected: list[int]) -> float:
    start = time.perf_counter()
    results = calls.map(items)
    elapsed = time.perf_counter() - start
    if results != expected:
        sys.exit("python_load.py: map has returned wrong results")
    return len(items) / elapsed


def warm_up(calls: Calls, workers: int) -> float:
    """Runs the shortest tasks for half a second after the first, and returns their last rate."""
    calls.map([0] * workers)
    count = 16 * workers
    end = time.perf_counter() + 0.5
    while True:
        start = time.perf_counter()
        calls.map([0] * count)
        now = time.perf_counter()
        rate = count / (now - start)
        if now >= end:
            return rate
        count = max(16 * workers, int(rate / 10))


def single_times(calls: Calls, seconds: float) -> list[float]:
    """Returns the sorted microseconds of at least 100 calls, after a tenth more to warm up."""
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < 111 or time.perf_counter() < end:
        start = time.perf_counter()
        result = calls.one(len(times))
        elapsed = time.perf_counter() - start
        if result != len(times):
            sys.exit("python_load.py: a call has returned a wrong result")
        times.append(elapsed * 1e6)
    warm = len(times) // 10
    return sorted(times[warm:])


def measure_empty(pool: str, workers: int, seconds: float) -> None:
    with POOLS[pool](workers, empty) as calls:
        items = list(range(max(workers, int(warm_up(calls, workers) * seconds))))
        rate = map_rate(calls, items, items)
        times = single_times(calls, seconds / 2)
    print(f"{rate:.1f} {times[len(times) // 2]:.1f} {times[len(times) * 99 // 100]:.1f}")


def loop_rate(steps: int, seconds: float) -> float:
    """The rate of one process. It reads the clock rarely enough for that not to count."""
    batch = range(1 + 10000 // (1 + steps))
    count = 0
    start = time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        for _ in batch:
            work(steps)
        count += len(batch)
    return count / elapsed


def pinned_rate(core: int, steps: int, seconds: float) -> float:
    os.sched_setaffinity(0, {core})
    return loop_rate(steps, seconds)


def measure_bare(workers: int, seconds: float, lengths: list[int]) -> None:
    cores = sorted(os.sched_getaffinity(0))[:workers]
    with multiprocessing.Pool(workers) as pool:
        for steps in lengths:
            loops = [(core, steps, seconds) for core in cores]
            print(f"{sum(pool.starmap(pinned_rate, loops, chunksize=1)):.1f}")


def measure_work(pool: str, workers: int, seconds: float, lengths: list[int]) -> None:
    """Each map has as many items as should take `seconds`, and the same number for each worker."""
    with POOLS[pool](workers, work) as calls:
        overhead = workers / warm_up(calls, workers)
        for steps in lengths:
            count = workers * max(1, round(seconds / (overhead + 1 / loop_rate(steps, 0.005))))
            print(f"{map_rate(calls, [steps] * count, [work(steps)] * count):.1f}")


def main(arguments: list[str]) -> None:
    match arguments:
        case [pool, workers, "empty", seconds] if pool in POOLS:
            measure_empty(pool, int(workers), float(seconds))
        case ["bare", workers, "work", seconds, *steps]:
            measure_bare(int(workers), float(seconds), list(map(int, steps)))
        case [pool, workers, "work", seconds, *steps] if pool in POOLS:
            measure_work(pool, int(workers), float(seconds), list(map(int, steps)))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
