"""pandas, Polars and Arrow tables as typed columns."""

import math
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import Array, is_a, to_numpy
from .errors import InputError

Cells = Array | list[Any]
Columns = tuple[str, list[tuple[str, str, Cells]]]
"""A table as the native side takes it: its name, and each column's name, kind and cells."""


class Codes(list[Any]):
    """Cells that are categories, even if they look like numbers."""


def is_default_index(index: Any) -> bool:
    """Whether one of pandas' only counts its rows from 0."""
    return index.name is None and bool(index.equals(sys.modules["pandas"].RangeIndex(len(index))))


def is_table(value: object) -> bool:
    """Whether `named_cells` takes it."""
    return (
        isinstance(value, Mapping)
        or is_a(value, "pandas", "DataFrame")
        or is_a(value, "polars", "DataFrame", "LazyFrame")
        or is_a(value, "pyarrow", "Table", "RecordBatch")
    )


def is_column(value: object) -> bool:
    """Whether it is one column of such a table."""
    return (
        is_a(value, "pandas", "Series", "Index")
        or is_a(value, "pandas.api.extensions", "ExtensionArray")
        or is_a(value, "polars", "Series")
        or is_a(value, "pyarrow", "Array", "ChunkedArray")
    )


def named_cells(table: Any) -> list[tuple[str, Cells]]:
    """A table's columns. pandas' index is one if it is named."""
    if is_a(table, "pandas", "DataFrame"):
        index, found = table.index, list(table.items())
        for level, name in enumerate(index.names):
            if name is not None and name not in table.columns:
                found.append((name, index.get_level_values(level)))
    elif is_a(table, "polars", "DataFrame", "LazyFrame"):
        found = [(own.name, own) for own in table.lazy().collect().get_columns()]
    elif is_a(table, "pyarrow", "Table", "RecordBatch"):
        found = list(zip(table.column_names, table.columns, strict=True))
    elif isinstance(table, Mapping):
        found = list(table.items())
    else:
        raise TypeError(f"a table is from pandas, Polars or Arrow, not a {type(table).__name__}")
    return [(str(name), cells(column)) for name, column in found]


def cells(column: Any) -> Cells:
    """An array of numbers or times, or else a list in which `None` is missing."""
    if is_a(column, "polars", "Series"):
        kind = column.dtype
        family = kind.base_type().__name__
        if family in ("Categorical", "Enum"):
            return Codes(column.to_list())
        is_exact = kind.is_float() or kind.is_integer() and not column.null_count()
        is_exact, is_time = (
            is_exact and "128" not in family,
            family in ("Date", "Datetime", "Duration"),
        )
        column = column.to_numpy() if is_exact or is_time else column.to_list()
    elif is_a(column, "pyarrow", "Array", "ChunkedArray"):
        types, kind = sys.modules["pyarrow"].types, column.type
        if types.is_dictionary(kind):
            return Codes(column.to_pylist())
        is_exact = types.is_floating(kind) or types.is_integer(kind) and not column.null_count
        is_time = types.is_timestamp(kind) or types.is_date(kind) or types.is_duration(kind)
        column = np.asarray(column) if is_exact or is_time else column.to_pylist()
    elif is_column(column):
        series = sys.modules["pandas"].Series(column, copy=False)
        if hasattr(series.dtype, "pyarrow_dtype"):
            return cells(sys.modules["pyarrow"].array(series))
        if series.dtype.name == "category":
            return Codes(series.astype(object).to_numpy(na_value=None).tolist())
        if getattr(series.dtype, "tz", None) is not None:
            series = series.dt.tz_convert(None)
        is_plain = isinstance(series.dtype, np.dtype) and series.dtype != object
        column = series.to_numpy() if is_plain else series.to_numpy(dtype=object, na_value=None)
    if isinstance(column, Codes):
        return column
    if isinstance(column, list | tuple | range):
        gap = getattr(sys.modules.get("pandas"), "NA", None)
        return [None if cell is gap else cell for cell in column]
    array = to_numpy(column)
    if array.ndim == 0:
        raise TypeError(f"a column is a list or an array, not a {type(column).__name__}")
    if array.dtype.kind in "iufMm" or array.ndim > 1:
        return array
    return cells((array.astype(str) if array.dtype.kind == "S" else array).tolist())


def first(column: Cells) -> Any:
    """The first cell that is not missing."""
    return next((cell for cell in column if cell is not None and not _is_nan(cell)), None)


def _is_nan(cell: object) -> bool:
    return isinstance(cell, float) and math.isnan(cell)


def columns(name: str, table: list[tuple[str, Cells]]) -> Columns:
    """A column of vectors becomes `name_0`, `name_1` and so on, as in a Parquet file."""
    typed = []
    for title, column in table:
        if isinstance(column, np.ndarray) and column.ndim > 1:
            places = list(map(cells, column.reshape(len(column), np.prod(column.shape[1:])).T))
        elif isinstance(column, list) and _is_vector(first(column)):
            rows = [_flat(cell) if _is_vector(cell) else [] for cell in column]
            widest = range(max(map(len, rows)))
            places = [[row[at] if at < len(row) else None for row in rows] for at in widest]
        else:
            places = [column]
        names = [f"{title}_{at}" for at in range(len(places))] if len(places) > 1 else [title]
        typed += [(own, *_typed(place)) for own, place in zip(names, places, strict=False)]
    return name, typed


def _is_vector(cell: Any) -> bool:
    return isinstance(cell, list | tuple) or getattr(cell, "ndim", 0) > 0


def _flat(cell: Any) -> list[Any]:
    return list(cell) if isinstance(cell, list | tuple) else list(to_numpy(cell).ravel().tolist())


def _typed(column: Cells) -> tuple[str, Cells]:
    if isinstance(column, list):
        return "categories" if isinstance(column, Codes) else "text", column
    if column.dtype == np.uint64:
        return "text", column.tolist()
    if column.dtype.kind == "M":
        return "times", np.ascontiguousarray(column, "datetime64[us]").view(np.int64)
    if column.dtype.kind == "m":
        return "doubles", column / np.timedelta64(1, "s")
    if column.dtype.kind != "f":
        return "integers", np.ascontiguousarray(column, np.int64)
    if column.itemsize <= 4:
        return "floats", np.ascontiguousarray(column, np.float32)
    return "doubles", np.ascontiguousarray(column, np.float64)


def per_item(name: str, values: Any, count: int, rows: Array | None) -> Columns:
    """Columns of `count` rows, of which only some `rows` may be wanted; -1 gives a gap."""
    if isinstance(values, str):
        raise InputError(f"{name} takes a value for each row; name a column in Dataset(...)")
    if is_a(values, "pandas", "DataFrame"):
        values = values.reset_index(drop=True)
    title = getattr(values, "name", None)
    title = title if isinstance(title, str) and title else name
    table = named_cells(values) if is_table(values) else [(title, cells(values))]
    for _, column in table:
        if len(column) != count:
            raise InputError(f"{name} has {len(column)} rows, but the data has {count}")
    if rows is not None:
        table = [(title, _picked(own, rows.tolist())) for title, own in table]
    return columns(title, table)


def _picked(column: Cells, rows: list[int]) -> Cells:
    every = column if isinstance(column, list) else column.tolist()
    picked = [every[at] if at >= 0 else None for at in rows]
    return Codes(picked) if isinstance(column, Codes) else picked
