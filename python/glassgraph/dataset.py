"""Data with the options for reading it, generated benchmarks, and public ones."""

import copy
import json
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from ._arrays import Array, class_values
from ._inputs import Readable, read
from ._part import Part
from ._progress import Controls, controls
from ._source import Source, take
from .errors import InputError


class Dataset(Readable):
    """Data, with how to read it. It is needed only if the usual column names do not do.

    It is read anew for each use, so that a model finds the columns that it was trained on.
    A collection can be indexed by a slice or by positions, as cross-validation does.

    Args:
        data: Anything that `Embedder.fit` takes.
        nodes: A table with a row per node, beside a table of edges; or a path beside a path.
        graphs: A table with a row per graph, likewise, for the graphs' labels.
        x: A row of features per node, dense or sparse, beside SciPy adjacency matrices.
        id: The column of molecule or node ids.
        smiles: The column of SMILES strings or RDKit molecules.
        label: The column of labels, which is then no feature.
        source: The column in which an edge starts.
        target: The column in which an edge ends.
        weight: The column of message weights.
        graph_id: The column that says which graph a row belongs to.
        split: The column that says `train`, `validation` or `test`.
        features: The only columns to use as features.
        ignore: Columns never to use.
        directed: Whether edges are directed, whatever the data suggests.
    """

    def __init__(
        self,
        data: Any,
        *,
        nodes: Any = None,
        graphs: Any = None,
        x: Any = None,
        id: str | None = None,
        smiles: str | None = None,
        label: str | None = None,
        source: str | None = None,
        target: str | None = None,
        weight: str | None = None,
        graph_id: str | None = None,
        split: str | None = None,
        features: str | Sequence[str] | None = None,
        ignore: str | Sequence[str] | None = None,
        directed: bool | None = None,
    ) -> None:
        named = {"id": id, "smiles": smiles, "label": label, "source": source, "target": target}
        named |= {"weight": weight, "graph_id": graph_id, "split": split}
        options: dict[str, Any] = {"nodes": nodes, "graphs": graphs, "x": x, "directed": directed}
        options |= {role: str(name) for role, name in named.items() if name is not None}
        for role, names in {"features": features, "ignore": ignore}.items():
            if names is not None:
                options[role] = [names] if isinstance(names, str) else list(map(str, names))
        self._options = {name: value for name, value in options.items() if value is not None}
        if self._options and isinstance(data, Readable):
            raise InputError("this is a Dataset already, and has its own options")
        # An iterator would be used up by its first reading.
        self._data = [item for item in data] if hasattr(data, "__next__") else data
        self._picked: Array | None = None

    def _read(self, model: _native.Model | None, controls: Controls, with_answers: bool) -> Source:
        source = read(self._data, controls, model, self._options, with_answers=with_answers)
        return source if self._picked is None else Part(source, self._picked)

    @cached_property
    def _source(self) -> Source:
        with controls(None, None) as how:
            return self._read(None, how, True)

    @cached_property
    def _info(self) -> tuple[str, str]:
        with controls(None, None) as how:
            return self._source.native.info(how)

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("_data", "_options", "_picked")}

    def __len__(self) -> int:
        return len(self._source)

    @property
    def shape(self) -> tuple[int]:
        """The number of molecules, graphs or nodes."""
        return (len(self),)

    def __getitem__(self, key: Any) -> "Dataset":
        if isinstance(key, str):
            raise TypeError("a Dataset is indexed by positions, and has no columns to take")
        if self.level == "node":
            raise InputError("the nodes of a network cannot be picked out; embed it whole")
        part, every = (
            copy.copy(self),
            np.arange(len(self)) if self._picked is None else self._picked,
        )
        part._picked = np.atleast_1d(every[key])
        return part

    def __repr__(self) -> str:
        return self._info[1].rstrip()

    @property
    def info(self) -> dict[str, Any]:
        """What was read and how each column is used, as `glassgraph data info --json` gives it."""
        return dict(json.loads(self._info[0]))

    @property
    def level(self) -> str:
        """What gets a vector: each `graph` of a collection, or each `node` of a network."""
        return self._source.native.level

    @property
    def ids(self) -> Array:
        """The id of each row that `Embedder.transform` returns."""
        return self._source.ids

    @property
    def labels(self) -> Array | None:
        """A label per row, or a column per task. An unknown one is NaN, or `None` among text."""
        targets = self._source.native.targets()
        found = [
            own if names is None else take(class_values(names), own, None)
            for _, own, names in targets
        ]
        if not found:
            return None
        labels = take(
            found[0] if len(found) == 1 else np.stack(found, 1), self._source.places, None
        )
        is_text = any(isinstance(label, str) for label in labels.flat)
        return labels.astype(float) if labels.dtype == object and not is_text else labels

    def arrays(self) -> dict[str, Array]:
        """The graphs under PyTorch Geometric's names, with their features as a model gets them.

        There are `x`, `edge_index` and `batch` and, where they are known, `edge_attr`,
        `edge_weight`, `edge_gt`, `y` and the three masks. An undirected edge is listed both ways.
        Classes are numbered from 0, and -1 is unknown.
        """
        self._source.check()
        native = self._source.native
        with controls(None, None) as how:
            found = native.arrays(how)
        ends, batch = native.edges().astype(np.int64), native.graph_of_each_node().astype(np.int64)
        back = np.flatnonzero((ends[:, 0] != ends[:, 1]) & (not native.is_directed))
        rows, ends = np.append(np.arange(len(ends)), back), np.vstack([ends, ends[back, ::-1]])
        order = np.argsort(ends[:, 0], kind="stable")
        found |= {name: own[rows[order]] for name, own in found.items() if name.startswith("edge")}
        if targets := [own for _, own, _ in native.targets()]:
            found["y"] = targets[0] if len(targets) == 1 else np.stack(targets, axis=1)
        return found | {"edge_index": np.ascontiguousarray(ends[order].T), "batch": batch}

    def to_pyg(self) -> Any:
        """`arrays` as a PyTorch Geometric `Data` or, for a collection, a list of them."""
        import torch
        from torch_geometric.data import Data

        found = {name: torch.from_numpy(own) for name, own in self.arrays().items()}
        batch, ends = found.pop("batch"), found.pop("edge_index")
        if self.level == "node":
            return Data(edge_index=ends, **found)
        nodes = batch.bincount()
        edges = batch[ends[0]].bincount(minlength=len(nodes)).tolist()
        ends = ends - (nodes.cumsum(0) - nodes)[batch[ends[0]]]
        parts = {
            name: own.split(nodes.tolist() if name == "x" else edges if "edge" in name else 1)
            for name, own in found.items()
        }
        return [
            Data(edge_index=own.clone(), **{name: part[at].clone() for name, part in parts.items()})
            for at, own in enumerate(ends.split(edges, dim=1))
        ]


