"""What a model made of some data."""

import json
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any, NoReturn

import numpy as np

from . import _native
from ._arrays import Array, class_values, is_a, objects, to_json, to_numpy
from ._inputs import read
from ._molecules import is_mol, written
from ._progress import controls
from ._source import Source, take
from ._tables import cells, is_column
from .errors import InputError, UnseenWarning
from .evaluation import Evaluation
from .explanation import Explanations
from .report import Report
from .table import Table


class Embedding:
    """Vectors, with their edges, clusters, motifs, neighbours, figures and report.

    `Embedder.embed` makes one. Every array has a row for each row of the data. An unreadable
    molecule has NaN, or cluster -1. Clusters and motifs are worked out when first asked for.
    """

    def __init__(
        self,
        source: Source,
        model: _native.Model,
        native: _native.Embedded,
        losses: list[dict[str, Any]],
        running: tuple[int | None, bool | None],
    ) -> None:
        self._source, self._model, self._native = source, model, native
        self._losses, self._running = losses, running
        self.explanations = Explanations(source, native, running[0])
        """The edges that each vector was made from."""

    def __len__(self) -> int:
        return len(self._source)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "an Embedding cannot be pickled; pickle its arrays and tables, or its model"
        )

    def __repr__(self) -> str:
        count, dim = self.vectors.shape
        return f"<Embedding of {count} {self._model.level}s in {dim} dimensions>"

    @property
    def ids(self) -> Array:
        """The id of each row."""
        return self._source.ids

    @cached_property
    def vectors(self) -> Array:
        """A row of float32 for each molecule, graph or node. It is read-only."""
        vectors = self._source.spread(self._native.vectors(), np.nan)
        vectors.flags.writeable = False
        return vectors

    @cached_property
    def _members(self) -> Array:
        with controls(*self._running) as how:
            return self._source.spread(self._native.members(how), np.nan)

    @property
    def clusters(self) -> Array:
        """The model's cluster that each row is nearest to, from 0."""
        return np.nan_to_num(self._members[:, 0], nan=-1).astype(np.int64)

    @property
    def novelty(self) -> Array:
        """The share of its cluster's training items that were nearer the centre than each row."""
        return self._members[:, 2]

    @property
    def predictions(self) -> Array | None:
        """With `method="gsat"`, each row's likeliest class."""
        logits = self._native.logits()
        if logits is None:
            return None
        best = logits.reshape(len(self._source.native), -1).argmax(axis=1)
        return take(class_values(self._model.classes), self._source.spread(best, -1), None)

    @cached_property
    def _motifs(self) -> tuple[str, list[list[int]]]:
        with controls(*self._running) as how:
            return self._native.motifs(how)

    def records(self) -> Table:
        """A record per row: `id`, `cluster`, `distance` from its centre, `novelty` and `motifs`."""
        own = objects([list(motifs) for motifs in self._motifs[1]])
        return Table.from_columns(
            id=self.ids,
            cluster=self.clusters,
            distance=self._members[:, 1],
            novelty=self.novelty,
            motifs=self._source.spread(own, None),
        )

    def motifs(self) -> Table:
        """The kept substructures that recur, first those that cover the most edges.

        Each has its number (`motif`), its SMILES or description (`name`), its `count`, the ids of
        some `examples`, and its shape. `clusters` and `labels` list the groups in which it is
        commoner than elsewhere, the surest first.
        """
        ids = self.ids[self._source.places >= 0].tolist()
        return Table(
            {"motif": at, **own, "examples": [ids[one["item"]] for one in own["examples"]]}
            for at, own in enumerate(json.loads(self._motifs[0]))
        )

    def features(self) -> Table:
        """With `feature_gates`, each node feature's `importance`, the highest first."""
        names = ("feature", "importance", "nodes")
        return Table(dict(zip(names, own, strict=True)) for own in self._native.features())

    def similar(self, query: Any, k: int = 10) -> Table:
        """The `k` rows that are nearest to each query, by exact search.

        Args:
            query: An id, a SMILES string, an RDKit molecule or `"row:N"`; or a list of those; or
                other graphs, in any form that the model takes.
            k: The neighbours that each query gets.

        Returns:
            A record per neighbour: `query`, `rank` from 1, `id`, `distance`, `row`, `cluster`,
            `label`, `smiles`, and the kept `motifs` that it shares with the query.
        """
        if not isinstance(k, Integral) or k < 1:
            raise InputError(f"k must be 1 or more, not {k!r}")
        is_many = isinstance(query, list | range | np.ndarray) or is_column(query)
        queries = list(cells(query)) if is_many else [query]
        with controls(*self._running) as how:
            if all(isinstance(own, str | Integral | tuple) or is_mol(own) for own in queries):
                asked: Any = list(map(self._query_text, queries))
                names = [written(own)[0] if is_mol(own) else own for own in queries]
            else:
                others = read(query, how, self._model, with_answers=False)
                others.check()
                others.native.set_level(self._model.level)
                asked, names = others.native, others.ids.tolist()
            answers, notes = self._native.similar(asked, min(k, len(self)), how)
        for note in notes:
            warnings.warn(note, UnseenWarning, stacklevel=2)
        positions, table = np.flatnonzero(self._source.places >= 0), Table()
        for name, answer in zip(names, json.loads(answers), strict=True):
            if "error" in answer:
                raise InputError(answer["error"])
            for rank, own in enumerate(answer["neighbours"], 1):
                row = int(positions[own["row"]])
                own |= {"id": self.ids[row : row + 1].tolist()[0], "row": row}
                own["motifs"] = [motif["name"] for motif in own["motifs"]]
                table.append({"query": name, "rank": rank, "label": None, "smiles": None} | own)
        return table

    def _query_text(self, query: Any) -> str:
        if is_mol(query):
            return f"smiles:{written(query)[0]}"
        row = str(query).removeprefix("row:")
        if row == str(query) or not row.isdecimal() or self._source.kept is None:
            return str(query)
        if int(row) >= len(self) or self._source.places[int(row)] < 0:
            raise InputError(f"`{query}` is not there, or could not be read")
        return f"row:{self._source.places[int(row)]}"

    def evaluate(
        self,
        y: Any = None,
        *,
        split: Any = None,
        folds: int | None = None,
        train_share: float | None = None,
        numeric: bool = False,
        truth: Any = None,
        truth_class: Any = None,
        only: str | Sequence[str] | None = None,
        baselines: bool = True,
        paper: bool = False,
        held_out: bool = False,
        seed: int = 0,
    ) -> Evaluation:
        """Scores the vectors and their explanations beside trivial baselines.

        Args:
            y: A label per row, or a column per task; by default, the data's own.
            split: `train`, `validation` or `test` for each row, or `"scaffold"`; by default, the
                data's own split, or else five folds.
            folds: Cross-validates in so many folds, even if the data has a split.
            train_share: Trains on this share of the rows and tests on the rest, five times.
            numeric: Whether labels are numbers even where they look like classes.
            truth: Whether each edge, in the order of `Explanations.scores`, is known to matter;
                NaN if that is unknown.
            truth_class: The only class that the ground truth explains.
            only: Some of `probe`, `kept`, `edges`, `faithfulness`, `strict`, `continuity` and
                `sparsity`.
            baselines: Whether the trivial alternatives are measured too.
            paper: Whether to sample and size explanations as the INGENIOUS paper does.
            held_out: For GSAT, which learns from labels: that it was trained on none of this data.
            seed: Fixes folds, samples and ties.
        """
        by_scaffold = isinstance(split, str) and split == "scaffold"
        given = None if split is None or by_scaffold else self._source.per_item("split", split)
        if [
            split is not None,
            folds is not None and not by_scaffold,
            train_share is not None,
        ].count(True) > 1:
            raise InputError("choose one of split=, folds= and train_share=")
        settings: dict[str, Any] = {
            "baselines": baselines,
            "is_training_data": not held_out,
            "seed": seed,
        }
        if by_scaffold:
            settings["split"] = {"scaffolds": _native.FOLDS if folds is None else folds}
        elif given is not None:
            settings["split"] = "given"
        elif folds is not None or train_share is not None:
            settings["split"] = {"train_share": train_share} if folds is None else {"folds": folds}
        if only is not None:
            settings["metrics"] = [only] if isinstance(only, str) else list(only)
        labels = [] if y is None else [self._source.per_item("y", y)]
        answers = labels, given, None if truth is None else self._marks(truth)
        reading = numeric, None if truth_class is None else str(truth_class)
        with controls(*self._running) as how:
            return Evaluation(
                *self._native.evaluate(answers, reading, (paper, to_json(settings)), how)
            )

    def _marks(self, truth: Any) -> Array:
        numbers, flags = self._source.edges.numbers, to_numpy(truth).astype(float)
        if flags.shape != numbers.shape:
            raise InputError(f"truth has shape {flags.shape}, but there are {len(numbers)} edges")
        marks = np.full(numbers.max(initial=-1) + 1, -1, np.int8)
        is_known = (numbers >= 0) & ~np.isnan(flags)
        np.maximum.at(marks, numbers[is_known], flags[is_known] > 0)
        return marks

    def report(
        self,
        *,
        colour_by: Mapping[str, Any] | Sequence[str] | None = None,
        evaluation: Evaluation | None = None,
        title: str | None = None,
    ) -> Report:
        """The page of `glassgraph embed`. It holds ids, labels and graphs, but no other column.

        Args:
            colour_by: Names with a value per row each, to colour the map by; or a list of the
                names of feature columns.
            evaluation: Figures from `evaluate`, to be shown as well.
            title: What the page calls the data.
        """
        names, given = [], []
        if colour_by is not None and hasattr(colour_by, "items"):
            given = [
                self._source.per_item(
                    name, own.rename(name) if is_a(own, "pandas", "Series") else cells(own)
                )
                for name, own in colour_by.items()
            ]
        elif colour_by is not None:
            names = [colour_by] if isinstance(colour_by, str) else list(colour_by)
        if evaluation is not None and evaluation._native is None:
            raise InputError("an Evaluation that was pickled cannot be reported; evaluate again")
        measured, title = evaluation._native if evaluation else None, title or self._source.title
        with controls(*self._running) as how:
            return Report(
                self._native.report(title, (names, given), to_json(self._losses), measured, how)
            )
