"""What a model's output and the data's labels stand for."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from torch import Tensor

from .._arrays import Array
from ..errors import InputError
from ._tracing import tensors

TASKS = ("classification", "regression", "multilabel", "embedding")


def as_classes(labels: Array | None) -> Array | None:
    """The labels as one class to a row, with NaN as unknown, unless they cannot be that."""
    if labels is None or labels.shape[1] != 1:
        return None
    column = np.nan_to_num(labels[:, 0].astype(np.float64), nan=-100)
    return column.astype(np.int64) if np.array_equal(column, column.round()) else None


def _is_binary(classes: Array) -> bool:
    return bool(classes.max() <= 1 and np.isin(classes, (-100, -1, 0, 1)).all())


def _fits(width: int, labels: Array | None) -> bool:
    """Whether an output has as many columns as these labels call for."""
    classes = as_classes(labels)
    if classes is not None and width == classes.max() + 1:
        return True
    return labels is not None and width == labels.shape[1]


def _sums_to_one(out: Tensor) -> bool:
    is_share = out.shape[1] > 1 and bool((out >= 0).all())
    return is_share and bool(((out.sum(1) - 1).abs() < 0.02).all())


def _is_softmax(out: Tensor) -> bool:
    return _sums_to_one(out.float()) or _sums_to_one(out.float().exp())


def as_rows(out: Tensor, rows: int) -> Tensor | None:
    """An output as a matrix, if it has these rows. A batch of one may have been squeezed."""
    return (
        out.reshape(rows, -1) if out.shape[:1] == (rows,) or (rows == 1 and out.ndim < 2) else None
    )


def outputs(result: Any, key: int | str | None) -> list[Tensor]:
    """The tensors of floats that a model gave, or those under `key`."""
    if key is not None:
        try:
            if isinstance(result, Tensor):
                raise KeyError(key)
            by_name = isinstance(key, str) and not isinstance(result, Mapping)
            result = getattr(result, str(key)) if by_name else result[key]
        except (LookupError, AttributeError, TypeError):
            kind = type(result).__name__
            raise InputError(f"the model gave a {kind}, which has no output {key!r}") from None
    elif hasattr(result, "__dataclass_fields__"):
        result = vars(result)
    return [own for own in tensors(result) if own.is_floating_point()]


def choose(given: list[Tensor], rows: int, labels: Array | None) -> int | None:
    """Which of a model's outputs is its answer, if any has a row for each node or graph."""
    found = {at: own for at, out in enumerate(given) if (own := as_rows(out, rows)) is not None}
    if len(found) > 1:
        fitting = {at: out for at, out in found.items() if _fits(out.shape[1], labels)}
        likely = fitting or {at: out for at, out in found.items() if _is_softmax(out)}
        answers = [out.argmax(1) for out in likely.values() if out.shape[1] > 1]
        agree = len(answers) == len(likely) and all(own.equal(answers[0]) for own in answers)
        if not likely or not (len(likely) == 1 or agree):
            shapes = ", ".join(str(tuple(out.shape)) for out in given)
            raise InputError(
                f"the model gives several outputs, of shapes {shapes}; say which is its answer "
                "with `output=`, by position or name"
            )
        found = likely
    return next(iter(found), None)


def task_of(out: Tensor | None, labels: Array | None) -> str | None:
    """What the model does, if its output and the labels show that."""
    if out is None:
        return "embedding"
    width, classes = out.shape[1], as_classes(labels)
    if labels is None:
        return "classification" if _is_softmax(out) else None
    if classes is None:
        is_flags = labels.shape[1] > 1 and np.isin(np.nan_to_num(labels), (0, 1)).all()
        return "multilabel" if is_flags else "regression"
    if width == 1:
        return "classification" if _is_binary(classes) else "regression"
    if _fits(width, labels) or _is_softmax(out):
        return "classification"
    raise InputError(
        f"the model gives {width} columns, but the labels go up to {classes.max()}; pass "
        'task="classification" if those are logits, task="embedding" if they are a last hidden '
        'layer, or task="regression"'
    )


def classes_for(task: str | None, labels: Array | None) -> Array | None:
    """The classes that layers are judged against, if this task has any."""
    if labels is None or task not in ("classification", "embedding"):
        return None
    classes = as_classes(labels)
    if task == "embedding":
        # Whole numbers that are stored as floats may be quantities.
        return (
            classes
            if classes is not None and (labels.dtype.kind != "f" or _is_binary(classes))
            else None
        )
    if classes is not None:
        return classes
    if np.isin(labels, (0, 1)).all() and (labels.sum(1) == 1).all():
        return np.asarray(labels.argmax(1), dtype=np.int64)
    raise InputError("the labels are not one class to a row, so this is no classification task")


def as_logits(out: Tensor, is_sigmoid: bool) -> Array:
    """Undoes a last sigmoid or softmax, whose certainties would be infinite."""
    out = out.cpu().double()
    if is_sigmoid:
        out = out.logit()
    elif _sums_to_one(out):
        out = out.log()
    return np.asarray(out.nan_to_num(float("nan"), 1e9, -1e9), np.float32)
