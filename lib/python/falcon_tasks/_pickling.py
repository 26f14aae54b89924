"""Encodes functions and arguments for a worker, and decodes its answers."""

import itertools
import marshal
import operator
import pickle
import sys
import types
import weakref
from collections.abc import Callable, Iterable
from typing import Any

from ._worker import ATOMS, DATA_MAX, PICKLED, RAISED, SETUP_SIZE_BYTES
from ._worker import Classes, check_size, dump, pickler_type

_CONSTANTS = ATOMS | {types.ModuleType}

# This imports cloudpickle now, since an import during a submit could swallow a Ctrl-C.
pickler_type()


class RemoteTraceback(Exception):
    """The cause of each exception that a worker has raised."""


def _namespace() -> dict[str, Any]:
    """Returns the globals that functions of __main__ start from. The worker adds to them."""
    main = vars(sys.modules["__main__"])
    return {name: main[name] for name in ("__name__", "__package__") if name in main}


class _AllClasses:
    """Is loaded as `classes`, which may grow while a class that holds another is pickled."""

    def __init__(self, classes: Classes, pickled: int = 0) -> None:
        self._classes = classes
        self._pickled = pickled

    def __reduce__(self) -> tuple[Any, ...]:
        known = dict(self._classes)
        if len(known) == self._pickled:
            return dict, ()
        return operator.or_, (known, _AllClasses(self._classes, len(known)))


def _dump(value: object) -> bytes:
    """Pickles the value between its globals and its classes."""
    namespace = _namespace()
    classes: Classes = {}
    return dump((namespace, value, _AllClasses(classes)), classes, False, namespace)


def _dump_part(value: object, may_keep: bool) -> bytes:
    return pickle.dumps((sys.path, may_keep, _dump(value)))


def dump_setup(initializer: Callable[..., object] | None, initargs: Iterable[Any]) -> bytes:
    call = b"" if initializer is None else _dump((initializer, tuple(initargs)))
    data = check_size(pickle.dumps((sys.path, sys.argv, call)), "the initializer")
    return len(data).to_bytes(SETUP_SIZE_BYTES, "big") + data


def dump_arguments(args: tuple[Any, ...], kwargs: dict[str, Any], classes: Classes) -> bytes:
    """Only names the classes of __main__, and adds them to `classes`."""
    if not kwargs and ATOMS.issuperset(map(type, args)):
        return check_size(marshal.dumps(args), "the arguments")
    namespace = _namespace()
    return check_size(dump((namespace, (args, kwargs)), classes, True, namespace), "the arguments")


def add_classes(context: bytes, classes: list[type]) -> bytes:
    return check_size(_dump_part(classes, False) + context, "the function")


def dump_plain(items: list[tuple[Any, ...]]) -> list[bytes]:
    """Does the same for many tasks at once. Returns nothing unless that is easy for them all."""
    if not ATOMS.issuperset(map(type, itertools.chain.from_iterable(items))):
        return []
    inputs = list(map(marshal.dumps, items))
    return inputs if sum(map(len, inputs)) <= DATA_MAX else []


def load_answer(answer: bytes) -> Any:
    """Returns the task's value, or raises its exception."""
    if answer[0] == PICKLED:
        return pickle.loads(answer)
    if answer[0] == RAISED[0]:
        raise load_exception(answer)
    return marshal.loads(answer)


def load_exception(answer: bytes) -> BaseException:
    text, data = pickle.loads(answer[1:])
    error: BaseException
    try:
        error = pickle.loads(data)
    except Exception as failure:
        error = pickle.UnpicklingError(f"cannot load the task's exception: {failure}")
    error.__cause__ = RemoteTraceback(f'\n"""\n{text}"""')
    return error


def _names_in(code: types.CodeType) -> list[str]:
    inner = (each for each in code.co_consts if isinstance(each, types.CodeType))
    return [*code.co_names, *(name for each in inner for name in _names_in(each))]


def _state_of(function: types.FunctionType) -> list[object] | None:
    """Returns all that a function refers to, or None unless all of that is constant."""
    if function.__dict__ or function.__kwdefaults__:
        return None
    try:
        state = [cell.cell_contents for cell in function.__closure__ or ()]
    except ValueError:
        return None
    state += function.__defaults__ or ()
    for name in _names_in(function.__code__):
        state += name in function.__globals__, function.__globals__.get(name)
    if not _CONSTANTS.issuperset(map(type, state)):
        return None
    return [*state, function.__code__, function.__name__, function.__doc__, *sys.path]


class Contexts:
    """Pickles functions. Equal pickles are shipped once, so only their making is saved here."""

    def __init__(self) -> None:
        self._last = b""
        self._constant: weakref.WeakKeyDictionary[
            types.FunctionType, tuple[list[object], int, bytes]
        ] = weakref.WeakKeyDictionary()

    def _dump(self, function: object, may_keep: bool) -> bytes:
        context = check_size(_dump_part(function, may_keep), "the function")
        last = self._last
        if context == last:
            return last  # Many queued tasks then share one copy.
        self._last = context
        return context

    def of(self, function: object, is_mapped: bool) -> bytes:
        """An object that is submitted is loaded anew for each task, which may change it."""
        if not isinstance(function, types.FunctionType):
            return self._dump(function, is_mapped)
        state = _state_of(function)
        if state is None:
            return self._dump(function, True)
        before, modules, context = self._constant.get(function, ([], 0, b""))
        if (
            modules != len(sys.modules)  # A pickle names the submodules that are imported.
            or len(state) != len(before)
            or not all(map(operator.is_, state, before))
        ):
            context = self._dump(function, True)
            self._constant[function] = state, len(sys.modules), context
        return context
