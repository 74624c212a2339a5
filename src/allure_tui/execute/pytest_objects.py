"""Copy the state of Python objects into plain nodes, without running any code of theirs or keeping them alive.

This file is copied beside the plan and runs in the user's Python. An object can take over `isinstance`, `==`, `hash`,
`repr`, iteration and every attribute, and so can its metaclass. So types are compared by identity, and contents are
read through the methods and descriptors of the built-in types alone.
"""

from __future__ import annotations

import builtins
import io
import types
from _thread import LockType, _local
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from functools import _lru_cache_wrapper, partial
from gc import get_referents
from itertools import count
from logging import Logger, NullHandler
from os import _Environ
from pathlib import PosixPath, WindowsPath
from random import Random
from re import Pattern
from typing import Any, NamedTuple

globals()["__builtins__"] = dict(vars(builtins))  # a test may leave one of them replaced

TOOLS = ("_pytest", "pytest", "pluggy", "allure", "xdist", "execnet", "coverage", "_hypothesis", "hypothesis")
"""How the names of the packages start whose state changes with every test."""
_MOST_ITEMS = 10_000
_LONGEST_TEXT = 2000
_BOOKKEEPING = {
    *("__builtins__", "__cached__", "__loader__", "__spec__", "__warningregistry__", "__annotations__", "__dict__"),
    *("__weakref__", "__slotnames__", "__doc__", "__module__", "__annotations_cache__", "_abc_impl", "pytestmark"),
    *("_class_cleanups", "tearDown_exceptions", "_mock_mock_calls", "_mock_call_args", "_mock_called", "method_calls"),
}
_WRAPPERS = (staticmethod, classmethod, property, types.MethodType, partial)
_WITH_A_PLAIN_DICT = (*_WRAPPERS, types.FunctionType, BaseException, _lru_cache_wrapper)
_CONTAINERS = ((dict, "dict"), (list, "list"), (deque, "list"), (tuple, "tuple"), (set, "set"), (frozenset, "set"))


class Step(NamedTuple):
    """The way from a node to one of its parts: the name of an attribute, an index or a key."""

    kind: str
    text: str
    identity: int = 0
    """Tells apart keys that look the same."""
    items: tuple[Step, ...] = ()
    """The parts of a key that is a tuple."""


class Node:
    __slots__ = ("code", "home", "identity", "is_own", "kind", "mark", "parts", "text")

    def __init__(self, kind: str, text: str = "", mark: object = None) -> None:
        self.kind = kind
        self.text = text
        self.mark = mark
        """What else must be equal in two equal values, such as the size of a container."""
        self.identity = 0
        self.is_own = False
        self.home: tuple[str, ...] = ()
        """The module and the name under which a class or a function was defined."""
        self.code: types.CodeType | None = None
        self.parts: dict[Step, Node] | None = None
        """None if they were not read."""


def name(text: str) -> Step:
    return Step("name", text)


def _of_class(cls: type, attribute: str) -> Any:
    return type.__dict__[attribute].__get__(cls)


def _module_of(cls: type) -> str:
    try:
        module = _of_class(cls, "__module__")
    except AttributeError:
        return ""
    return module if type(module) is str else ""


def globals_of(module: object) -> dict[str, Any]:
    """Return the module's own dict, even if it is loaded lazily, or an empty one for any other object."""
    return vars(types.ModuleType)["__dict__"].__get__(module) or {} if _is(module, types.ModuleType) else {}


def text_in(names: dict[str, Any], key: str) -> str:
    value = names.get(key)
    return value if type(value) is str else ""


def package_of(value: object) -> str:
    """Return the top-level package of a module, a function, a class or an instance."""
    if _is(value, types.ModuleType):
        module = text_in(globals_of(value), "__name__")
    elif type(value) is types.FunctionType:
        module = text_in(value.__globals__, "__name__")
    else:
        module = _module_of(value if _is(value, type) else type(value))  # type: ignore[arg-type]
    return module.partition(".")[0]


def _is(value: object, cls: Any) -> bool:
    return issubclass(type(value), cls)


def _text(kind: str, text: str) -> Node:
    return Node(kind, text[:_LONGEST_TEXT], hash(text))


def _plain(text: str) -> Node:
    return Node("plain", text)


def _stream(stream: Any) -> Node:
    return _plain("<closed file>" if stream.closed else "<open file>")


def _counter(counter: Any) -> Node:
    is_of_numbers = all(type(each) is int or each is count for each in get_referents(counter))
    return _plain(repr(counter) if is_of_numbers else "<count>")


