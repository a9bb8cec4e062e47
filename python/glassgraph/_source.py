"""Graphs that have been read, and how they line up with what the user passed."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import Array, is_a, objects
from ._tables import Cells, Columns, is_default_index, per_item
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
    is_listed: bool = True
    """Whether the user put the items in their order, as the rows of an edge table do not."""
    item_table: Any = None
    """The user's table of the nodes or graphs that are the items, if there is one."""
    given_ids: Cells | None = None
    """The user's own id for each item."""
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

    def check(self, errors: str | None = None) -> None:
        """Refuses what could not be read, unless it has a place for a NaN and `errors` wants that."""
        if errors not in (None, "raise", "nan"):
            raise InputError(f"errors must be 'raise' or 'nan', not {errors!r}")
        faults = [own for own in self.rejected if errors != "nan" or own[0] is None]
        if not faults:
            return
        position, line, _, reason = faults[0]
        if position is None:
            raise UnreadableError(f"{'line' if self.is_file else 'row'} {line} is {reason}")
        what = "molecule" if self.native.is_molecules else "edge"
        place = f"position {position}" + (f" (line {line})" if self.is_file else "")
        others = f", and nor can {len(faults) - 1} more" if len(faults) > 1 else ""
        raise UnreadableError(
            f"the {what} at {place} cannot be read ({reason}){others}"
            + ("; with errors='nan', each gets NaN" if errors else ""),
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
        """The user's `values` for the items that were read, by position or by id."""
        if isinstance(values, Mapping) and all(np.ndim(own) == 0 for own in values.values()):
            return self._by_id(name, list(values), list(values.values()))
        if is_a(values, "pandas", "Series", "DataFrame") and self._holds_ids(values.index):
            return self._by_id(name, values.index.tolist(), values)
        return per_item(name, values, len(self), self.kept)

    def _holds_ids(self, index: Any) -> bool:
        """Molecules and graphs in a list go by position, as in scikit-learn."""
        is_named = self.node_keys is not None and self.native.level == "node"
        if self.native.is_molecules or (self.is_listed and not is_named):
            return False
        if is_a(self.item_table, "pandas", "DataFrame") and index.equals(self.item_table.index):
            return False
        if not is_default_index(index):
            return True
        return self.item_table is None and set(self.positions) == set(map(str, index))

    def _by_id(self, name: str, keys: list[Any], values: Any) -> Columns:
        places = {str(key): at for at, key in enumerate(keys)}
        rows = np.array([places.get(str(own), -1) for own in self.ids[self.places >= 0].tolist()])
        if len(places) < len(keys) or 2 * (rows >= 0).sum() < min(len(keys), len(rows)):
            raise InputError(
                f"{name} is matched by its index or keys, which are not distinct ids of this data; "
                "to match by position, pass an array"
            )
        return per_item(name, values, len(keys), rows)

    @cached_property
    def positions(self) -> dict[str, int]:
        """The first item that has each id, as it prints."""
        return {str(own): at for at, own in reversed(list(enumerate(self.ids.tolist())))}

    def _typed(self, ids: Array | list[str], *roles: str) -> Array:
        if not isinstance(ids, list):
            return ids
        uses = json.loads(self.native.columns())
        names = {own["name"] for own in uses if own["role"] in roles}
        is_whole = bool(names) and names <= self.integer_columns
        # A prefix may have told two kinds of node apart.
        if not is_whole or not all(own.removeprefix("-").isdecimal() for own in ids):
            return objects(ids)
        numbers = list(map(int, ids))
        return np.array(numbers) if max(map(abs, numbers)) < 2**63 else objects(numbers)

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
        if self.given_ids is not None:
            return objects(self.given_ids) if isinstance(self.given_ids, list) else self.given_ids
        if self.is_listed:
            return np.arange(len(self))
        ids = self.native.item_ids()
        if self.kept is None:
            return self._typed(ids, "graph id")
        whole = self.spread(objects(ids) if isinstance(ids, list) else ids, 0)
        whole[self._gaps] = [own[2] for own in self.rejected]
        return whole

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

    @cached_property
    def node_starts(self) -> Array:
        """Where each graph starts among `node_ids`, and where the last ends."""
        return np.searchsorted(self.owners, np.arange(int(self.owners.max(initial=0)) + 2))

    @cached_property
    def graph_of_each_edge(self) -> Array:
        """Among those that were read, or -1."""
        return take(self.owners.astype(np.int64), self.edges.ends[:, 0], -1)

    @cached_property
    def edges_by_graph(self) -> tuple[Array, Array]:
        """The user's edges sorted by their graphs, and where each graph starts among them."""
        order = np.argsort(self.graph_of_each_edge, kind="stable")
        graphs = np.arange(len(self.node_starts))
        return order, np.searchsorted(self.graph_of_each_edge[order], graphs)


def take(values: Array, places: Array, fill: Any) -> Array:
    """The rows at `places`, with `fill` where a place is -1."""
    if places.min(initial=0) >= 0:
        return values[places]
    kind = object if fill is None else values.dtype
    taken = np.full((*places.shape, *values.shape[1:]), fill, kind)
    taken[places >= 0] = values[places[places >= 0]]
    return taken
