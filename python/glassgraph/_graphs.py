"""The graphs of PyTorch Geometric, SciPy and NetworkX."""

from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import Array, is_sparse, to_json, to_numpy
from ._progress import Controls
from ._source import Source
from .errors import InputError

How = tuple[str, _native.Model | None, Controls]
"""The reading options as JSON, any model that the data is for, and how to run."""

MASKS = {"train_mask": "train", "val_mask": "validation", "test_mask": "test"}


class Arrays(NamedTuple):
    """Graphs whose nodes are numbered across all of them."""

    sizes: list[int]
    ends: Array
    nodes: Any = None
    edges: Any = None
    weights: Array | None = None
    truth: Array | None = None


def _features(name: str, matrix: Any) -> Any:
    if matrix is None:
        return None
    if is_sparse(matrix):
        rows = matrix.tocsr()
        parts = (rows.shape, rows.indptr, rows.indices)
        return [*(np.ascontiguousarray(own, np.uint32) for own in parts), rows.data.astype("f4")]
    array = to_numpy(matrix)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold numbers; pass other columns in a table of nodes")
    kind = np.int64 if array.dtype.kind in "iu" else np.float32
    return np.ascontiguousarray(array[:, None] if array.ndim == 1 else array, kind)


def _joined(graphs: list[Any], name: str, rows: list[int]) -> Array | None:
    """An attribute of every graph, of which each must have so many `rows`."""
    parts = [getattr(graph, name, None) for graph in graphs]
    if all(part is None for part in parts):
        return None
    found: list[Array] = []
    for at, (part, count) in enumerate(zip(parts, rows, strict=True)):
        if part is None and count == 0:
            continue
        own = to_numpy(part)
        if own.shape[:1] != (count,):
            has = "none" if part is None else f"shape {own.shape}"
            raise InputError(f"graph {at} needs {count} rows of `{name}`, and has {has}")
        if count and found and own.shape[1:] != found[0].shape[1:]:
            raise InputError(f"graph {at} has another width of `{name}` than those before it")
        found += [own] if count else []
    if len(found) > 1:
        return np.concatenate(found)
    return found[0] if found else next(to_numpy(part) for part in parts if part is not None)


def from_pyg(graphs: list[Any], how: How, *, with_answers: bool) -> Source:
    """Each is a `Data`, of one graph."""
    sizes, arcs = [int(graph.num_nodes or 0) for graph in graphs], []
    for at, (graph, size) in enumerate(zip(graphs, sizes, strict=True)):
        if graph.edge_index is None and ("adj_t" in graph or "adj" in graph):
            raise InputError("give `edge_index`, as ToSparseTensor(remove_edge_index=False) does")
        own = np.zeros((2, 0), int) if graph.edge_index is None else to_numpy(graph.edge_index)
        if own.size and (own.ndim != 2 or len(own) != 2 or own.dtype.kind not in "iu"):
            raise InputError(
                f"`edge_index` must be 2 × edges of integers, not {own.shape} of {own.dtype}"
            )
        if own.size and not 0 <= own.min() <= own.max() < size:
            raise InputError(f"graph {at} has {size} nodes, but its `edge_index` names others")
        arcs.append(own.reshape(2, -1).astype(np.int64, copy=False))
    counts = [own.shape[1] for own in arcs]
    ends = np.concatenate(arcs, axis=1) + np.repeat(np.cumsum(sizes) - sizes, counts)
    weights, truth = _joined(graphs, "edge_weight", counts), None
    for name in ("edge_mask", "edge_gt") if with_answers else ():
        truth = truth if name not in graphs[0] else _joined(graphs, name, counts)
    arrays = Arrays(
        sizes,
        np.ascontiguousarray(ends),
        _features("`x`", _joined(graphs, "x", sizes)),
        _features("`edge_attr`", _joined(graphs, "edge_attr", counts)),
        None if weights is None else np.ascontiguousarray(weights, np.float32),
        None if truth is None else np.ascontiguousarray(truth > 0),
    )
    source = Source(_native.read_arrays(arrays, how), "PyG data", originals=graphs)
    if with_answers:
        _take_answers(source, graphs)
    return source


