"""The edges that vectors were made from."""

import json
import operator
from collections.abc import Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np

from . import _native
from ._arrays import Array
from ._progress import controls
from ._source import Source, take
from .table import Table

SHOWN = 6


class Explanations(Sequence["Explanation"]):
    """An `Explanation` for each row of the vectors, and the scores of all edges at once.

    The edges are the user's own, in their order: the columns of `edge_index`, the rows of a table,
    the entries of `matrix.tocoo()`, `graph.edges`, or a molecule's bonds, one graph after another.
    Both directions of an undirected edge have its one score. What became no edge has NaN.
    """

    def __init__(self, source: Source, native: _native.Embedded, threads: int | None) -> None:
        self._source, self._native, self._threads = source, native, threads

    @cached_property
    def scores(self) -> Array:
        """Each edge's weight in the vectors, from 0 to 1."""
        return take(self._native.scores(), self._source.edges.numbers, np.nan)

    @cached_property
    def edges(self) -> Array:
        """The ids of each edge's source and target, in shape (edges, 2)."""
        return take(self._source.node_ids, self._source.edges.ends, None)

    def records(self) -> Table:
        """A row per edge: `graph`, in a collection, and `source`, `target` and `score`."""
        source, columns = self._source, {}
        if source.native.level == "graph":
            columns["graph"] = take(source.ids[source.places >= 0], source.graph_of_each_edge, None)
        ends = self.edges
        return Table.from_columns(
            **columns, source=ends[:, 0], target=ends[:, 1], score=self.scores
        )

    def to_pyg(self) -> Any:
        """A network's scores as a PyTorch Geometric `Explanation`; for a collection, a list."""
        if self._source.native.level == "graph":
            return [own.to_pyg() for own in self]
        return _to_pyg(self._source, 0, slice(None), self.scores)

    def by_id(self, id: Any) -> "Explanation":
        """The explanation of the first molecule, graph or node with this id."""
        return self[self._source.positions[str(id)]]

    def __len__(self) -> int:
        return len(self._source)

    @overload
    def __getitem__(self, key: int) -> "Explanation": ...
    @overload
    def __getitem__(self, key: slice) -> list["Explanation"]: ...
    def __getitem__(self, key: int | slice) -> "Explanation | list[Explanation]":
        if isinstance(key, slice):
            return [Explanation(self, at) for at in range(len(self))[key]]
        return Explanation(self, range(len(self))[operator.index(key)])

    def __repr__(self) -> str:
        return (
            f"<Explanations of {len(self)} {self._source.native.level}s, {len(self.scores)} edges>"
        )

    def _repr_html_(self) -> str:
        shown = self[:SHOWN]
        return f"<p>The first {len(shown)} of {len(self)}:</p>" + "".join(
            own.to_svg() for own in shown
        )


