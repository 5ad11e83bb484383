"""A sweep's rows, read from its file."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, overload

from ._engine import core
from ._luggage import stamp_of
from .results import Record, html_table

if TYPE_CHECKING:
    import pandas

_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")
_GUARD = r"^'(?=[-=+@\t])"  # Against formulas in a spreadsheet.
_FLAGS = (".target_met", ".overloaded", ".starved", ".estimated_demands")


def _label(cell: str) -> Any:
    text = re.sub(_GUARD, "", cell)
    return json.loads(text) if _NUMBER.fullmatch(text) else text


class Sweep(Sequence[Record]):
    """A row for each point: the varied keys, `status`, and the figures under their paths.

    `record` is all that decided the rows. `path` is their file, or None if they are only in memory. A varied key
    that is also a figure has a column that ends in " (set)".
    """

    def __init__(self, record: dict[str, Any], rows: bytes | Path) -> None:
        self.record = record
        self.path = rows if isinstance(rows, Path) else None
        self._bytes = b"" if isinstance(rows, Path) else rows
        self._stamp = None if self.path is None else stamp_of(self.path)
        titles: list[str] = record["columns"]
        self.columns = [title + " (set)" * titles[place + 1 :].count(title) for place, title in enumerate(titles)]
        self._labels = titles.index("status") + 1
        # With replications, a flag is the share of the runs in which it holds.
        self._flags = [] if titles[-1].endswith(".ci95") else [it for it in titles if it.endswith(_FLAGS)]

    def _open(self) -> BinaryIO:
        """As CSV."""
        if self.path is None:
            return io.BytesIO(self._bytes)
        if stamp_of(self.path) != self._stamp:
            raise core.InputError(f"'{self.path}' has changed since this sweep; read_sweep gives what it holds now")
        return self._from_database(self.path) if self._is_database(self.path) else self.path.open("rb")

    def _from_database(self, path: Path) -> BinaryIO:
        import sqlite3

        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(self.columns)
        flags = [self.columns.index(flag) + 1 for flag in self._flags]
        with closing(sqlite3.connect(path.as_uri() + "?mode=ro", uri=True)) as database:
            for row in map(list, database.execute("SELECT * FROM points ORDER BY point")):
                for place in flags:
                    row[place] = {0: "false", 1: "true"}.get(row[place])
                writer.writerow(row[1:])
        return io.BytesIO(text.getvalue().encode())

    def _check_layout(self) -> None:
        """A spreadsheet may have moved columns or dropped rows, which would go unnoticed."""
        if self.path is None or self._is_database(self.path):
            return
        with self.path.open(encoding="utf-8-sig", errors="replace") as file:
            titles = [re.sub(_GUARD, "", title) for title in next(csv.reader([file.readline()]), [])]
            rows = sum(not line.isspace() for line in file)
        if titles != self.record["columns"] or rows != len(self):
            raise ValueError("its header or its number of rows has changed; pandas.read_csv reads any CSV")

    @staticmethod
    def _is_database(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(15) == b"SQLite format 3"

    def _read_labels(self, cells: Sequence[str]) -> list[Any]:
        names = (column.endswith(".name") for column in self.columns)
        return [re.sub(_GUARD, "", cell) if is_name else _label(cell) for cell, is_name in zip(cells, names)]  # noqa: B905

    def __iter__(self) -> Iterator[Record]:
        with io.TextIOWrapper(self._open(), encoding="utf-8", errors="replace", newline="") as file:
            reader = csv.reader(file)
            next(reader)
            for cells in (cells for cells in reader if "".join(cells).strip()):
                try:
                    figures = json.loads("[" + ",".join(cell.lower() or "null" for cell in cells[self._labels :]) + "]")
                    row = dict(zip(self.columns, self._read_labels(cells[: self._labels]) + figures, strict=True))
                except ValueError:
                    raise core.InputError(f"{self.path}:{reader.line_num}: a figure is missing, or no number") from None
                yield Record(row)

    @cached_property
    def _rows(self) -> list[Record]:
        return list(self)

    @overload
    def __getitem__(self, key: int) -> Record: ...
    @overload
    def __getitem__(self, key: slice) -> list[Record]: ...
    def __getitem__(self, key: int | slice) -> Record | list[Record]:
        return self._rows[key]

    def __len__(self) -> int:
        return int(self.record["points"])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sweep) and len(self) == len(other) and all(map(Record.__eq__, self, other))

    def __repr__(self) -> str:
        return f"<Sweep of {len(self)} points over {', '.join(self.columns[: self._labels - 1]) or 'seeds'}>"

    def _repr_html_(self) -> str:
        return html_table(self)

    def __reduce__(self) -> tuple[Any, ...]:
        with self._open() as file:
            return Sweep, (self.record, file.read())

    def to_dict(self) -> list[dict[str, Any]]:
        return [row.to_dict() for row in self]

    def to_pandas(self) -> pandas.DataFrame:
        """The same rows and columns, with NaN for None."""
        import pandas

        # Before 3.1, its usual parser may be off in the last digit.
        is_old = [int(part) for part in pandas.__version__.split(".")[:2]] < [3, 1]
        exact = {"float_precision": "round_trip"} if is_old else {}
        labels = self.columns[: self._labels]
        with self._open() as file:
            frame = pandas.read_csv(
                file,
                header=0,
                names=self.columns,
                dtype=dict.fromkeys(labels, str),
                keep_default_na=False,
                na_values=[""],
                encoding_errors="replace",
                low_memory=False,
                **exact,
            )
        for column in labels:
            texts = frame[column].fillna("").str.replace(re.compile(_GUARD), "", regex=True)
            frame[column] = texts if column.endswith(".name") else texts.map({it: _label(it) for it in texts.unique()})
        return frame.astype(dict.fromkeys(self._flags, "boolean"))


def read_sweep(path: str | Path) -> Sweep:
    """The finished sweep in that CSV file or database, with its record beside it. Rows are read on demand."""
    file = Path(path).absolute()
    try:
        record = json.loads(Path(f"{file}.json").read_bytes())
        if record["roofshare_sweep"] != 1 or "shard" in record:
            raise ValueError("it is a shard, which 'roofshare merge' joins to the others, or of a later release")
        sweep = Sweep(record, file)
        sweep._check_layout()
        return sweep
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise core.InputError(f"{path}: this is no finished sweep with its record beside it: {error}") from None
