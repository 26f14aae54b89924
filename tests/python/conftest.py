"""What the Python tests share. Each has its own directory and state, and uses the built package."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", ROOT / "build"))
sys.path.insert(0, str(BUILD / "python"))

outcomes = {}


def pytest_addoption(parser):
    parser.addoption("--tap", action="store_true", help="end with the lines that tests/run counts")


def pytest_runtest_logreport(report):
    if report.failed:
        outcomes[report.nodeid] = f"not ok - {report.nodeid}"
    elif report.skipped:
        outcomes[report.nodeid] = f"ok - {report.nodeid} # skip"
    else:
        outcomes.setdefault(report.nodeid, f"ok - {report.nodeid}")


def pytest_terminal_summary(terminalreporter, config):
    if config.getoption("tap"):
        terminalreporter.write("".join(f"\n{line}" for line in outcomes.values()) + "\n")


@pytest.fixture(autouse=True)
def surroundings(tmp_path, monkeypatch):
    for name in "FALCON_SWITCH", "FALCON_DPDK_PORT", "FALCON_DPDK_SOURCE":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("FALCON_DIR", str(tmp_path / "state"))
    monkeypatch.setenv("PYTHONPATH", str(BUILD / "python"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def start_script():
    """Starts a program of the given text, in a process group of its own."""
    started = []

    def start(text, path="script.py", python=sys.executable):
        Path(path).write_text("import falcon_tasks\n" + textwrap.dedent(text))
        started.append(subprocess.Popen(
            [python, path], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
            start_new_session=True,
        ))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def run_script(start_script):
    """Runs a program that must succeed, and returns its stdout and stderr."""

    def run(text, **options):
        process = start_script(text, **options)
        out, err = process.communicate(timeout=120)
        assert process.returncode == 0, err
        return out, err

    return run
