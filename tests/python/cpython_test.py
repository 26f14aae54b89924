"""Runs CPython's generic executor tests, from where Debian installs them, on our Executor.

falcon-python(7) says which of that module's tests do not apply.
"""

import os

import pytest
from test import test_concurrent_futures as cpython

from falcon_tasks import Executor


@pytest.fixture(autouse=True)
def importable_from_the_standard_library(monkeypatch):
    """Three tests start an interpreter that imports the class from concurrent.futures by name."""
    run = cpython.assert_python_ok
    monkeypatch.setattr(cpython, "assert_python_ok", lambda option, program: run(
        option,
        "import concurrent.futures, falcon_tasks\n"
        "concurrent.futures.Executor = falcon_tasks.Executor\n" + program,
        PYTHONPATH=os.environ["PYTHONPATH"],
    ))


class Ours(cpython.ExecutorMixin):
    executor_type = Executor


class TestExecutor(Ours, cpython.ExecutorTest, cpython.BaseTestCase):
    pass


class TestShutdown(Ours, cpython.ExecutorShutdownTest, cpython.BaseTestCase):
    pass


class TestWait(Ours, cpython.WaitTests, cpython.BaseTestCase):
    pass


class TestAsCompleted(Ours, cpython.AsCompletedTests, cpython.BaseTestCase):
    pass


class TestInitializer(cpython.InitializerMixin, Ours, cpython.BaseTestCase):
    pass


class TestFailingInitializer(cpython.FailingInitializerMixin, Ours, cpython.BaseTestCase):
    pass
