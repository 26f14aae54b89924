"""The framed worker that runs an Executor's tasks, and the encodings that both sides share.

It runs as a script, and imports only the standard library until it has the caller's sys.path.
A worker reads its setup, and then frames. A task holds arguments. A context holds a function,
after any classes of __main__ that the arguments name.
An answer is a value, or one of the marks below and a pickled exception.
"""

import functools
import io
import marshal
import os
import pickle
import sys
import types
from collections.abc import Callable
from typing import Any, NamedTuple

# Classes of __main__, by their qualified names.
Classes = dict[str, type]

DATA_MAX = 16 << 20
SETUP_SIZE_BYTES = 4

# A worker's __main__ has this attribute.
IN_WORKER = "__falcon_worker__"

# Values of these types cannot change. They are encoded by marshal, which is faster than pickle.
ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes})

# The first byte of a pickle. marshal starts nothing with this, or with the marks.
PICKLED = 0x80

# Every answer has the status 0, since an exception says nothing against the node that ran it.
RAISED = b"!"
INITIALIZER_RAISED = b"#"

# The frames have the real stdout. So sys.stdout writes to stderr, in records that consist of this
# mark, a size of two bytes, and the data. A record is short enough that a pipe keeps it whole.
STDOUT_MARK = b"\0\xfffalcon-stdout"
_RECORD_DATA_MAX = 4000

# A read allocates all that it asks for, and is quickest within Python's limit for small objects.
_SHORT_READ = 448
_LONG_READ = 1 << 16


def check_size(data: bytes, what: str) -> bytes:
    if len(data) > DATA_MAX:
        raise ValueError(f"pickling {what} gives {len(data)} bytes, and the limit is 16 MiB")
    return data


class _Stdout(io.RawIOBase):
    name = "<stdout>"

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        part = bytes(data[:_RECORD_DATA_MAX])
        os.write(2, STDOUT_MARK + len(part).to_bytes(2, "big") + part)
        return len(part)


class _Buffer(io.BufferedWriter):
    """Notes that it has been written to, since a needless flush costs as much as a short task."""

    is_used = False

    def write(self, data: Any) -> int:
        self.is_used = True
        return super().write(data)

    def as_text(self, errors: str) -> io.TextIOWrapper:
        return io.TextIOWrapper(self, "utf-8", errors, line_buffering=True, write_through=True)

    def flush_after_use(self) -> None:
        self.is_used = False
        if not self.closed:
            self.flush()


@functools.cache
def pickler_type() -> Any:
    import pkgutil

    import cloudpickle  # type: ignore[import]

    class Pickler(cloudpickle.CloudPickler):  # type: ignore[misc]
        """Loading a class by value overwrites its methods and attributes, so names are safer."""

        classes: Classes
        names_classes: bool

        def reducer_override(self, obj: Any) -> Any:
            if isinstance(obj, type):
                if found := _find_in_main(obj):
                    self.classes.update(found)
                    if self.names_classes:
                        return NotImplemented
                return _keep_layout(obj, super().reducer_override(obj))
            if type(obj).__module__ == "dataclasses":
                # Its markers are compared by identity, which cloudpickle 2.2.0 does not keep.
                for name, value in vars(sys.modules["dataclasses"]).items():
                    if value is obj:
                        return pkgutil.resolve_name, (f"dataclasses:{name}",)
            elif type(obj) is type(pickler_type) and obj.__module__ == "__main__":
                # functools.cache and lru_cache would be pickled by a name that the worker lacks.
                return (lambda function, options: functools.lru_cache(**options)(function),
                        (obj.__wrapped__, obj.cache_parameters()))
            return super().reducer_override(obj)

    return Pickler


def _keep_layout(kind: type, reduction: Any) -> Any:
    """cloudpickle 3 drops a class's slots, and 2.2.0 cannot load NamedTuple as a base."""
    if reduction is NotImplemented or reduction[0].__name__ != "_make_skeleton_class":
        return reduction
    make, (metaclass, name, bases, body, *rest), *state = reduction
    if "__slots__" in vars(kind):
        body = {**body, "__slots__": vars(kind)["__slots__"]}
    bases = tuple(kind.__bases__[0] if base is NamedTuple else base for base in bases)
    return make, (metaclass, name, bases, body, *rest), *state


def _find_in_main(kind: type) -> Classes:
    """Returns the class and those that hold it, if its name leads to it from __main__."""
    if kind.__module__ != "__main__":
        return {}
    classes = {}
    found: Any = sys.modules["__main__"]
    for name in kind.__qualname__.split("."):
        found = getattr(found, name, None)
        if not isinstance(found, type):
            return {}
        classes[found.__qualname__] = found
    return classes if found is kind else {}


def dump(value: object, classes: Classes, names_classes: bool, namespace: Any = None) -> bytes:
    """Adds the classes of __main__ that it meets to `classes`, and may pickle just their names.

    When they are loaded, functions of __main__ get the copy of `namespace` as their globals.
    """
    file = io.BytesIO()
    pickler = pickler_type()(file)
    pickler.classes, pickler.names_classes = classes, names_classes
    if namespace is not None:
        pickler.globals_ref[id(vars(sys.modules["__main__"]))] = namespace
    pickler.dump(value)
    return file.getvalue()


def _dump(value: object) -> bytes:
    return dump(value, {}, names_classes=True)


def _changes(before: dict[str, Any], after: Any) -> dict[str, Any]:
    return {name: new for name, new in after.items() if before.get(name, before) is not new}