_READERS: dict[type, Callable[[Any], Node]] = {
    type(None): lambda _: _plain("None"),
    bool: lambda value: _plain(repr(value)),
    int: lambda value: Node("number", int.__repr__(value) if int.bit_length(value) < 999 else "…", int.__hash__(value)),
    float: lambda value: Node("number", float.__repr__(value)),
    Decimal: lambda value: Node("number", Decimal.__str__(value)),
    str: lambda value: _text("text", str.__str__(value)),
    bytes: lambda value: _text("bytes", bytes.decode(value, "latin-1")),
    bytearray: lambda value: _text("bytes", bytearray.decode(value, "latin-1")),
    date: lambda value: _plain(str(value)),
    datetime: lambda value: _plain(str(value.replace(tzinfo=None))),
    timedelta: lambda value: _plain(str(value)),
    PosixPath: lambda value: _text("text", str(value)),
    WindowsPath: lambda value: _text("text", str(value)),
    Pattern: lambda value: _leaf(value.pattern) or _plain("<pattern>"),
    LockType: lambda value: _plain("<held lock>" if value.locked() else "<free lock>"),
    io.StringIO: lambda value: _stream(value) if value.closed else _text("text", value.getvalue()),
    io.FileIO: _stream,
    _Environ: lambda _: _plain("<environment>"),  # its values are settings, and are told as such
    Random: lambda value: _plain(f"<random state {hash(Random.getstate(value)[1]) % 10_000}>"),
    count: _counter,
    type(iter([])): lambda value: _plain(f"<iterator with {value.__length_hint__()} left>"),
    type(iter(())): lambda value: _plain(f"<iterator with {value.__length_hint__()} left>"),
    type(iter(range(0))): lambda value: _plain(f"<iterator with {value.__length_hint__()} left>"),
}
_READER_BY_ID = {id(cls): reader for cls, reader in _READERS.items()}


def _leaf(value: Any) -> Node | None:
    """Return the node of a value that has no parts."""
    cls = type(value)
    if reader := _READER_BY_ID.get(id(cls)):
        return reader(value)
    if type.__subclasscheck__(Enum, cls):
        return _plain(f"{_of_class(cls, '__name__')}.{text_in(dict(_attributes(value)), '_name_')}")
    if issubclass(cls, (str, int, float, bytes)):
        return next(_READERS[base](value) for base in (str, int, float, bytes) if issubclass(cls, base))
    if cls is io.TextIOWrapper or cls is io.BufferedReader or cls is io.BufferedWriter:
        inner = next((each for each in get_referents(value) if package_of(each) == "_io" and not _is(each, type)), None)
        return _leaf(inner)
    if cls is types.GeneratorType:
        return _plain(f"<{'' if value.gi_frame else 'exhausted '}generator {value.__name__}>")
    if issubclass(cls, types.ModuleType):
        return Node("plain", f"<module {text_in(globals_of(value), '__name__')}>", id(value))
    return None


def _attributes(value: object) -> Iterator[tuple[Any, Any]]:
    """Yield what an instance holds in its dict and its slots."""
    for cls in _of_class(type(value), "__mro__")[:-1]:
        members = _of_class(cls, "__dict__")
        holder = members.get("__dict__")
        # The dict of a proxy that is written in C may be that of an object which it has yet to make.
        is_plain = type(holder) is types.GetSetDescriptorType and (
            (holder.__doc__ or "").startswith("dictionary for") or any(cls is each for each in _WITH_A_PLAIN_DICT)
        )
        if is_plain or type(holder) is types.MemberDescriptorType:
            yield from list(dict.items(holder.__get__(value)))
        if "__slots__" in members or any(cls is each for each in _WRAPPERS):
            for key, member in list(members.items()):
                if type(member) is types.MemberDescriptorType and not key.startswith("__vectorcall"):
                    with suppress(AttributeError):
                        yield key, member.__get__(value)


