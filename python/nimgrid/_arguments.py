"""Python's values as the words of a command line. Nothing here knows any one search."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterable, Mapping, Set
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeGuard

from .errors import BadInputError

Flags = list[tuple[str, list[str]]]


class Arguments(ExitStack):
    """Spells values. A graph or a list of lists becomes a file, which lasts until this closes."""

    def flags(self, keywords: Mapping[str, object]) -> Flags:
        """`max_move=3` is `--max-move 3`, and `from_` is `--from`. None and False are left out."""
        return [
            (key.rstrip("_").replace("_", "-"), [] if value is True else self._values(key, value))
            for key, value in keywords.items()
            if value is not None and value is not False
        ]

    def word(self, value: object) -> str:
        if isinstance(value, os.PathLike):
            return os.fsdecode(value)
        if isinstance(value, range):
            return _span(value)
        if _is_graph(value):
            return self._file("graph.json", _node_link(value))
        if not _is_collection(value):
            is_whole = isinstance(value, float) and value.is_integer()
            return f"{value:.0f}" if is_whole else str(value)
        items = _items(value)
        if any(map(_is_collection, items)):
            return self._file("list.json", _plain(items))
        return ",".join(map(self.word, items))

    def _values(self, key: str, value: object) -> list[str]:
        """Several are given in turn to a flag that may be repeated, and otherwise joined."""
        if isinstance(value, Mapping):
            values = [f"{name}={self.word(each)}" for name, each in value.items()]
        else:
            items = _items(value) if _is_collection(value) else [value]
            is_nested = any(map(_is_collection, items))
            values = [self.word(items)] if is_nested else [self.word(item) for item in items]
        if not values:
            raise BadInputError(f"{key} is empty; give it a value, or leave it out")
        return values

    def _file(self, name: str, content: object) -> str:
        path = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="nimgrid-")), name)
        path.write_text(json.dumps(content, default=_plain), encoding="utf-8")
        return str(path)


def _is_graph(value: object) -> bool:
    return hasattr(value, "is_directed") and hasattr(value, "adj")


def _is_collection(value: object) -> TypeGuard[Iterable[object]]:
    """Whether it is a list, a set, an array or the like."""
    is_one_word = isinstance(value, str | bytes | range) or _is_graph(value)
    return isinstance(value, Iterable) and not is_one_word


def _items(collection: Iterable[object]) -> list[object]:
    if isinstance(collection, Mapping) or hasattr(collection, "columns"):
        kind = type(collection).__name__
        raise BadInputError(f"a {kind} cannot stand here; give a list, or a file")
    if isinstance(collection, Set):
        return sorted(collection, key=lambda item: (len(str(item)), str(item)))
    return list(collection)


def _span(numbers: range) -> str:
    """A range ends before its stop, as always in Python."""
    if not numbers:
        raise BadInputError(f"{numbers} is empty")
    first, last = sorted((numbers[0], numbers[-1]))
    step = "" if abs(numbers.step) == 1 else f" step {abs(numbers.step)}"
    return f"{first}..{last}{step}"


def _plain(value: object) -> object:
    """What JSON can hold. A `Fraction` is written exactly, as `1/3`."""
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, Iterable):
        return [_plain(item) for item in _items(value)]
    return int(value) if hasattr(value, "__index__") else str(value)


def _node_link(graph: Any) -> dict[str, object]:
    """A networkx graph, as `networkx.node_link_data` gives it."""
    names = {node: _name(node) for node in graph}
    if len(set(names.values())) < len(names):
        raise BadInputError("two nodes of the graph print alike; give them different names")
    return {
        "directed": graph.is_directed(),
        "multigraph": graph.is_multigraph(),
        "nodes": [{**data, "id": names[node]} for node, data in graph.nodes(data=True)],
        "links": [
            {**data, "source": names[source], "target": names[target]}
            for source, target, data in graph.edges(data=True)
        ],
    }


def _name(node: object) -> str:
    """A tuple or a set is named as nimgrid writes one, so that it comes back as a tuple."""
    if not isinstance(node, tuple | frozenset):
        return str(node)
    inside = ",".join(map(_name, _items(node)))
    return f"({inside})" if isinstance(node, tuple) else f"{{{inside}}}"
