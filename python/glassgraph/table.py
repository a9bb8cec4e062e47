"""Results with rows and columns."""

from html import escape
from typing import Any, Self, SupportsIndex, overload

import numpy as np

from ._arrays import Array, objects

SHOWN_ROWS = 20


class Table(list[dict[str, Any]]):
    """A list of records, which `pandas.DataFrame` and `polars.DataFrame` take as it is.

    `table["name"]` is one column, as an array.
    """

    @classmethod
    def from_columns(cls, **columns: Array) -> Self:
        """The rows of equally long arrays."""
        rows = zip(*(own.tolist() for own in columns.values()), strict=True)
        return cls(dict(zip(columns, row, strict=True)) for row in rows)

    @overload
    def __getitem__(self, key: SupportsIndex) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, key: slice) -> "Table": ...
    @overload
    def __getitem__(self, key: str) -> Array: ...
    def __getitem__(self, key: SupportsIndex | slice | str) -> "dict[str, Any] | Table | Array":
        if isinstance(key, slice):
            return Table(super().__getitem__(key))
        if not isinstance(key, str):
            return super().__getitem__(key)
        values = [row[key] for row in self]
        if all(isinstance(value, int | float | None) for value in values):
            return np.array(values, float if None in values else None)
        return objects(values)

    def _repr_html_(self) -> str:
        def cell(value: object) -> str:
            return escape(f"{value:.4g}" if isinstance(value, float) else f"{value!s:.80}")

        names = list(self[0]) if self else []
        head = "".join(f"<th>{cell(name)}</th>" for name in names)
        rows = (
            "".join(f"<td>{cell(row.get(name))}</td>" for name in names)
            for row in self[:SHOWN_ROWS]
        )
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        # The classes keep a notebook from typesetting text between dollar signs.
        table = f'<table class="tex2jax_ignore mathjax_ignore"><tr>{head}</tr>{body}</table>'
        return f"{table}<p>{len(self)} rows</p>"
