"""Python's values, written as the command takes them."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ._engine import core
from .policy import Policy, name_of

Path = str | os.PathLike[str]
Settings = Mapping[str, Any]


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, type) and issubclass(value, Policy):
        return name_of(value)
    if isinstance(value, Policy):
        raise TypeError(f"give the class {type(value).__name__} itself: each run makes an instance of its own")
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):  # Of numpy or pandas.
        return value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise TypeError(f"a scenario cannot hold a {type(value).__name__}; write a quantity as text, such as '2ms'")


def json_of(value: Any) -> str:
    return json.dumps(value, default=_plain, ensure_ascii=False)


def text_of(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, int | float):
        return str(value)
    if value is None:
        return ""
    plain = _plain(value)
    return plain if isinstance(plain, str) else json_of(plain)


def each_of(values: Any) -> list[Any]:
    """A value by itself stands for a list of one."""
    if values is None:
        return []
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str | Mapping) else [values]


def joined(values: Any, separator: str = ",") -> str | None:
    if isinstance(values, range) and len(values) > 2 and separator == ",":
        return f"{values[0]}:{values[-1]}:{values.step}"
    return None if values is None else separator.join(map(text_of, each_of(values)))


def assignments(settings: Settings, write: Callable[[Any], str | None] = text_of) -> list[str]:
    if not hasattr(settings, "items"):
        raise TypeError(f"expected a dict from keys to values, and not {settings!r}")
    return [f"{key}={write(value)}" for key, value in settings.items()]


def options(**values: Any) -> list[str]:
    """A list repeats its option. None and False leave it out."""
    arguments = []
    for name, value in values.items():
        option = "--" + name.replace("_", "-")
        if value is True:
            arguments.append(option)
        elif value is not False:
            for text in map(text_of, each_of(value)):
                if not text or "\0" in text:
                    raise core.InputError(f"{option}: the value is missing, or holds a null character")
                arguments.append(f"{option}={text}")
    return arguments
