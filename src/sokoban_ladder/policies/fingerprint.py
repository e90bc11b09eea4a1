"""Tell one version of a user's agent from another."""

import dis
import inspect
from contextlib import suppress
from functools import partial
from hashlib import sha256
from types import CodeType, FunctionType, MethodType
from typing import Any

_PLAIN = (str, bytes, int, float, type(None))
_DEEPEST = 8


def fingerprint(agent: Any) -> str:
    """A hash of an agent's own code and plain settings. Lists and other objects may be state."""
    defined = (
        agent if inspect.isroutine(agent) or isinstance(agent, type | partial) else type(agent)
    )
    return sha256(repr(_essence(defined, _DEEPEST)).encode()).hexdigest()


def _essence(value: Any, depth: int) -> Any:
    """What a value does, without its file, its lines or its address."""
    match value:
        case _ if isinstance(value, _PLAIN):
            return value
        case _ if not depth:
            return None
        case frozenset():
            return sorted(repr(it) for it in value if isinstance(it, _PLAIN))
        case tuple():
            parts: Any = value
        case CodeType():
            parts = value.co_code, value.co_names, value.co_consts
        case FunctionType():
            keywords = tuple((value.__kwdefaults__ or {}).items())
            parts = value.__code__, value.__defaults__, keywords, _closed_over(value)
        case MethodType() | staticmethod() | classmethod():
            parts = (value.__func__,)
        case partial():
            parts = value.func, value.args, tuple(sorted(value.keywords.items()))
        case type():
            own = vars(value).items()
            parts = [(name, it) for name, it in own if name.isupper() or inspect.isroutine(it)]
        case _:
            return None
    return [_essence(part, depth - 1) for part in parts]


def _closed_over(function: FunctionType) -> tuple[Any, ...]:
    """The values that a function takes from around it, except those that it changes itself."""
    changed = {it.argval for it in dis.get_instructions(function) if it.opname == "STORE_DEREF"}
    values = []
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # a cell that is still empty
            values += [] if name in changed else [cell.cell_contents]
    return tuple(values)
