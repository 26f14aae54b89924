"""A concurrent.futures.Executor for short tasks, on one host or a cluster. See falcon-python(7)."""

from ._executor import Executor
from ._work import WorkerError

__all__ = ["Executor", "WorkerError"]
