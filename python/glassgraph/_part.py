"""Some graphs of a collection."""

from functools import cached_property

import numpy as np

from ._arrays import Array
from ._source import Edges, Source


class Part(Source):
    """Each graph keeps its ids, and its edges in the user's order."""

    def __init__(self, whole: Source, items: Array) -> None:
        places = whole.places[items]
        self._whole, self._items, self._graphs = whole, items, places[places >= 0]
        super().__init__(whole.native.subset(self._graphs.astype(np.uintp)), whole.title)
        self.is_file, self.is_listed = whole.is_file, whole.is_listed
        if whole.originals is not None:
            self.originals = [whole.originals[at] for at in items]
        faults = {own[0]: own for own in whole.rejected}
        unread = np.flatnonzero(places < 0).tolist()
        self.rejected = [(at, *faults[int(items[at])][1:]) for at in unread]

    @cached_property
    def ids(self) -> Array:
        """Those that they have in the whole."""
        return self._whole.ids[self._items]

    @cached_property
    def _nodes(self) -> tuple[Array, Array]:
        return _spans(self._whole.node_starts, self._graphs)

    @cached_property
    def node_ids(self) -> Array:
        """Likewise."""
        return self._whole.node_ids[self._nodes[0]]

    @cached_property
    def owners(self) -> Array:
        """The graph of each of those."""
        return self._nodes[1]

    @cached_property
    def edges(self) -> Edges:
        """The user's edges of these graphs, one graph after another."""
        whole, (order, starts) = self._whole, self._whole.edges_by_graph
        places, owners = _spans(starts, self._graphs)
        numbers, ends = whole.edges.numbers[order[places]], whole.edges.ends[order[places]]
        node_shift = self.node_starts[:-1] - whole.node_starts[self._graphs]
        edge_shift = _edge_starts(self)[:-1] - _edge_starts(whole)[self._graphs]
        numbers = np.where(numbers < 0, -1, numbers + edge_shift[owners])
        return Edges(numbers, ends + node_shift[owners, None])


def _edge_starts(source: Source) -> Array:
    owners = source.native.graph_of_each_node()[source.native.edges()[:, 0]]
    return np.searchsorted(owners, np.arange(len(source.native) + 1))


def _spans(starts: Array, graphs: Array) -> tuple[Array, Array]:
    """All places from each graph's start to the next one's, and the graph's place in `graphs`."""
    sizes = np.diff(starts)[graphs]
    owners = np.repeat(np.arange(len(graphs)), sizes)
    return np.arange(len(owners)) + (starts[graphs] - np.cumsum(sizes) + sizes)[owners], owners
