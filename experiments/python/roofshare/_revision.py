"""A fingerprint of a policy's code, which is the same in every process."""

import hashlib
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

_NOT_CODE = {"__module__", "__doc__", "__dict__", "__weakref__", "__firstlineno__", "__slotnames__", "__annotations__"}


def revision_of(policy: type) -> str:
    """It covers the class, and the plain values, functions and classes of its module that it names."""
    seen: dict[int, Any] = {}  # Kept, so that no other object gets the same id.

    def parts(value: Any) -> Iterator[str]:
        if isinstance(value, str | bytes | int | float | range | None):
            yield repr(value)
        elif isinstance(value, set | frozenset):
            yield from sorted("".join(parts(item)) for item in value)
        elif id(value) not in seen:
            seen[id(value)] = value
            for item in _members(value, policy.__module__):
                yield from parts(item)

    return hashlib.sha256("\0".join(parts(policy)).encode(errors="replace")).hexdigest()[:16]


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _members(value: Any, module: str) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, staticmethod | classmethod | property):
        return [value.fget if isinstance(value, property) else value.__func__]
    if isinstance(value, type) and value.__module__ == module:
        return [*value.__bases__, *(it for name, it in sorted(vars(value).items()) if name not in _NOT_CODE)]
    if isinstance(value, FunctionType) and value.__module__ == module:
        named = [value.__globals__.get(name) for name in _names_in(value.__code__)]
        enclosed = [cell.cell_contents for cell in value.__closure__ or () if cell != type(cell)()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, *named, *enclosed]
    return [value.tolist()] if type(value).__module__ == "numpy" and hasattr(value, "tolist") else []
