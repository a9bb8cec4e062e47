"""Vectors of molecules and networks, learned without labels."""

import json
import os
import warnings
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np

from . import _native
from ._arrays import Array, objects, to_json
from ._estimator import Transformer, not_fitted
from ._files import model_file, write_whole
from ._inputs import read
from ._progress import Controls, controls
from ._source import Source
from .embedding import Embedding
from .errors import InputError, UnseenWarning
from .evaluation import Evaluation
from .explanation import Explanations
from .table import Table


class Embedder(Transformer):
    """Learns vectors for graphs or nodes, and scores the edges that each is made from.

    It is a scikit-learn transformer, and gives the numbers of `glassgraph embed`. `X` may be:

    - SMILES strings or RDKit molecules, in a list, an array or a column;
    - a NetworkX graph, a PyG `Data` or a SciPy sparse adjacency matrix, a list of such, or a PyG
      dataset;
    - a pandas, Polars or Arrow table of molecules or of edges;
    - the path of anything that the command reads;
    - a `Dataset`, which adds a table of nodes or says what each column is for.

    Many graphs get a row each, in their order. One graph gets a row for each of its nodes.

    Args:
        keep: The share of the edges to keep; by default it follows from the recipe.
        dim: The width of the vectors, likewise.
        seed: Fixes all that is random; 0 by default. The number of threads changes nothing.
        method: `ingenious` by default, `adgcl`, `mega`, or `gsat`, which alone learns from `y`.
        preset: `default`, or `paper` for the recipe as it was published.
        epochs: The length of training.
        level: `graph` or `node`; by default it follows from the data.
        feature_gates: Whether to learn which node features matter too.
        settings: Research settings: the path of a TOML file as for `--config`, or a dict that is
            laid out likewise. The other parameters override them.
        errors: Whether an unreadable molecule should `raise`, or get a row of `nan` and be left
            out of training.
        device: `cpu`, or `gpu` in a build with that feature. It may change after `fit`.
        memory_gb: Work that is estimated to need more is refused; 8 by default. Likewise.
        threads: The threads to use; by default, one per core.
        progress: Whether to show progress; by default, in terminals and notebooks.

    Attributes:
        level_: Whether it embeds each `graph` or each `node`.
        settings_: All the settings that it was trained with.
        losses_: The mean losses of each epoch; none if it was loaded.
        columns_: What became of each column of its training data; none if it was loaded.
    """

    level_: str
    settings_: dict[str, Any]
    losses_: Table
    columns_: Table
    _model: _native.Model

    def __init__(
        self,
        *,
        keep: float | None = None,
        dim: int | None = None,
        seed: int | None = None,
        method: str | None = None,
        preset: str | None = None,
        epochs: int | None = None,
        level: str | None = None,
        feature_gates: bool | None = None,
        settings: Mapping[str, Any] | str | os.PathLike[str] | None = None,
        errors: str = "raise",
        device: str = "cpu",
        memory_gb: float | None = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> None:
        self.keep = keep
        self.dim = dim
        self.seed = seed
        self.method = method
        self.preset = preset
        self.epochs = epochs
        self.level = level
        self.feature_gates = feature_gates
        self.settings = settings
        self.errors = errors
        self.device = device
        self.memory_gb = memory_gb
        self.threads = threads
        self.progress = progress

    def fit(self, X: Any, y: Any = None) -> Self:
        """Trains on `X`. Only GSAT looks at `y`, or else at the data's own labels."""
        with controls(self.threads, self.progress) as how:
            self._fit(X, y, how)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """`fit`, and then `transform` of the same data."""
        with controls(self.threads, self.progress) as how:
            return self._transform(X, self._fit(X, y, how), how)

    def transform(self, X: Any) -> Any:
        """A float32 array with a row per molecule, graph or node; or as `set_output` says."""
        with controls(self.threads, self.progress) as how:
            return self._transform(X, self._read(X, how, with_answers=False), how)

    def explain(self, X: Any) -> Explanations:
        """A score for each edge of `X`; `explain(X)[0]` has those of its first row."""
        return self.embed(X).explanations

    def embed(self, X: Any, y: Any = None) -> Embedding:
        """Vectors and explanations together, with their clusters, motifs, search and report.

        Labels, from `y` or the data, only describe the results.
        """
        with controls(self.threads, self.progress) as how:
            source = self._read(X, how, with_answers=True)
            if len(source.native) == 0:
                source.check()
            if y is not None:
                source.native.set_labels(source.per_item("y", y))
            native, unseen = self._model.embed(source.native, how)
        _warn_of(unseen, stacklevel=3)
        return Embedding(source, self._model, native, self.losses_, (self.threads, self.progress))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """`z0`, `z1` and so on, as in the command's `embeddings.csv`."""
        self._check_fitted()
        return objects([f"z{at}" for at in range(self.settings_["dim"])])

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Writes a model file that `glassgraph embed --model` takes, replacing any that is there."""
        self._check_fitted()
        return write_whole(path, self._model.to_bytes())

    @classmethod
    def load(cls, path: str | os.PathLike[str], **params: Any) -> Self:
        """Opens a model file, or that of a folder which `glassgraph embed` wrote.

        It gets the parameters that it was trained with, and any `params` such as `errors`.
        """
        path = Path(path).expanduser().resolve(strict=True)
        model = _native.Model.open(model_file(path))
        every = json.loads(model.settings())
        settings = _changes(every, json.loads(model.usual_settings()))
        named = {name: settings.pop(name) for name in _NAMED if name in settings}
        named |= {name: every[name] for name in ("method", "preset") if every["preset"] == "paper"}
        if "end" in settings.get("keep", ()):
            named["keep"] = settings["keep"].pop("end")
        settings = {name: own for name, own in settings.items() if own != {}}
        loaded = cls(level=model.level, settings=settings or None, **named)
        loaded._adopt(model, "[]", "[]")
        return loaded.set_params(**params)

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise not_fitted("this Embedder is not fitted yet; call fit, or Embedder.load")

    def _adopt(self, model: _native.Model, losses: str, columns: str) -> None:
        self._model, self.level_, self.settings_ = model, model.level, json.loads(model.settings())
        self.losses_, self.columns_ = Table(json.loads(losses)), Table(json.loads(columns))

    def _fit(self, X: Any, y: Any, how: Controls) -> Source:
        # In the library 0 stands for the default.
        if self.dim == 0 or (isinstance(self.keep, Real) and not float(self.keep) > 0):
            raise InputError("keep and dim must be above 0; None gives the default")
        named = {name: own for name in _NAMED if (own := getattr(self, name)) is not None}
        named |= {} if self.keep is None else {"keep": {"end": self.keep}}
        config, changes = self.settings, [named]
        if isinstance(config, Mapping):
            changes, config = [dict(config), named], None
        recipe = _native.Recipe(config, to_json(changes), str(self.device))

        source = read(X, how, with_answers=recipe.is_supervised)
        source.check(self.errors if len(source.native) else None)
        source.native.set_level(self.level or source.native.level)
        if recipe.is_supervised and y is not None:
            source.native.set_labels(source.per_item("y", y))
            source.native.refuse_label_among_features()
        elif recipe.is_supervised and not source.native.targets():
            raise InputError("this method learns from classes, and the data has no labels; pass y")
        self._adopt(*recipe.train(source.native, how), source.native.columns())
        return source

    def _read(self, X: Any, how: Controls, *, with_answers: bool) -> Source:
        self._check_fitted()
        self._model = self._model.on(str(self.device), self.memory_gb)
        source = read(X, how, self._model, with_answers=with_answers)
        source.check(self.errors)
        source.native.set_level(self.level_)
        return source

    def _transform(self, X: Any, source: Source, how: Controls) -> Any:
        if len(source.native) == 0:
            vectors = np.zeros((0, self.settings_["dim"]), np.float32)
        else:
            vectors, unseen = self._model.transform(source.native, how)
            _warn_of(unseen, stacklevel=4)
        is_listed = source.is_listed and self.level_ == "graph"
        return self._as_output(
            source.spread(vectors, np.nan), X, lambda: None if is_listed else source.ids
        )


_NAMED = ("dim", "seed", "method", "preset", "epochs", "feature_gates", "memory_gb")


def _changes(settings: dict[str, Any], usual: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _changes(own, usual[name]) if isinstance(own, dict) else own
        for name, own in settings.items()
        if own != usual[name]
    }


def _warn_of(unseen: list[str], stacklevel: int) -> None:
    for sentence in unseen:
        warnings.warn(sentence, UnseenWarning, stacklevel=stacklevel)


def evaluate(model: Embedder, X: Any, y: Any = None, **options: Any) -> Evaluation:
    """Scores a model on `X` beside trivial baselines; short for `model.embed(X).evaluate(y)`."""
    return model.embed(X).evaluate(y, **options)


def similar(model: Embedder, X: Any, query: Any, k: int = 10) -> Table:
    """The rows of `X` that are nearest to `query`; short for `model.embed(X).similar(query, k)`."""
    return model.embed(X).similar(query, k)
