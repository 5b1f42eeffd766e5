"""Reading a call to its end, with a progress bar in a notebook or on a terminal."""

from __future__ import annotations

import html
import shutil
import sys
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from ._native import Call


class _Bar:
    """It displays itself in a notebook."""

    def __init__(self, share: float, line: str) -> None:
        self.share, self.line = share, line

    def __repr__(self) -> str:
        return self.line

    def _repr_html_(self) -> str:
        return f'<progress value="{self.share:.3f}"></progress> {html.escape(self.line)}'


class _Display:
    def __init__(self) -> None:
        ipython = sys.modules.get("IPython")
        is_notebook = hasattr(ipython and ipython.get_ipython(), "kernel")
        self.notebook = sys.modules.get("IPython.display") if is_notebook else None
        self.handle: Any = None
        self.has_drawn = False

    def show(self, bar: _Bar) -> None:
        if self.handle:
            self.handle.update(bar)
        elif self.notebook:
            self.handle = self.notebook.display(bar, display_id=True)
        elif sys.stderr and sys.stderr.isatty():
            line = f"{'█' * int(20 * bar.share):░<20} {bar.line}"
            width = shutil.get_terminal_size().columns - 1
            print(f"\r{line[:width]}\x1b[K", end="", file=sys.stderr, flush=True)
            self.has_drawn = True

    def close(self) -> None:
        if self.has_drawn:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def events(call: Call, progress: bool) -> Iterator[tuple[str, Any]]:
    """All but the progress. Ctrl-C closes the call, which then saves its work."""
    with closing(_Display()) as display, closing(call):
        for kind, value in call:
            if kind != "progress":
                yield kind, value
            elif progress:
                display.show(_Bar(*value))


def finish(call: Call, progress: bool = False) -> Any:
    """The value of the last event, if there is one."""
    values = [value for _, value in events(call, progress)]
    return values[-1] if values else None
