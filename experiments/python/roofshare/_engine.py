"""Loads the compiled module, and lets one thread at a time into it."""

import atexit
import os
import re
import sys
import threading
import warnings
from collections.abc import Iterable


def package_of(library: str) -> str:
    """Debian's name for the package of a shared library."""
    name, version = library.lower().replace("_", "-").split(".so.")
    return "zlib1g" if name == "libz" else name + ("-" if name[-1].isdigit() else "") + version


try:
    from . import _core as core
except ImportError as error:
    if not (missing := re.match(r"(lib\S+\.so\.[\d.]+): cannot open", str(error))):
        raise
    raise ImportError(
        f"Roofshare needs the library {missing[1]}. On Debian or Ubuntu: sudo apt install {package_of(missing[1])}\n"
        "If there is no such package, this wheel is of another release of the system: install from source."
    ) from None

__all__ = ["Note", "core", "turn", "warn_of"]

# A process has one SimGrid engine. A fork waits for its turn too, or the child would get an engine in mid-run.
turn = threading.RLock()
os.register_at_fork(before=turn.acquire, after_in_parent=turn.release, after_in_child=turn.release)


@atexit.register
def _stop_other_threads() -> None:
    """A daemon thread that went on simulating would crash as the process is taken down around it."""
    core.set_exiting(True)
    turn.acquire()
    core.set_exiting(False)


class Note(UserWarning):
    """What Roofshare has assumed or left out. The command prints these on standard error."""


def warn_of(notes: Iterable[str]) -> None:
    for note in notes:
        level, frame = 1, sys._getframe()
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        warnings.warn(note, Note, stacklevel=level)
