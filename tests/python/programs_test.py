"""Whole programs that use the package: scripts, Ctrl-C, a cluster, and the wheel."""

import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import cloudpickle
import pytest
from conftest import BUILD, ROOT

PROGRAMS = BUILD / "python/falcon_tasks/bin"


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_script_needs_no_guard(run_script):
    Path("app").mkdir()
    Path("app/beside.py").write_text("def triple(n):\n    return 3 * n\n")
    assert run_script("""
        import dataclasses, beside

        @dataclasses.dataclass
        class Point:
            x: int

        OFFSET = 1
        def offset():
            return OFFSET

        pool = falcon_tasks.Executor()
        print(list(pool.map(beside.triple, [1, 2])))
        print(pool.submit(lambda p: Point(p.x + 1), Point(1)).result() == Point(2))
        print(pool.submit(offset).result())
        OFFSET = 2
        print(pool.submit(offset).result())
    """, path="app/main.py") == ("[3, 6]\nTrue\n1\n2\n", "")


def test_tasks_see_the_globals_that_the_initializer_has_set(run_script):
    assert run_script("""
        model = None
        state = {}

        def load(name):
            global model, extra
            model = extra = state["name"] = name

        def helper():
            return model, extra, state

        with falcon_tasks.Executor(2, initializer=load, initargs=["m"]) as pool:
            print(pool.submit(lambda: helper()).result())
    """) == ("('m', 'm', {'name': 'm'})\n", "")


def test_classes_of_a_script_are_neither_overwritten_nor_stale(run_script):
    assert run_script("""
        class Scaler:
            uses = 0
            def scale(self):
                return SCALE

        SCALE = 1
        with falcon_tasks.Executor(1) as pool:
            made = pool.submit(Scaler)
            Scaler.uses, SCALE = 7, 2
            print(made.result().uses, Scaler().scale())
            for call in [lambda: Scaler().scale()], [lambda s: s.scale(), Scaler()]:
                for SCALE in 1, 2, 1:
                    print(pool.submit(*call).result(), end="")
    """) == ("7 2\n121121", "")


def test_dataclasses_enums_and_cached_functions_of_a_script_work(run_script):
    assert run_script("""
        import dataclasses, enum, functools, pickle

        class Colour(enum.Enum):
            RED = 1

        @dataclasses.dataclass
        class Point:
            x: int

            class Error(Exception):
                pass

        @functools.cache
        def fib(n):
            return n if n < 2 else fib(n - 1) + fib(n - 2)

        def fail():
            raise Point.Error()

        with falcon_tasks.Executor(2, initializer=lambda: (Colour, Point)) as pool:
            items = [1, Point(1), Colour.RED, Point(2), Point.Error] * 50
            assert list(pool.map(lambda v: pickle.loads(pickle.dumps(v)), items)) == items
            assert type(pool.submit(fail).exception()) is Point.Error
            print(pool.submit(dataclasses.asdict, Point(1)).result(), dataclasses.asdict(Point(2)))
            print(pool.submit(fib, 80).result() == pool.submit(lambda: fib(80)).result() == fib(80))
    """) == ("{'x': 1} {'x': 2}\nTrue\n", "")


def test_a_function_may_use_a_nested_class_without_the_one_that_holds_it(run_script):
    assert run_script("""
        class Model:
            class Options:
                size = 3

            class Error(Exception):
                pass

        OPTIONS = Model.Options()
        with falcon_tasks.Executor(1) as pool:
            result = pool.submit(lambda: OPTIONS).result()
            print(result.size, type(result) is Model.Options)
    """) == ("3 True\n", "")


def test_a_class_of_a_script_keeps_its_slots(run_script):
    assert run_script("""
        import dataclasses

        @dataclasses.dataclass(slots=True)
        class Point:
            x: int

        with falcon_tasks.Executor(1) as pool:
            moved = pool.submit(lambda p: (Point(p.x + 1), hasattr(p, "__dict__")), Point(1))
            print(*moved.result())
    """) == ("Point(x=2) False\n", "")


