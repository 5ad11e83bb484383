"""How a scenario's files and policies go with it to another process."""

from __future__ import annotations

import os
import pickle
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from ._engine import core
from .policy import Policy, register, registered, revisions

Stamp = tuple[int, int, int]


def stamp_of(path: str | os.PathLike[str]) -> Stamp:
    """Changes whenever the file is written or replaced."""
    status = Path(path).stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


class Luggage(NamedTuple):
    files: dict[str, bytes]  # By the name that the scenario knows each by.
    policies: dict[tuple[str, str], bytes]  # By name and revision.

    def unpack_files(self, owner: object) -> dict[str, str]:
        """Puts them in a folder that lasts as long as `owner`, and returns where each is."""
        import shutil
        import tempfile
        from multiprocessing.util import Finalize

        if not self.files:
            return {}
        folder = Path(tempfile.mkdtemp(prefix="roofshare-"))
        # Unlike atexit, this runs in a pool's workers too, and never in a child of the process that asked for it.
        Finalize(owner, shutil.rmtree, (folder, True), exitpriority=0)
        places = {name: folder / f"{number}-{Path(name).name[-100:]}" for number, name in enumerate(self.files)}
        for name, place in places.items():
            place.write_bytes(self.files[name])
        return {name: str(place) for name, place in places.items()}

    def register_policies(self) -> list[str]:
        """Returns the names under which it has replaced other code. Unpickling a class that this process already has
        would cut that class off from its globals."""
        replaced = []
        for (name, revision), data in self.policies.items():
            if revisions.get(name) != revision:
                replaced += [name] * (name in registered)
                register(pickle.loads(data), revision)
        return replaced


def pack(files: Mapping[str, str], policies: Iterable[str]) -> Luggage:
    """`policies` are names, of which those written in Python are taken."""
    for name, place in files.items():
        if not Path(place).is_file():
            raise core.InputError(f"'{name}' is gone or is a pipe, so it cannot go to another process")
    own = {(name, revisions[name]): _by_value(registered[name]) for name in policies if name in registered}
    return Luggage({name: Path(place).read_bytes() for name, place in files.items()}, own)


def _by_value(policy: type[Policy]) -> bytes:
    """A class of a notebook or a script has no module that a worker could import it from."""
    import cloudpickle

    data: bytes = cloudpickle.dumps(policy)
    return data