def _dump_exception(error: BaseException) -> bytes:
    """Pickles the traceback apart, so that it arrives even if the exception cannot be loaded."""
    import traceback

    text = "".join(traceback.format_exception(error))[-DATA_MAX // 8:]
    try:
        return check_size(RAISED + pickle.dumps((text, _dump(error))), "the exception")
    except Exception as failure:
        substitute = pickle.PicklingError(f"cannot return a {type(error).__name__}: {failure}")
        return RAISED + pickle.dumps((text, pickle.dumps(substitute)))


def _read_exactly(fd: int, size: int) -> bytes:
    """Reads no further, so that the executor can tell a death at the start from one in a task."""
    data = bytearray()
    while len(data) < size:
        part = os.read(fd, min(size - len(data), _LONG_READ))
        if not part:
            sys.exit(0)
        data += part
    return bytes(data)


class _Worker:
    def __init__(self) -> None:
        self._input = os.dup(0)
        self._output = os.dup(1)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        self._stdout = _Buffer(_Stdout())
        self._stderr = _Buffer(io.FileIO(2, "w", closefd=False))
        # A text stream closes its buffer when it is collected, and a task may replace these.
        self._streams = sys.stdout, sys.stderr = (
            self._stdout.as_text("surrogateescape"),
            self._stderr.as_text("backslashreplace"),
        )
        self._path: list[str] = []
        # Both are by the rest of a task's head, after its size.
        self._contexts: dict[bytes, bytes] = {}
        self._functions: dict[bytes, Callable[..., Any]] = {}
        # The globals of the caller's __main__ that the initializer has set, or may have changed.
        self._globals: dict[str, Any] = {}
        # The attributes that it has set in classes.
        self._attributes: dict[type, dict[str, Any]] = {}
        # The register from which each class of __main__ has its present methods and attributes.
        self._sources: dict[str, bytes] = {}
        sys.modules["__main__"] = self._main = types.ModuleType("__main__")
        setattr(self._main, IN_WORKER, True)
        self._failure = b""
        # A child that a task forks must not answer for it.
        self._is_child = False
        os.register_at_fork(after_in_child=lambda: setattr(self, "_is_child", True))

    def _set_path(self, path: list[str]) -> None:
        """Keeps what the initializer or a task has added."""
        if path != self._path:
            sys.path[:] = path + [entry for entry in sys.path if entry not in path]
            self._path = path

    def initialize(self) -> None:
        size = int.from_bytes(_read_exactly(self._input, SETUP_SIZE_BYTES), "big")
        path, sys.argv, call = pickle.loads(_read_exactly(self._input, size))
        sys.path.clear()
        self._set_path(path)
        if not call:
            return
        try:
            namespace, (initializer, arguments), classes = pickle.loads(call)
            self._adopt(classes, b"")
            # What is mutable is left out of these, since it may be changed in place.
            before = {k: v for k, v in namespace.items() if type(v) in ATOMS or callable(v)}
            attributes = {
                kind: {k: v for k, v in vars(kind).items() if type(v) not in (dict, list, set)}
                for kind in classes.values()
            }
            initializer(*arguments)
        except BaseException as error:
            self._failure = INITIALIZER_RAISED + _dump_exception(error)[len(RAISED):]
            return
        self._globals = _changes(before, namespace)
        self._attributes = {kind: _changes(seen, vars(kind)) for kind, seen in attributes.items()}

    def _adopt(self, classes: Classes, register: bytes) -> None:
        """Loading has overwritten these classes, so a function that used them is loaded anew."""
        for name, kind in classes.items():
            kind.__qualname__ = name  # cloudpickle keeps only its last part.
            setattr(self._main, name, kind)
            self._functions.pop(self._sources.get(name, b""), None)
            self._sources[name] = register
            for attribute, value in self._attributes.get(kind, {}).items():
                setattr(kind, attribute, value)

    def _load_function(self, register: bytes) -> Callable[..., Any]:
        context = self._contexts[register]
        parts = io.BytesIO(context)
        function: Callable[..., Any]
        while parts.tell() < len(context):
            path, may_keep, data = pickle.load(parts)
            self._set_path(path)
            namespace, function, classes = pickle.loads(data)
            namespace.update(self._globals)
            self._adopt(classes, register)
        if may_keep:
            self._functions[register] = function
        return function

    def _run(self, register: bytes, data: bytes) -> bytes:
        try:
            function = self._functions.get(register)
            if function is None:
                function = self._load_function(register)
            if data[0] != PICKLED:
                value = function(*marshal.loads(data))
            else:
                namespace, (arguments, keywords) = pickle.loads(data)
                namespace.update(self._globals)
                value = function(*arguments, **keywords)
            answer = marshal.dumps(value) if type(value) in ATOMS else _dump(value)
            return answer if len(answer) <= DATA_MAX else check_size(answer, "the result")
        except BaseException as error:
            if self._is_child:
                raise
            return _dump_exception(error)

    def serve(self) -> None:
        unread = b""
        while True:
            head, newline, data = unread.partition(b"\n")
            if not newline:
                more = os.read(self._input, _SHORT_READ)
                if not more:
                    return
                unread += more
                continue
            digits, _, register = head.partition(b" ")
            size = int(digits)
            data, unread = data[:size], data[size:]
            if len(data) < size:
                data += _read_exactly(self._input, size - len(data))
            if register[:3] == b"set":
                register = b"use" + register[3:]
                self._contexts[register] = data
                self._functions.pop(register, None)
                continue
            answer = self._failure or self._run(register, data)
            if self._is_child:
                return
            if self._stdout.is_used or self._stderr.is_used:
                self._stdout.flush_after_use()
                self._stderr.flush_after_use()
            frame = b"0 %d\n%b" % (len(answer), answer)
            sent = os.write(self._output, frame)
            while sent < len(frame):
                sent += os.write(self._output, memoryview(frame)[sent:])


if __name__ == "__main__":
    _worker = _Worker()
    _worker.initialize()
    _worker.serve()
