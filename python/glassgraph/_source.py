"""Graphs that have been read, and how they line up with what the user passed."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import Array, objects
from ._tables import Columns, per_item
from .errors import InputError, UnreadableError


class Edges(NamedTuple):
    """A row for each of the user's edges, in their order; -1 where there is none."""

    numbers: Array
    """The edge that it became."""
    ends: Array
    """Its source and target, as places in `Source.node_ids`."""


@dataclass
class Source:
    """The *items* are the user's molecules, graphs or nodes, of which some may be unreadable."""

    native: _native.Dataset
    title: str
    is_file: bool = False
    integer_columns: frozenset[str] = frozenset()
    """Ids that come from these columns are given back as integers."""
    node_keys: list[Any] | None = None
    """The user's own object for each node."""
    edge_rows: Array | None = None
    """For each of the user's edges, the row that was read in its place, or -1."""
    originals: list[Any] | None = None
    """Each graph, if it came from PyTorch Geometric."""
    rejected: list[tuple[int | None, int, str, str]] = field(init=False)
    """The position, line, id and fault of each molecule or edge that could not be read."""

    def __post_init__(self) -> None:
        self.rejected = self.native.rejected()

    def check(self, errors: str) -> None:
        """Refuses what could not be read, unless it has a place for a NaN and that is wanted."""
        if errors not in ("raise", "nan"):
            raise InputError(f"errors must be 'raise' or 'nan', not {errors!r}")
        faults = [own for own in self.rejected if errors == "raise" or own[0] is None]
        if not faults:
            return
        position, line, _, reason = faults[0]
        if position is None:
            raise UnreadableError(f"{'line' if self.is_file else 'row'} {line} is {reason}")
        what = "molecule" if self.native.is_molecules else "edge"
        place = f"position {position}" + (f" (line {line})" if self.is_file else "")
        others = f", and nor can {len(faults) - 1} more" if len(faults) > 1 else ""
        raise UnreadableError(
            f"the {what} at {place} cannot be read ({reason}){others}; "
            "with errors='nan', each gets NaN",
            [own[0] for own in faults if own[0] is not None],
        )

    @cached_property
    def _gaps(self) -> Array:
        return np.array([own[0] for own in self.rejected if own[0] is not None], np.int64)

    @cached_property
    def kept(self) -> Array | None:
        """The position of each item that was read, if some were not."""
        if not (self.rejected and self.native.is_molecules and self.native.level == "graph"):
            return None
        return np.delete(np.arange(len(self.native) + len(self._gaps)), self._gaps)

    def __len__(self) -> int:
        return len(self.native) + (0 if self.kept is None else len(self._gaps))

    def spread(self, values: Array, fill: Any) -> Array:
        """A row for each item that was read, with `fill` for the others."""
        if self.kept is None:
            return values
        whole = np.full((len(self), *values.shape[1:]), fill, values.dtype)
        whole[self.kept] = values
        return whole

    @cached_property
    def places(self) -> Array:
        """Each item's place among those that were read, or -1."""
        return self.spread(np.arange(len(self.native)), -1)

    def per_item(self, name: str, values: Any) -> Columns:
        """The user's `values`, one for each item, for those that were read."""
        return per_item(name, values, len(self), self.kept)

    def _typed(self, ids: Array | list[str], *roles: str) -> Array:
        if not isinstance(ids, list):
            return ids
        uses = json.loads(self.native.columns())
        names = {own["name"] for own in uses if own["role"] in roles}
        if names and names <= self.integer_columns:
            try:
                return np.array(ids).astype(np.int64)
            except (ValueError, OverflowError):
                # Two kinds of node were told apart by a prefix.
                pass
        return objects(ids)

    @cached_property
    def node_ids(self) -> Array:
        """What the user calls each node, graph after graph."""
        if self.node_keys is not None:
            return objects(self.node_keys)
        return self._typed(self.native.node_ids(), "source", "target", "id")

    @cached_property
    def ids(self) -> Array:
        """What the user calls each item."""
        if self.native.level == "node":
            return self.node_ids
        ids = self.native.item_ids()
        if self.node_keys is not None:
            return np.array(ids).astype(np.int64)
        if self.kept is not None:
            ids = (
                self.spread(objects(list(map(str, ids))), None)
                if isinstance(ids, list)
                else self.spread(ids, 0)
            )
            ids[self._gaps] = [own[2] for own in self.rejected]
            ids = ids.tolist() if ids.dtype == object else ids
        return self._typed(ids, "id" if self.native.is_molecules else "graph id")

    @cached_property
    def owners(self) -> Array:
        """The graph of each of `node_ids`, among those that were read."""
        return self.native.graph_of_each_node()

    @cached_property
    def edges(self) -> Edges:
        """The user's edges."""
        pairs, numbers = self.native.edges().astype(np.int64), self.native.edge_of_row()
        if numbers is None:
            numbers, ends = np.arange(len(pairs)), pairs
        else:
            # Of two rows that became one edge, the later runs the other way.
            numbers, rows = numbers.astype(np.int64), np.arange(len(numbers))
            earliest = np.full(len(pairs), len(rows))
            np.minimum.at(earliest, numbers, rows)
            is_later = (earliest[numbers] != rows)[:, None]
            ends = np.where(is_later, pairs[numbers, ::-1], pairs[numbers])
        if not self.native.is_molecules:
            before = self._gaps - np.arange(len(self._gaps))
            numbers, ends = np.insert(numbers, before, -1), np.insert(ends, before, -1, axis=0)
        if self.edge_rows is not None:
            numbers, ends = take(numbers, self.edge_rows, -1), take(ends, self.edge_rows, -1)
        return Edges(numbers, ends)

    def subset(self, items: Array) -> "Source":
        """Some graphs of a collection, with their edges in the order in which they are held."""
        places, faults = self.places[items], {own[0]: own for own in self.rejected}
        native = self.native.subset(places[places >= 0].astype(np.uintp))
        part = Source(native, self.title, self.is_file, self.integer_columns)
        unread = np.flatnonzero(places < 0).tolist()
        part.rejected = [(at, *faults[int(items[at])][1:]) for at in unread]
        return part


def take(values: Array, places: Array, fill: Any) -> Array:
    """The rows at `places`, with `fill` where a place is -1."""
    if places.min(initial=0) >= 0:
        return values[places]
    kind = object if fill is None else values.dtype
    taken = np.full((*places.shape, *values.shape[1:]), fill, kind)
    taken[places >= 0] = values[places[places >= 0]]
    return taken
