"""Results that display themselves."""

from __future__ import annotations

import html
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._native import Call
from ._progress import events
from ._rows import Rows
from .errors import BadInputError

if TYPE_CHECKING:
    import pandas


class _Report:
    """A text with rows."""

    def __init__(self, call: Call, progress: bool = False) -> None:
        self.text = ""
        self._rows = Rows()
        for kind, value in events(call, progress):
            if kind == "text":
                self.text = value
            self._rows.add(kind, value)

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """Each row, by the names of its columns."""
        return self._rows.dictionaries()

    @cached_property
    def table(self) -> pandas.DataFrame:
        """The same rows."""
        return self._rows.frame()

    def __repr__(self) -> str:
        return self.text.rstrip() or repr(self.table)

    def _table_as_html(self) -> str:
        return self.table.to_html(max_rows=60, index=False)


class Explanation(_Report):
    """What `nimgrid solve` says of a position. It prints as its `text`, or else as its rows."""

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.text)}</pre>" if self.text else self._table_as_html()


class Verification(_Report):
    """A verification that found no fault: a row for each check, and the last line as `text`."""

    def _repr_html_(self) -> str:
        return f"{self._table_as_html()}<p>{html.escape(self.text)}</p>"


@dataclass(frozen=True)
class Plot:
    """A job's results, drawn."""

    svg: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it to an SVG file."""
        if Path(path).suffix.lower() != ".svg":
            raise BadInputError("plots are SVG; name the file .svg, and let Inkscape convert it")
        Path(path).write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg
