"""The figures of an embedding."""

import json
from collections.abc import Iterator, Mapping
from html import escape
from typing import Any

from . import _native
from .table import Table


class Evaluation(Mapping[str, Any]):
    """What the command's `metrics.json` holds, such as `evaluation["accuracy"]`.

    An undefined figure is `None`. It prints as the command's summary.
    """

    def __init__(self, native: _native.Measured, figures: str, words: str) -> None:
        self._native: _native.Measured | None = native
        self._words, self._rows = words, native.rows()
        self._figures: dict[str, Any] = json.loads(figures)

    def records(self) -> Table:
        """The main figures, in a row for the model and one for each baseline."""
        return Table({"of": of, **row} for of, row in json.loads(self._rows))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_native": None}

    def __getitem__(self, name: str) -> Any:
        return self._figures[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._figures)

    def __len__(self) -> int:
        return len(self._figures)

    def __repr__(self) -> str:
        return self._words.rstrip()

    def _repr_html_(self) -> str:
        return f'<pre style="white-space:pre-wrap">{escape(repr(self))}</pre>'
