"""One job of a store."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from . import _native, _rows
from ._arguments import Arguments, Flags
from ._progress import finish
from .errors import BadInputError
from .results import Plot, Verification

if TYPE_CHECKING:
    import pandas

CHUNK_ROWS = 1_000_000


@dataclass(frozen=True)
class Status:
    """Where a job stood when it was asked. The fields are those of `nimgrid status`."""

    name: str
    id: str
    search: str
    description: str
    state: Literal["waiting", "running", "paused", "cancelled", "failed", "done"]
    note: str
    progress: float
    seconds_left: float | None
    best: str
    cpu_seconds: float
    tables: list[str]
    digest: str
    version: str
    imported: list[str]
    """The files that it or any of its parts came from."""


def resources(threads: int | None, memory: int | str | None) -> Flags:
    return Arguments().flags({"threads": threads, "memory": memory})


class Job:
    """A search with its flags. `Store.run`, `Store.submit` and `Store.job` give one."""

    def __init__(self, store: _native.Store, fields: dict[str, Any]) -> None:
        first = Status(**fields)
        self._store = store
        self.name = first.name
        self.id = first.id
        self.tables = first.tables
        self._command = f"{first.search} {first.description}"

    def __repr__(self) -> str:
        return f"<nimgrid.Job {self.name}: {self._command}>"

    def status(self) -> Status:
        """Where it stands now."""
        return Status(**finish(self._store.job(self.name)))

    def wait(self, *, progress: bool = True) -> Job:
        """Follows it until others have finished it. Ctrl-C ends only the waiting."""
        finish(self._store.wait(self.name), progress)
        return self

    def resume(
        self, *, threads: int | None = None, memory: int | str | None = None, progress: bool = True
    ) -> Job:
        """Carries on to its end: on the coordinator if there is one, or else here."""
        finish(self._store.resume(self.name, resources(threads, memory)), progress)
        return self

    def pause(self) -> None:
        """Holds it until it is resumed."""
        finish(self._store.stop(self.name, False))

    def cancel(self) -> None:
        """Ends it, keeping what it has computed."""
        finish(self._store.stop(self.name, True))

    def delete(self) -> None:
        """Removes it, and the results that no other job shares."""
        finish(self._store.delete(self.name))

    def table(self, name: str = "") -> pandas.DataFrame:
        """One of its `tables`; by default the first."""
        return _rows.whole(self._store.table(self.name, name))

    def chunks(self, name: str = "", *, rows: int = CHUNK_ROWS) -> Iterator[pandas.DataFrame]:
        """A table that is too large for memory, so many rows at a time."""
        yield from _rows.chunks(self._store.table(self.name, name), rows)

    def plot(self) -> Plot:
        """Draws its results."""
        return Plot(finish(self._store.plot(self.name)))

    def verify(
        self,
        *,
        sample: int | Literal["all"] = 10,
        seed: int = 1,
        repair: bool = False,
        threads: int | None = None,
        memory: int | str | None = None,
        progress: bool = True,
    ) -> Verification:
        """Checks it as `nimgrid verify` does, and raises `VerificationError` at any fault."""
        if sample != "all" and (isinstance(sample, str) or sample < 0):
            raise BadInputError("sample is a whole number, or 'all'")
        size = None if sample == "all" else sample
        call = self._store.verify(self.name, size, seed, repair, resources(threads, memory))
        return Verification(call, progress)

    def export(
        self, path: str | os.PathLike[str], *, light: bool = False, by: str | None = None
    ) -> None:
        """Writes it to one file, for `Store.import_job` or `nimgrid import`."""
        finish(self._store.export(self.name, Path(path), light, by))

    def cite(self) -> str:
        """BibTeX for nimgrid, and for these results."""
        return str(finish(self._store.cite(self.name)))