def test_named_tuples_of_a_script_work(run_script):
    assert run_script("""
        import typing

        class Pair(typing.NamedTuple):
            a: int
            b: int = 5

        class Summed(Pair):
            def total(self):
                return self.a + self.b

        with falcon_tasks.Executor(1) as pool:
            print(*pool.map(lambda pair: pair._replace(a=2), [Pair(1), Summed(1, 1)]))
            print(pool.submit(lambda: Summed(1).total()).result())
    """) == ("Pair(a=2, b=5) Summed(a=2, b=1)\n6\n", "")


def test_tasks_see_the_class_attributes_that_the_initializer_has_set(run_script):
    assert run_script("""
        class Model:
            name = None
            cache = {}

        def load():
            Model.name = Model.cache["name"] = "m"

        with falcon_tasks.Executor(1, initializer=load) as pool:
            print(pool.submit(lambda: (Model.name, Model.cache)).result(), Model.name)
    """) == ("('m', {'name': 'm'}) None\n", "")


def test_a_module_that_is_run_keeps_its_package_and_the_flags():
    Path("app").mkdir()
    Path("app/beside.py").write_text("def is_debug():\n    return __debug__\n")
    Path("app/main.py").write_text(
        "import falcon_tasks\n"
        "def task():\n"
        "    from .beside import is_debug\n"
        "    return is_debug()\n"
        "print(falcon_tasks.Executor(1).submit(task).result())\n")
    assert subprocess.check_output([sys.executable, "-O", "-m", "app.main"]) == b"False\n"


def test_what_tasks_print_reaches_the_user(run_script):
    out, err = run_script("""
        import atexit, os, sys

        def talk(n):
            print(n, "x" * 3000)
            print("to stderr", file=sys.stderr)
            os.write(1, b"0 5\\n")
            return n + len(sys.stdin.read())

        with falcon_tasks.Executor(2) as pool:
            assert list(pool.map(talk, range(200))) == list(range(200))
            pool.submit(print, "y" * 300000, end="").result()
            pool.submit(lambda: atexit.register(print, "\\nat exit") and None).result()
    """)
    *lines, long, last = out.splitlines()
    assert sorted(lines) == sorted(f"{n} {'x' * 3000}" for n in range(200))
    assert (long, last) == ("y" * 300000, "at exit")
    assert err.count("to stderr") == err.count("0 5\n") == 200


@pytest.mark.parametrize("use", [
    "with pool: list(pool.map(work, range(20)))",
    "with pool: pool.submit(work, 0)",
    "pool.submit(work, 0).result()",
    "pool.submit(work, 0)",
])
def test_ctrl_c_ends_the_program_and_its_tasks(start_script, use):
    process = start_script(f"""
        import os, signal, time
        signal.signal(signal.SIGINT, signal.default_int_handler)

        def work(n):
            time.sleep(0.3)
            print(os.getpid())
            time.sleep(300)

        pool = falcon_tasks.Executor(1)
        {use}
    """)
    worker = int(process.stdout.readline())
    process.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in process.communicate(timeout=30)[1]
    eventually(lambda: not os.path.exists(f"/proc/{worker}"))


def test_an_executor_outlives_interrupts_that_are_caught(run_script):
    assert run_script("""
        import signal

        def interrupt(*_):
            raise KeyboardInterrupt

        signal.signal(signal.SIGALRM, interrupt)
        with falcon_tasks.Executor(1) as pool:
            for n in range(1, 300):
                try:
                    signal.setitimer(signal.ITIMER_REAL, n * 1e-5)
                    while True:
                        assert pool.submit(abs, -n).result() == n
                except KeyboardInterrupt:
                    pass
            print(pool.submit(abs, -1).result())
    """)[0] == "1\n"