def _take_answers(source: Source, graphs: list[Any]) -> None:
    """`y` and the masks, where they have a row for each item."""
    ys = [to_numpy(graph.y) for graph in graphs if graph.y is not None]
    labels = ys[0] if ys else np.zeros(0)
    if len(graphs) > 1:
        is_of_graphs = all(y.shape == labels.shape and y.shape[:1] in ((), (1,)) for y in ys)
        labels = np.stack(ys).reshape(len(ys), -1) if ys and is_of_graphs else np.zeros(0)
    if labels.shape[:1] == (len(source),):
        # -1 and -100 are unknown, unless the classes are -1 and 1, or the labels are quantities.
        if labels.dtype.kind == "i" and not np.isin(labels, (-1, 1)).all():
            is_unknown = np.isin(labels, (-1, -100))
            if is_unknown.any() and labels[~is_unknown].min(initial=0) >= 0:
                labels = np.where(is_unknown, np.nan, labels)
        source.native.set_labels(source.per_item("label", labels))
    masks = {part: to_numpy(graphs[0][name]) for name, part in MASKS.items() if name in graphs[0]}
    if masks and len(graphs) == 1:
        parts = np.full(len(source), "", object)
        for part, mask in masks.items():
            # A column for each of several splits, flags, or the nodes' numbers.
            mask = mask[:, 0] if mask.ndim == 2 else mask
            is_flags = mask.shape == parts.shape and mask.max() <= 1
            if not is_flags and (mask.dtype.kind not in "iu" or mask.max(initial=0) >= len(parts)):
                raise InputError(
                    f"the {part} mask is neither a flag for each node nor their numbers"
                )
            parts[mask.astype(bool) if is_flags else mask] = part
        source.native.set_split(source.per_item("split", parts))


def from_scipy(matrices: list[Any], features: Any, how: How) -> Source:
    """Each is an adjacency matrix, whose entries weigh its edges."""
    sizes: list[int] = []
    arcs, weights, rows, nodes, edges = [], [], [], 0, 0
    for at, matrix in enumerate(matrices):
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise InputError(f"an adjacency matrix is square, and matrix {at} is {matrix.shape}")
        entries, size = matrix.tocoo(), matrix.shape[0]
        # As in SciPy, repeated entries add up, and a stored zero is no entry.
        keys, places = np.unique(
            entries.row.astype(np.int64) * size + entries.col, return_inverse=True
        )
        sums = np.bincount(places, entries.data.astype(np.float64), len(keys))
        numbers = np.where(sums != 0, edges + np.cumsum(sums != 0) - 1, -1)
        arcs.append(np.stack(np.divmod(keys[sums != 0], max(size, 1))) + nodes)
        weights.append(sums[sums != 0])
        rows.append(numbers[places])
        sizes.append(size)
        nodes, edges = nodes + size, edges + len(weights[-1])
    ends, every = np.concatenate(arcs, axis=1), np.concatenate(weights).astype(np.float32)
    native = _native.read_arrays(Arrays(sizes, ends, _features("x", features), None, every), how)
    return Source(native, "adjacency matrix", edge_rows=np.concatenate(rows))


def from_networkx(graphs: list[Any], how: How) -> Source:
    """They are read as their GraphML files would be."""

    def record(attributes: dict[Any, Any], **keys: int) -> dict[str, Any]:
        named = {
            f"{name} (attribute)" if name in keys else str(name): value
            for name, value in attributes.items()
        }
        return named | keys

    documents = []
    for at, graph in enumerate(graphs):
        if len(graph) == 0:
            raise InputError(f"graph {at} has no nodes")
        places = {node: place for place, node in enumerate(graph)}
        edges = graph.edges(data=True)
        documents.append(
            {
                "directed": graph.is_directed(),
                "graph": record(graph.graph),
                "nodes": [record(own, id=places[node]) for node, own in graph.nodes(data=True)],
                "links": [record(own, source=places[a], target=places[b]) for a, b, own in edges],
            }
        )
    native = _native.read_node_link("NetworkX", to_json(documents), how)
    keys = [node for graph in graphs for node in graph]
    native.set_node_ids(list(map(str, keys)))
    return Source(native, "NetworkX", node_keys=keys)
