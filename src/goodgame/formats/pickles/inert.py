"""Reading a pickle without running it.

A pickle is a program for a small stack machine, which may import and call anything. The machine here can do neither.
Where the pickle asks for an import it records a `Global`, and where it asks for a call it records an `Instance`.
"""

import pickletools
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import IO, Any

MAX_INSTRUCTIONS = 2_000_000
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
_LITERALS = {
    *("INT", "BININT", "BININT1", "BININT2", "LONG", "LONG1", "LONG4", "FLOAT", "BINFLOAT"),
    *("STRING", "BINSTRING", "SHORT_BINSTRING", "UNICODE", "BINUNICODE", "SHORT_BINUNICODE", "BINUNICODE8"),
    *("BINBYTES", "SHORT_BINBYTES", "BINBYTES8", "BYTEARRAY8"),
}


@dataclass(frozen=True)
class Global:
    """The name of a class or a function."""

    module: str
    name: str


PERSISTENT = Global("", "persistent")
"""Stands as the maker of whatever is stored outside the pickle, as the numbers of PyTorch's tensors are."""


@dataclass(eq=False, repr=False)
class Instance:
    """What a call would have made."""

    maker: Global
    arguments: tuple[Any, ...] = ()
    state: Any = None
    entries: dict[Any, Any] = field(default_factory=dict)
    """What was put into it, if it is a kind of dictionary."""
    items: list[Any] = field(default_factory=list)
    """What was put into it, if it is a kind of list."""


@dataclass(frozen=True)
class Pickled:
    value: Any
    persistent: list[Instance]


def unpickled(file: IO[bytes]) -> Pickled:
    """The next pickle in the file. Raises ValueError if it is damaged."""
    machine = _Machine()
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns of odd escapes in old pickles' text
            for count, (instruction, argument, _) in enumerate(pickletools.genops(file)):
                if count > MAX_INSTRUCTIONS:
                    raise ValueError(f"its pickle has more than {MAX_INSTRUCTIONS:,} parts, which is the limit")
                machine.step(instruction.name, argument)
        return Pickled(machine.stack.pop(), machine.persistent)
    except (LookupError, TypeError, AttributeError, OverflowError) as error:
        raise ValueError("its pickle makes no sense") from error


class _Machine:
    def __init__(self) -> None:
        self.stack: list[Any] = []
        self.persistent: list[Instance] = []
        self._below_marks: list[list[Any]] = []
        self._memo: dict[int, Any] = {}

    def step(self, name: str, argument: Any) -> None:
        match name:
            case "PROTO" | "FRAME" | "STOP":
                pass
            case "MARK":
                self._below_marks.append(self.stack)
                self.stack = []
            case "PUT" | "BINPUT" | "LONG_BINPUT" | "MEMOIZE":
                self._memo[len(self._memo) if argument is None else argument] = self.stack[-1]
            case "POP" if self.stack:
                self.stack.pop()
            case "POP" | "POP_MARK":
                self._marked()
            case "APPEND" | "APPENDS" | "ADDITEMS":
                items = self._top(1) if name == "APPEND" else self._marked()
                (target.items if isinstance(target := self.stack[-1], Instance) else target).extend(items)
            case "SETITEM" | "SETITEMS":
                entries = _paired(self._top(2) if name == "SETITEM" else self._marked())
                (target.entries if isinstance(target := self.stack[-1], Instance) else target).update(entries)
            case "BUILD":
                instance, state = self._top(2)
                instance.state = state
                self.stack.append(instance)
            case _:
                value = self._value(name, argument)  # this may change which list the stack is
                self.stack.append(value)

    def _value(self, name: str, argument: Any) -> Any:
        if name in _LITERALS or name in _CONSTANTS:
            return _CONSTANTS.get(name, argument)
        match name:
            case "GET" | "BINGET" | "LONG_BINGET":
                return self._memo[argument]
            case "DUP":
                return self.stack[-1]
            case "EMPTY_LIST" | "EMPTY_SET" | "LIST":
                return self._marked() if name == "LIST" else []
            case "EMPTY_DICT" | "DICT":
                return _paired(self._marked() if name == "DICT" else [])
            case "EMPTY_TUPLE" | "TUPLE" | "FROZENSET":
                return () if name == "EMPTY_TUPLE" else tuple(self._marked())
            case "TUPLE1" | "TUPLE2" | "TUPLE3":
                return tuple(self._top(int(name[-1])))
            case "GLOBAL" | "STACK_GLOBAL":
                return _named(*(argument.split(" ", 1) if name == "GLOBAL" else self._top(2)))
            case "REDUCE" | "NEWOBJ" | "NEWOBJ_EX":
                return _recorded(*self._top(3 if name == "NEWOBJ_EX" else 2)[:2])
            case "INST":
                return _recorded(_named(*argument.split(" ", 1)), tuple(self._marked()))
            case "OBJ":
                parts = self._marked()
                return _recorded(parts[0], tuple(parts[1:]))
            case "BINPERSID":
                self.persistent.append(_recorded(PERSISTENT, self.stack.pop()))
                return self.persistent[-1]
        raise ValueError(f"its pickle uses {name}, which networks do not")

    def _top(self, count: int) -> list[Any]:
        return [self.stack.pop() for _ in range(count)][::-1]

    def _marked(self) -> list[Any]:
        values, self.stack = self.stack, self._below_marks.pop()
        return values


def _named(module: object, name: object) -> Global:
    if not isinstance(module, str) or not isinstance(name, str):
        raise TypeError
    return Global(module, name)


def _recorded(maker: Any, arguments: Any) -> Instance:
    if not isinstance(arguments, tuple):
        raise TypeError
    # PyTorch's older format stores a module's class outside the pickle, as ("module", class, file, source).
    if isinstance(maker, Instance) and maker.maker == PERSISTENT:
        maker = maker.arguments[1]
    return Instance(maker if isinstance(maker, Global) else Global("", ""), arguments)


def _paired(values: list[Any]) -> dict[Any, Any]:
    pairs: Iterable[tuple[Any, Any]] = zip(values[::2], values[1::2], strict=True)
    # Other keys name no weights, and hashing a deeply nested one could overflow the stack.
    return {key: value for key, value in pairs if isinstance(key, str) or (isinstance(key, int) and abs(key) < 2**60)}