def test_it_runs_without_a_place_for_a_key(run_script, monkeypatch, tmp_path):
    Path("file").touch()
    Path("tmp").mkdir()
    monkeypatch.setenv("FALCON_DIR", str(tmp_path / "file/state"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    assert run_script("print(falcon_tasks.Executor().submit(abs, -1).result())")[0] == "1\n"
    assert not os.listdir("tmp")


@pytest.fixture
def cluster():
    """Runs a switch and two executors of two slots, and gives the switch's address."""
    started = [subprocess.Popen(
        [PROGRAMS / "falcon-swctl", "start", "--foreground", "--listen", "127.0.0.1:0"],
        stdout=subprocess.PIPE, text=True)]
    address = started[0].stdout.readline().strip()
    started += [subprocess.Popen([PROGRAMS / "falcon-exec", "--slots=2", "--node", node,
                                  "--switch", address]) for node in "ab"]
    yield address
    for process in reversed(started):
        process.terminate()
        process.communicate()


ON_FOUR_SLOTS = """
    import os, time

    def meet(n):
        open(f"here{n}", "w").close()
        while not all(os.path.exists(f"here{other}") for other in range(4)):
            time.sleep(0.01)
        return os.environ["FALCON_NODE"]

    with falcon_tasks.Executor(%s) as pool:
        print(*sorted(pool.map(meet, range(4), timeout=30)), sum(pool.map(abs, range(20000))))
"""


@pytest.mark.parametrize("found_by", ["record", "variable", "argument"])
def test_the_same_code_runs_on_a_cluster(run_script, cluster, monkeypatch, found_by):
    if found_by != "record":
        next(Path("state/hosts").glob("*/switch.json")).unlink()
    if found_by == "variable":
        monkeypatch.setenv("FALCON_SWITCH", cluster)
    arguments = f"switch={cluster!r}" if found_by == "argument" else ""
    assert run_script(ON_FOUR_SLOTS % arguments)[0] == "a a b b 199990000\n"


def test_a_switch_without_workers_breaks_the_executor(run_script):
    swctl = BUILD / "bin/falcon-swctl"  # the package's own runs only the built-in program
    subprocess.run([swctl, "start", "--listen=127.0.0.1:0", "--program", ROOT / "p4/tofino2.spec"],
                   check=True)
    try:
        assert "uses workers, which the switch at" in run_script("""
            import concurrent.futures

            try:
                falcon_tasks.Executor().submit(abs, -1).result()
            except concurrent.futures.BrokenExecutor as error:
                print(error)
        """)[0]
    finally:
        subprocess.run([swctl, "stop"], check=True)


def test_max_workers_limits_the_tasks_on_a_cluster(run_script, cluster):
    assert run_script("""
        import os, time

        def alone(n):
            os.mkdir("busy")
            time.sleep(0.02)
            os.rmdir("busy")
            return n

        print(sum(falcon_tasks.Executor(1).map(alone, range(10))))
    """)[0] == "45\n"


def test_tasks_that_fill_a_cluster_can_have_executors_of_their_own(run_script, cluster):
    assert run_script("""
        import os, time

        def outer(n):
            open(f"here{n}", "w").close()
            while not all(os.path.exists(f"here{other}") for other in range(4)):
                time.sleep(0.01)
            with falcon_tasks.Executor(1) as inner:
                return inner.submit(abs, -n).result()

        print(*falcon_tasks.Executor().map(outer, range(4)))
    """)[0] == "0 1 2 3\n"


def test_the_example_runs():
    result = subprocess.run([sys.executable, ROOT / "examples/collatz.py", "1000"],
                            capture_output=True, text=True, check=True)
    assert result.stdout == "871 takes 178 steps\n"


def test_the_package_needs_no_library_for_captures():
    for file in *PROGRAMS.iterdir(), *PROGRAMS.with_name("lib").iterdir():
        needs = subprocess.check_output(["readelf", "--dynamic", file])
        assert b"libc.so" in needs and b"libpcap" not in needs


def test_the_wheel_runs_in_a_fresh_environment(run_script, monkeypatch):
    """The system's cloudpickle is linked into the environment, so that no index is needed."""
    monkeypatch.delenv("PYTHONPATH")
    (wheel,) = BUILD.glob("falcon_tasks-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        (metadata,) = (name for name in archive.namelist() if name.endswith("/METADATA"))
        assert b"Requires-Dist: cloudpickle" in archive.read(metadata)
    subprocess.run([sys.executable, "-m", "venv", "venv"], check=True)
    subprocess.run(["venv/bin/pip", "install", "-q", "--no-index", "--no-deps", wheel], check=True)
    (packages,) = Path("venv").resolve().glob("lib/*/site-packages")
    (packages / "cloudpickle").symlink_to(Path(cloudpickle.__file__).parent)
    out, _ = run_script("""
        import os
        with falcon_tasks.Executor() as pool:
            print(pool.submit(lambda: os.readlink(f"/proc/{os.getppid()}/exe")).result())
    """, python="venv/bin/python")
    assert out == f"{packages}/falcon_tasks/bin/falcon-exec\n"