class Explanation:
    """What one vector was made from. It draws itself in a notebook.

    A graph's has its own edges. A node's has all the edges of its network, and `influence` says
    how much each matters to this node. An unreadable molecule's has none.
    """

    def __init__(self, whole: Explanations, position: int) -> None:
        self._whole, self._place = whole, int(whole._source.places[position])
        self._is_node = whole._source.native.level == "node"
        self.id: Any = whole._source.ids[position : position + 1].tolist()[0]
        """The id of the molecule, graph or node."""

    @cached_property
    def rows(self) -> Array:
        """Where its edges are among all of them: in a table, their rows."""
        if self._is_node:
            return np.arange(len(self._whole.scores))
        order, starts = self._whole._source.edges_by_graph
        return (
            order[starts[self._place] : starts[self._place + 1]] if self._place >= 0 else order[:0]
        )

    @property
    def scores(self) -> Array:
        """Each edge's weight in the vector, from 0 to 1."""
        return self._whole.scores[self.rows]

    @property
    def edges(self) -> Array:
        """The ids of each edge's source and target, in shape (edges, 2)."""
        return self._whole.edges[self.rows]

    @cached_property
    def _field(self) -> dict[str, list[tuple[int, dict[str, Any]]]]:
        if not self._is_node:
            raise AttributeError("only a node has that; a graph's edges have scores")
        with controls(self._whole._threads, None) as how:
            return dict(json.loads(self._whole._native.influence(self._place, how)))

    @cached_property
    def influence(self) -> Array:
        """For a node, how far its vector moves when each edge is closed; 0 out of its reach."""
        numbers, links = self._whole._source.edges.numbers, self._field["links"]
        movements = np.zeros(numbers.max(initial=-1) + 1, np.float32)
        movements[[edge for edge, _ in links]] = [effect["movement"] for _, effect in links]
        return take(movements, numbers, np.nan)

    def neighbours(self) -> Table:
        """For a node, the others that it draws on, by how far closing their edges moves it."""
        nodes = self._field["nodes"]
        ids = self._whole._source.node_ids[[node for node, _ in nodes]].tolist()
        return Table({"id": id, **effect} for id, (_, effect) in zip(ids, nodes, strict=True))

    def records(self) -> Table:
        """A row per edge: `source`, `target` and `score`.

        For a node, only those in its reach, the most influential first, with their `row`, `hops`
        and `movement`, and whether that was `measured` or estimated.
        """
        whole, rows = self._whole, self.rows
        if self._is_node:
            effects, numbers = dict(self._field["links"]), whole._source.edges.numbers
            rows = np.flatnonzero(np.isin(numbers, list(effects)))
            rows = rows[np.argsort(-self.influence[rows], kind="stable")]
        ends = whole.edges[rows]
        table = Table.from_columns(source=ends[:, 0], target=ends[:, 1], score=whole.scores[rows])
        for record, row in zip(table, rows.tolist() if self._is_node else [], strict=False):
            record |= {"row": row, **effects[numbers[row]]}
        return table

    def to_pyg(self) -> Any:
        """A PyTorch Geometric `Explanation`, whose `edge_mask` is the scores.

        For a node, it is `influence` scaled to at most 1, and `index` is the node.
        """
        if not self._is_node:
            return _to_pyg(self._whole._source, self._place, self.rows, self.scores)
        mask = self.influence / (np.nanmax(self.influence, initial=0) or 1)
        return _to_pyg(self._whole._source, 0, self.rows, mask, index=self._place)

    def to_svg(self) -> str:
        """A picture in which edges are darker the higher they score."""
        if self._place < 0:
            return '<svg xmlns="http://www.w3.org/2000/svg" width="250" height="30"><text y="20">Unreadable</text></svg>'
        links = [edge for edge, _ in self._field["links"]] if self._is_node else []
        with controls(self._whole._threads, None) as how:
            return self._whole._native.draw(self._place, links, how)

    def __repr__(self) -> str:
        return f"<Explanation of {self.id!r}, with scores {np.round(self.scores, 2)}>"

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def _repr_html_(self) -> str:
        return self.to_svg()


def _to_pyg(source: Source, graph: int, rows: Array | slice, mask: Array, **more: Any) -> Any:
    import torch
    from torch_geometric.explain import Explanation

    if source.originals is not None:
        own = source.originals[graph]
        fields = {name: own[name] for name in ("x", "edge_index", "edge_attr") if name in own}
        device = own.edge_index.device if "edge_index" in own else None
        edge_mask = torch.tensor(mask, device=device)
        return Explanation(edge_mask=edge_mask, num_nodes=own.num_nodes, **fields, **more)
    start, end = source.node_starts[graph : graph + 2]
    numbers, ends = source.edges.numbers[rows], source.edges.ends[rows] - start
    is_edge = numbers >= 0
    numbers, ends, mask = numbers[is_edge], ends[is_edge], mask[is_edge]
    if not source.native.is_directed:
        _, places, counts = np.unique(numbers, return_inverse=True, return_counts=True)
        is_one_way = (counts[places] == 1) & (ends[:, 0] != ends[:, 1])
        ends, mask = np.vstack([ends, ends[is_one_way, ::-1]]), np.append(mask, mask[is_one_way])
    edge_index, edge_mask = torch.tensor(ends).T.contiguous(), torch.tensor(mask)
    return Explanation(
        edge_index=edge_index, edge_mask=edge_mask, num_nodes=int(end - start), **more
    )
