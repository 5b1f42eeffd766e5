"""Rows, which come a batch at a time, as DataFrames. pandas is slow to load, so that is put off."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import TYPE_CHECKING, Any

from ._native import Call
from .errors import BadInputError, PartialWarning

if TYPE_CHECKING:
    import pandas

# One column of one batch: its cells, or an array of 64-bit integers.
Piece = list[Any] | bytes


class Rows:
    """Gathers the events of a call."""

    def __init__(self) -> None:
        self.meanings: dict[str, str] = {}
        self.batches: list[list[Piece]] = []
        self.count = 0
        self.partial_jobs: list[str] = []

    def add(self, kind: str, value: Any) -> None:
        if kind == "columns":
            self.meanings = dict(value)
        elif kind == "rows" and len(value[0]):
            self.batches.append(value)
            self.count += len(_cells(value[0]))
        elif kind == "partial" and value not in self.partial_jobs:
            self.partial_jobs.append(value)
            message = f"{value} is unfinished, so these rows cover only its finished parts"
            warnings.warn(message, PartialWarning, stacklevel=4)

    def dictionaries(self) -> list[dict[str, Any]]:
        rows = (row for batch in self.batches for row in zip(*map(_cells, batch), strict=True))
        return [dict(zip(self.meanings, row, strict=True)) for row in rows]

    def frame(self) -> pandas.DataFrame:
        import pandas

        columns = {
            name: _series([batch[index] for batch in self.batches])
            for index, name in enumerate(self.meanings)
        }
        frame = pandas.DataFrame(columns, copy=False)
        frame.attrs.update(meanings=self.meanings, partial_jobs=list(self.partial_jobs))
        return frame

    def take(self, count: int) -> pandas.DataFrame:
        """Removes the first rows, which end within the last batch."""
        rest, last = self.count - count, self.batches[-1]
        cut = len(_cells(last[0])) - rest
        ends = [8 * cut if isinstance(piece, bytes) else cut for piece in last]
        self.batches[-1] = [piece[:end] for piece, end in zip(last, ends, strict=True)]
        frame = self.frame()
        self.batches = [[piece[end:] for piece, end in zip(last, ends, strict=True)]]
        self.count = rest
        return frame


def whole(call: Call) -> pandas.DataFrame:
    rows = Rows()
    with closing(call):
        for event in call:
            rows.add(*event)
    return rows.frame()


def chunks(call: Call, size: int) -> Iterator[pandas.DataFrame]:
    """Their indexes go on from one to the next."""
    rows, start = Rows(), 0
    with closing(call):
        if size < 1:
            raise BadInputError("a chunk has at least one row")
        for event in chain(call, [None]):
            if event:
                rows.add(*event)
            while rows.count >= (size if event else 1):
                frame = rows.take(min(size, rows.count))
                frame.index += start
                start += len(frame)
                yield frame


def _cells(piece: Piece) -> list[Any] | memoryview:
    return memoryview(piece).cast("q") if isinstance(piece, bytes) else piece


def _series(pieces: Iterable[Piece]) -> pandas.Series[Any]:
    """Integers never become floats: with gaps they are `Int64`, and past 64 bits Python's own."""
    import numpy
    import pandas

    pieces = [piece for piece in pieces if piece]
    arrays = [piece for piece in pieces if isinstance(piece, bytes)]
    if arrays and len(arrays) == len(pieces):
        return pandas.Series(numpy.frombuffer(bytearray().join(arrays), numpy.int64), copy=False)
    cells = numpy.fromiter(chain.from_iterable(map(_cells, pieces)), object)
    kind = pandas.api.types.infer_dtype(cells, skipna=True)
    if kind == "integer" and all(-(2**63) <= cell < 2**63 for cell in cells if cell is not None):
        return pandas.Series(pandas.array(cells, dtype="Int64"))
    if kind == "floating":
        return pandas.Series(cells, dtype=float)
    return pandas.Series(cells, dtype=None if kind == "string" else object, copy=False)