def _variables(function: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the defaults and the closure of a function, each by the names of its variables."""
    code = function.__code__
    names = code.co_varnames[: code.co_argcount]
    positional = zip(reversed(names), reversed(function.__defaults__ or ()))  # noqa: B905, as for an older Python
    if defaults := dict([*positional, *dict.items(function.__kwdefaults__ or {})]):
        yield "__defaults__", defaults
    cells = {}
    for variable, cell in zip(code.co_freevars, function.__closure__ or ()):  # noqa: B905
        with suppress(ValueError):
            cells[variable] = cell.cell_contents
    if cells:
        yield "__closure__", cells


def settings_of(logger: Logger) -> dict[str, Any]:
    """Return what a test may set on a logger. The rest is a cache, or leads to every other logger."""
    held = dict(_attributes(logger))
    settings = {key: held.get(key) for key in ("level", "disabled", "propagate", "filters")}
    handlers = held["handlers"] if type(held.get("handlers")) is list else []
    real = [each for each in handlers if type(each) is not NullHandler and not package_of(each).startswith(TOOLS)]
    return {**settings, "handlers": real}


def _key(key: Any) -> Step:
    if leaf := _leaf(key):
        return Step(leaf.kind, leaf.text, hash(leaf.mark))
    if type(key) is tuple:
        return Step("tuple", "", items=tuple(map(_key, key)))
    if _is(key, type):
        return Step("plain", _of_class(key, "__name__"), id(key))
    return Step("plain", f"<{_of_class(type(key), '__name__')}>", id(key))


class Reader:
    """Makes one node for each object. It holds the objects meanwhile, so it must be dropped once it has read them."""

    def __init__(self, is_own: Callable[[str], bool]) -> None:
        self._is_own = is_own
        self._nodes: dict[int, Node] = {}
        self._held: list[object] = []
        self._waiting: deque[tuple[Node, Any, int]] = deque()

    def node(self, value: Any, depth: int) -> Node:
        """Return the value's node. `read` fills in its parts, down to this depth."""
        node = self._nodes.get(id(value))
        if node is None:
            try:
                node = _leaf(value) or self._branch(value)
            except Exception:  # such as an object that is only half made
                node = _plain("<unreadable>")
            if _is(value, types.ModuleType):
                node.is_own = self._is_own(text_in(globals_of(value), "__name__"))
            self._nodes[id(value)] = node
            self._held.append(value)
        if depth and node.identity and node.parts is None:
            self._waiting.append((node, value, depth))
        return node

    def module(self, module: object, depth: int) -> Node:
        node = Node("module", text_in(globals_of(module), "__name__"))
        node.identity = id(module)
        node.is_own = self._is_own(node.text)
        self._waiting.append((node, module, depth))
        return node

    def read(self, budget: int) -> None:
        """Read the nearest parts first, until about this many have been read."""
        while self._waiting and budget > 0:
            node, value, depth = self._waiting.popleft()
            if node.parts is None:
                if node.kind in ("class", "function") and not node.is_own:
                    depth = min(depth, 3)
                with suppress(Exception):  # another thread may change it, and it then stays unread
                    node.parts = {step: self.node(part, depth - 1) for step, part in self._parts(node, value)}
                    budget -= len(node.parts)
        self._waiting.clear()

    def _branch(self, value: Any) -> Node:
        cls = type(value)
        if cls is types.FunctionType:
            module = text_in(value.__globals__, "__name__")
            node = Node("function", value.__code__.co_name, (module, value.__code__.co_firstlineno))
            node.code = value.__code__
        elif issubclass(cls, type):
            module = _module_of(value)
            node = Node("class", _of_class(value, "__name__"))
            if "<" not in (full_name := _of_class(value, "__qualname__")):
                node.home = (module, *full_name.split("."))
        elif cls is types.BuiltinFunctionType:
            return _plain(f"<function {value.__name__}>")
        else:
            module = _module_of(cls)
            node = Node("object", _of_class(cls, "__name__"))
            for base, kind in _CONTAINERS:
                if issubclass(cls, base):
                    node = Node(kind, mark=base.__len__(value))
        node.is_own = self._is_own(module)
        if node.is_own or not module.startswith(TOOLS):
            node.identity = id(value)
        return node

    def _parts(self, node: Node, value: Any) -> Iterator[tuple[Step, Any]]:
        if type(node.mark) is int:
            if node.mark > _MOST_ITEMS:
                raise OverflowError
            yield from _items(value)
        for key, part in self._named_parts(node, value):
            if type(key) is str and key not in _BOOKKEEPING and not key.startswith(("@", "_pytest", "__pytest")):
                yield name(key), part

    def _named_parts(self, node: Node, value: Any) -> Iterator[tuple[Any, Any]]:
        if node.kind == "module":
            yield from list(globals_of(value).items())
        elif node.kind == "class":
            yield from list(_of_class(value, "__dict__").items())
            if node.is_own:
                yield "__bases__", _of_class(value, "__bases__")
        elif _is(value, Logger):
            yield from settings_of(value).items()
        elif type(value) is ContextVar:
            with suppress(LookupError):
                yield "get()", value.get()
        elif type(value) is types.MappingProxyType:
            yield "copy()", get_referents(value)[0]
        elif _is(value, _local):  # to ask it would call the `__init__` of a subclass
            by_thread = [each for each in get_referents(value) if type(each) is dict]
            for held in [held for each in by_thread for held in each.values() if type(held) is dict][::-1]:
                yield from list(held.items())
        else:
            yield from _attributes(value)
            if type(value) is _lru_cache_wrapper:
                yield "cache_info().currsize", _lru_cache_wrapper.cache_info(value).currsize
            elif node.kind == "function" and (node.is_own or "__wrapped__" in value.__dict__):
                yield from _variables(value)
            elif node.is_own:
                yield "__class__", type(value)


def _items(container: Any) -> Iterator[tuple[Step, Any]]:
    base: Any = next(base for base, _ in _CONTAINERS if _is(container, base))
    if base is dict:
        return ((_key(key), item) for key, item in list(dict.items(container)))
    items = list(base.__iter__(container))
    if base is set or base is frozenset:
        return ((_key(item), item) for item in items)
    return ((Step("index", str(index)), item) for index, item in enumerate(items))
