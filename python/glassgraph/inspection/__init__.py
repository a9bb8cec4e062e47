"""What each layer of a model has learned, and how deep a model should be."""

import copy
import os
import tomllib
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np

from .. import _native
from .._arrays import is_a, to_json
from .._files import model_file
from .._inputs import read
from .._progress import Controls, controls
from .._source import Source
from ..embedder import Embedder
from ..errors import InputError, UnseenWarning
from ._arrays import packed
from .result import Inspection

__all__ = ["Inspection", "inspect"]

Settings = Mapping[str, Any] | str | os.PathLike[str] | None
_ARRAYS = ("labels", "train_mask", "val_mask", "test_mask", "class_names")
_HOOKS = ("task", "forward", "forward_kwargs", "output", "follow", "untrained", "ablation")
_TRAINING = ("width", "epochs", "architecture")
_SWEEP = ("depths", "seeds", "widths", "snapshots", *_TRAINING)
#: The options that apply to each kind of subject.
_OPTIONS = {
    "a torch model": ("layers", *_ARRAYS, *_HOOKS),
    "arrays": ("layers", *_ARRAYS),
    "a saved model": ("layers", "labels", "device"),
    "a sweep": ("labels", "device", *_SWEEP),
}


def inspect(
    subject: Any,
    data: Any = None,
    *,
    layers: Any = None,
    labels: Any = None,
    train_mask: Any = None,
    val_mask: Any = None,
    test_mask: Any = None,
    class_names: Sequence[str] | None = None,
    task: Literal["classification", "regression", "multilabel", "embedding"] | None = None,
    forward: Callable[[Any, Any], Any] | None = None,
    forward_kwargs: Mapping[str, Any] | None = None,
    output: int | str | None = None,
    follow: bool | None = None,
    untrained: bool | None = None,
    ablation: bool | None = None,
    depths: int | str | Iterable[int] | None = None,
    seeds: int | None = None,
    width: int | None = None,
    widths: Iterable[int] | None = None,
    epochs: int | None = None,
    architecture: Literal["gcn", "gin", "sage"] | None = None,
    snapshots: int | None = None,
    seed: int | None = None,
    settings: Settings = None,
    device: str | None = None,
    memory_gb: float | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Inspection:
    """Says what each layer has learned, which classes are confused, and where it goes wrong.

    - `inspect(torch_model, data)` records the model's layers in eval mode, and leaves it exactly
      as it was. `data` is a PyG `Data` or dataset, a `DataLoader`, a tuple of the model's
      arguments, or a dict with any of those under `train`, `val` and `test`.
    - `inspect(data)` trains node classifiers of several depths, and recommends one. `data` is one
      network with labels, in any form that `Embedder.fit` takes.
    - `inspect(arrays)` takes a list of hidden layers, or a dict with the names of
      `glassgraph inspect --activations`: `layer_1`, `layer_2`, `logits`, `labels` and so on.
    - `inspect(model, data)` also takes an `Embedder`, the result of a sweep, or a model file.

    An option that does not apply to the subject is a `TypeError`.

    Args:
        subject: The model, the arrays or the data.
        data: What to run a model on.
        layers: The only layers to analyse: numbers from 1 or, of a torch model, modules or their
            names. A `ModuleList` stands for its items.
        labels: A label for each node or graph, in place of the data's.
        train_mask: The rows that the model was trained on, as booleans or row numbers.
        val_mask: Its validation rows, likewise.
        test_mask: Its test rows, likewise.
        class_names: A name for each class.
        task: What a torch model's output is; by default that follows from it and the labels.
            Only `classification` has classes. An `embedding` is analysed as a last hidden layer.
        forward: Calls the model, as in `lambda model, data: model.encode(data.x, data.adj)`. By
            default, the parameters of its `forward` are filled from the data by name.
        forward_kwargs: Further arguments for that call.
        output: The position or name of the answer, if the model gives several outputs.
        follow: False reads each module's own output, not what the norms, activations and
            residual sums after it make of that.
        untrained: False skips the control with freshly initialised weights.
        ablation: False skips ablation, which runs the model up to about 300 more times.
        depths: The depths of a sweep, such as `[1, 2, 4]`, `"1-5"` (the default) or `"auto"`.
        seeds: The runs of each depth; 10 by default, and a verdict needs five.
        width: The neurons in each of their layers.
        widths: Widths to compare at the recommended depth.
        epochs: The length of their training.
        architecture: Their kind of layer.
        snapshots: The epochs between analyses of the recommended model as it learns.
        seed: Fixes a sweep's splits and weights, and a torch model's untrained control.
        settings: The path of a TOML file as for `--config`, or a dict that is laid out likewise.
            The other parameters override it.
        device: As for `Embedder`, for a sweep or a saved model. A torch model stays where it is.
        memory_gb: Work that is estimated to need more is refused; 8 by default.
        threads: The threads to use; by default, one per core.
        progress: Whether to show progress; by default, in terminals and notebooks.
    """
    given = {name: value for name, value in locals().items() if value is not None}
    kind = _kind(subject, data)
    options = _applicable(kind, given)
    if layers is not None:
        layers = _listed(layers)
    is_numbered = layers is not None and all(isinstance(own, Integral) for own in layers)
    if layers is not None and not is_numbered and kind != "a torch model":
        raise InputError("`layers` should be numbers from 1, unless the model is a torch one")
    options["memory_gb"] = memory_gb
    resolved = _settings(
        settings, {**options, "seed": seed, "layers": layers if is_numbered else None}
    )
    arrays = {name: options[name] for name in _ARRAYS if name in options}

    with controls(threads, progress) as how:
        if kind == "a sweep":
            return _sweep(subject, labels, resolved, None, how)
        if kind == "a saved model":
            return _saved(subject, data, labels, resolved, how)
        if kind == "arrays":
            return _of_arrays(subject, arrays, resolved, how)
        from ._hooked import inspect_torch
        from ._recording import Options

        hooks = Options(
            layers=None if is_numbered else layers,
            follow=follow is not False,
            forward=forward,
            forward_kwargs=forward_kwargs or {},
            output=output,
            task=task,
            labels=arrays.pop("labels", None),
            seed=int(resolved.get("seed", 0)),
        )
        wanted = untrained is not False, ablation is not False
        return inspect_torch(subject, data, hooks, arrays, wanted, to_json(resolved), how)


def _is_array(value: object) -> bool:
    return (isinstance(value, np.ndarray) and value.dtype.kind in "fiub") or is_a(
        value, "torch", "Tensor"
    )


def _kind(subject: Any, data: Any) -> str:
    if is_a(subject, "torch.nn", "Module"):
        return "a torch model"
    if isinstance(subject, Embedder | Inspection) or (
        data is not None and isinstance(subject, str | os.PathLike)
    ):
        return "a saved model"
    if data is not None:
        raise TypeError(
            "the first of two arguments should be a torch model, an Embedder, the result of a "
            f"sweep or a model file, not a {type(subject).__name__}"
        )
    is_list = isinstance(subject, list | tuple) and subject and all(map(_is_array, subject))
    return "arrays" if is_list or _is_array(subject) or isinstance(subject, Mapping) else "a sweep"


def _applicable(kind: str, given: Mapping[str, Any]) -> dict[str, Any]:
    for name in given:
        if name not in _OPTIONS[kind] and any(name in own for own in _OPTIONS.values()):
            raise TypeError(f"`{name}` does not apply to {kind}")
    return {name: given[name] for name in _OPTIONS[kind] if name in given}


def _listed(value: Any) -> list[Any]:
    is_one = isinstance(value, str | Integral) or is_a(value, "torch.nn", "Module")
    return [value] if is_one else list(value)


def _settings(settings: Settings, options: Mapping[str, Any]) -> dict[str, Any]:
    """The library's settings, with those that have keywords of their own laid over them."""
    if settings is None or isinstance(settings, Mapping):
        resolved = copy.deepcopy(dict(settings or {}))
    else:
        try:
            resolved = tomllib.loads(Path(settings).expanduser().read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise InputError(f"{os.fspath(settings)}: {error}") from None
    for name in ("seed", "layers", "device", "memory_gb", *_SWEEP):
        if (value := options.get(name)) is not None:
            home = resolved.setdefault("model", {}) if name in _TRAINING else resolved
            home[name] = _listed(value) if name == "widths" else value
    if "depths" in resolved:
        resolved["depths"] = ",".join(map(str, _listed(resolved["depths"])))
    return resolved


def _of_arrays(
    subject: Any, given: dict[str, Any], settings: dict[str, Any], how: Controls
) -> Inspection:
    if not isinstance(subject, Mapping):
        layers = [subject] if _is_array(subject) else subject
        subject = {f"layer_{number}": layer for number, layer in enumerate(layers, 1)}
    found = _native.inspect_arrays(
        packed({**subject, **given}), None, to_json(settings), "arrays", how
    )
    if "; ignored: " in found.reading:
        warnings.warn(found.reading.strip(), stacklevel=3)
    return Inspection(found)


def _read(data: Any, labels: Any, how: Controls, model: _native.SavedModel | None = None) -> Source:
    source = read(data, how, cast(_native.Model | None, model))
    source.check()
    if labels is not None:
        source.native.set_labels(source.per_item("labels", labels))
    return source


def _sweep(
    data: Any,
    labels: Any,
    settings: dict[str, Any],
    spread: Callable[[list[str]], list[bytes]] | None,
    how: Controls,
) -> Inspection:
    source = _read(data, labels, how)
    if labels is not None:
        source.native.refuse_label_among_features()
    found = _native.inspect_depths(source.native, spread, to_json(settings), source.title, how)
    return Inspection(found, ids=source.ids)


def _saved(
    model: Any, data: Any, labels: Any, settings: dict[str, Any], how: Controls
) -> Inspection:
    if data is None:
        raise InputError("pass the data to run the model on: inspect(model, data)")
    if isinstance(model, Embedder):
        model._check_fitted()
        content = model._model.to_bytes()
    elif isinstance(model, Inspection):
        content = model._model_file()
    else:
        content = model_file(Path(model).expanduser()).read_bytes()
    saved = _native.SavedModel(content)
    source = _read(data, labels, how, saved)
    found = saved.inspect(source.native, to_json(settings), source.title, how)
    for sentence in found.unseen:
        warnings.warn(sentence, UnseenWarning, stacklevel=3)
    return Inspection(found, ids=source.ids)