class _Generated(Readable):
    def __init__(self, name: str, options: tuple[int | None, int, float | None, bool]) -> None:
        self.name, self.options = name, options

    def _read(self, model: _native.Model | None, controls: Controls, with_answers: bool) -> Source:
        return Source(
            _native.generate(self.name, self.options, controls), self.name, is_listed=False
        )


def generate(
    name: str,
    *,
    size: int | None = None,
    seed: int = 0,
    bias: float | None = None,
    published: bool = False,
) -> Dataset:
    """A synthetic benchmark, with its labels and its true explanation.

    Args:
        name: One that `glassgraph data generate` takes, such as `ba2motifs` or `tree-cycles`.
        size: The number of graphs, or of a network's nodes; by default, the published number.
        seed: Fixes the draw.
        bias: For `spmotif`, how often a motif sits on its own kind of base in training.
        published: For `spmotif`, whether to keep the quirks of the published files.
    """
    if min(size or 0, seed) < 0:
        raise InputError("size and seed cannot be negative")
    dataset = Dataset(_Generated(name, (size, seed, bias, published)))
    # So that a wrong name is refused here.
    len(dataset)
    return dataset


def fetch(
    name: str,
    *,
    cache: str | os.PathLike[str] | None = None,
    mirror: str | None = None,
    progress: bool | None = None,
) -> Path:
    """Downloads a public benchmark unless it is in the cache, and returns its path.

    Args:
        name: One that `glassgraph data fetch` takes, such as `cora`.
        cache: The folder for downloads, in place of the usual one.
        mirror: An address to download from, in place of each dataset's own.
        progress: As for `Embedder`.
    """
    with controls(None, progress) as how:
        return _native.fetch(name, cache, mirror, how)
