"""A store of jobs and results, here or behind a coordinator."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from . import _native, _rows
from ._arguments import Arguments
from ._progress import events, finish
from .errors import BadInputError
from .job import CHUNK_ROWS, Job, resources
from .results import Explanation

if TYPE_CHECKING:
    import pandas


class Store:
    """A store's directory, or a coordinator's access file.

    It holds nothing open between calls, so commands and other notebooks can use the same store.
    The default directory is that of the command: `NIMGRID_STORE`, or `nimgrid-store`.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        access: str | os.PathLike[str] | None = None,
    ) -> None:
        if path is not None and access is not None:
            raise BadInputError("give a store or an access file, not both")
        chosen = access or path or os.environ.get("NIMGRID_STORE") or "nimgrid-store"
        self.path = Path(chosen).expanduser().absolute()
        self._native = _native.Store(self.path, access is not None)

    def __repr__(self) -> str:
        return f"<nimgrid.Store {self.path}>"

    def run(
        self,
        search: str,
        /,
        *,
        name: str | None = None,
        priority: int | None = None,
        threads: int | None = None,
        memory: int | str | None = None,
        progress: bool = True,
        **flags: object,
    ) -> Job:
        """Runs a search here, to its end. After Ctrl-C the same call carries on with it."""
        with Arguments() as arguments:
            here = resources(threads, memory)
            call = self._native.submit(search, arguments.flags(flags), name, priority, here)
            return Job(self._native, finish(call, progress))

    def submit(
        self,
        search: str,
        /,
        *,
        name: str | None = None,
        priority: int | None = None,
        **flags: object,
    ) -> Job:
        """Leaves a search for a coordinator's workers, or for `Job.resume`."""
        with Arguments() as arguments:
            call = self._native.submit(search, arguments.flags(flags), name, priority, None)
            return Job(self._native, finish(call))

    def job(self, name: str) -> Job:
        """The job with this name, or whose id starts with these six or more digits."""
        return Job(self._native, finish(self._native.job(name)))

    def jobs(self) -> list[Job]:
        """Every job, oldest first."""
        return [Job(self._native, fields) for _, fields in events(self._native.jobs(), False)]

    def query(self, sql: str, *, timeout: float | None = None) -> pandas.DataFrame:
        """The rows of one `SELECT`, as in `nimgrid query`. `timeout` is in seconds."""
        return _rows.whole(self._native.query(sql, timeout or 0))

    def query_chunks(
        self, sql: str, *, rows: int = CHUNK_ROWS, timeout: float | None = None
    ) -> Iterator[pandas.DataFrame]:
        """The same, so many rows at a time."""
        yield from _rows.chunks(self._native.query(sql, timeout or 0), rows)

    def solve(self, game: str, /, *arguments: object, **flags: object) -> Explanation:
        """As `nimgrid.solve`, but it uses what the store has computed."""
        return _solve(self._native, game, arguments, flags)

    def import_job(self, path: str | os.PathLike[str], *, name: str | None = None) -> Job:
        """Adds the job in a file that `Job.export` or `nimgrid export` wrote."""
        return Job(self._native, finish(self._native.import_job(Path(path), name)))


def solve(game: str, /, *arguments: object, **flags: object) -> Explanation:
    """Explains one position, with the arguments and flags of `nimgrid solve GAME`."""
    return _solve(None, game, arguments, flags)


def _solve(
    store: _native.Store | None,
    game: str,
    values: tuple[object, ...],
    flags: Mapping[str, object],
) -> Explanation:
    with Arguments() as arguments:
        words = [arguments.word(value) for value in values]
        return Explanation(_native.solve(store, game, words, arguments.flags(flags)))
