"""From a torch model and its data to the arrays that the analysis takes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import Module

from .._arrays import Array
from ..errors import InputError
from . import _targets
from ._arrays import as_array
from ._feeding import MASKS, Caller, Piece, pieces
from ._sandbox import forget_training, seeded, stand_in
from ._tracing import Call, Place, Trace

Arrays = dict[str, Array]
#: Operations that do nothing in eval mode, or only move values.
_UNTOLD = {"dropout", "identity", "contiguous", "view", "reshape", "to", "float", "clone"}


@dataclass
class Options:
    """The arguments of `inspect` that concern a torch model."""

    layers: Sequence[str | Module] | None
    follow: bool
    forward: Callable[[Any, Any], Any] | None
    forward_kwargs: Mapping[str, Any]
    output: int | str | None
    task: str | None
    labels: Any
    seed: int


class Recorder:
    """Finds a model's layers in a first pass, and then records or changes them in others."""

    def __init__(
        self, model: Module, data: Any, options: Options, show: Callable[[str, int, int, str], None]
    ) -> None:
        if options.task not in (None, *_targets.TASKS):
            raise InputError(f"`task` should be one of {_targets.TASKS}, not {options.task!r}")
        self.model, self.options, self.show = model, options, show
        self.caller = Caller(model, options.forward, options.forward_kwargs)
        self.named = _named_modules(model, options.layers)
        with seeded(options.seed, model):
            self.pieces = pieces(model, data)
            trace = Trace(lambda place, tensor: None)
            result = self._pass(self.pieces[0], trace)
            # With the generators moved on, a model that draws from them answers differently.
            again = self._pass(self.pieces[0], Trace(trace.visit))
        #: The calls that no other was computed from.
        self._heads = [call for call in trace.calls if call.end is None]
        trace.end_at(result)
        given = _targets.outputs(result, options.output)
        labels = self._labels()
        self.is_per_graph = self._is_per_graph(given, labels)
        rows = self._rows(self.pieces[0])
        self.answer = _targets.choose(given, rows, labels)
        out = None if self.answer is None else given[self.answer]
        is_unclear = options.task is None and labels is not None
        if out is None and (is_unclear or options.task == "classification"):
            shapes = [tuple(own.shape) for own in given]
            raise InputError(
                f"the model's outputs have shapes {shapes}, and none has {rows} rows; have "
                '`forward=` return them all, or pass task="embedding" if it predicts no label'
            )
        matrix = None if out is None else _targets.as_rows(out, rows)
        self.task = options.task or _targets.task_of(matrix, labels)
        self.classes = _targets.classes_for(self.task, labels)
        self.is_random = any(
            not torch.allclose(one.float(), other.float(), 0.05, 0.01, equal_nan=True)
            for one, other in zip(given, _targets.outputs(again, options.output), strict=False)
            if one.shape == other.shape
        )
        #: A record for each call of a module with weights, and where each layer is read.
        self.captured: list[dict[str, Any]] = []
        self.places: dict[int, Place] = {}
        #: The number of hidden layers, recorded or not.
        self.depth = 0
        self._plan(trace, None if self.task == "embedding" else out)

    def _pass(self, piece: Piece, trace: Trace) -> Any:
        with torch.inference_mode(False), torch.no_grad():
            call = self.caller.prepared(piece)
            with trace.watching(self.model, self.named):
                try:
                    return call()
                except Exception as error:
                    error.add_note(
                        f"glassgraph called {self.caller.spelling}; `forward=` changes that"
                    )
                    raise

    def _rows(self, piece: Piece) -> int:
        return piece.graphs if self.is_per_graph else piece.nodes

    def _joined(self, name: str) -> Array | None:
        """A field of all the pieces, if each has it."""
        values = [piece.fields.get(name) for piece in self.pieces]
        if any(
            own is None or getattr(own, "layout", torch.strided) != torch.strided for own in values
        ):
            return None
        return np.concatenate([np.atleast_1d(as_array(name, own)) for own in values])

    def _labels(self) -> Array | None:
        given = self.options.labels
        labels = self._joined("y") if given is None else as_array("labels", given)
        if labels is None:
            return None
        if labels.dtype.kind not in "biuf":
            raise InputError("labels should be numbers from 0; their names go in `class_names`")
        nodes, graphs = (sum(getattr(own, n) for own in self.pieces) for n in ("nodes", "graphs"))
        if labels.ndim and len(labels) in (nodes, graphs):
            return labels.reshape(len(labels), -1)
        if given is None and labels.size % graphs == 0 and graphs > 1:
            # Each graph's list of targets, which batching has run together.
            return labels.reshape(graphs, -1)
        if given is None and self.options.task not in (None, "classification"):
            return None
        raise InputError(
            f"the labels have shape {labels.shape}, but there are {nodes} nodes in {graphs} "
            'graphs; pass `labels=` with one for each node or graph, or task="embedding"'
        )

    def _is_per_graph(self, given: list[Tensor], labels: Array | None) -> bool:
        first, graphs = self.pieces[0], sum(piece.graphs for piece in self.pieces)
        if labels is not None:
            is_per_graph = len(labels) != sum(piece.nodes for piece in self.pieces)
        else:
            rows = {
                len(out) if out.ndim > 1 or first.graphs > 1 and out.ndim else 1 for out in given
            }
            is_per_graph = graphs > 1 and first.graphs in rows and first.graphs != first.nodes
        if is_per_graph and graphs == 1:
            raise InputError("a model of whole graphs needs many; pass a dataset or a DataLoader")
        return is_per_graph

    def _plan(self, trace: Trace, out: Tensor | None) -> None:
        for call in trace.calls:
            end = len(call.steps) - 1 if call.end is None else call.end
            step = end if self.options.follow else 0
            path, shape = call.steps[step]
            reason = self._objection(call, shape, trace, out)
            self.depth += reason is None
            if reason is None and self.named and not call.is_named:
                reason = "not named in `layers`"
            if reason is None:
                self.places[self.depth] = (call.module, call.repeat, step)
            record = {
                "layer": None if reason else f"layer_{self.depth}",
                "module": call.module,
                "call": call.repeat + 1,
                "then": ", ".join(name for name in path if name.lower() not in _UNTOLD),
                "neurons": shape[1:].numel(),
                "skipped": reason,
            }
            self.captured.append(record)
        called = {call.module for call in trace.calls}
        for name, module in self.model.named_modules():
            if module in self.named and name not in called:
                raise InputError(f"`{name}` gave no tensor, or ran only inside another layer")
        if not self.places:
            seen = "; ".join(f"{own['module']} is {own['skipped']}" for own in self.captured)
            raise InputError(
                f"found no hidden layer ({seen or 'no module with weights was called'}); name the "
                'modules with `layers=`, or pass task="embedding" if the output is one'
            )

    def _objection(
        self, call: Call, shape: torch.Size, trace: Trace, out: Tensor | None
    ) -> str | None:
        """Why a call is no hidden layer."""
        first = self.pieces[0]
        if call.merged_into is not None:
            return f"a branch of {call.merged_into.module}"
        if out is not None:
            sources = trace.origin(out).sources or {trace.calls[-1]: 0}
            width = out.numel() // self._rows(first)
            if call in sources and width in (
                shape[1:].numel(),
                shape.numel() if len(shape) < 2 else 0,
            ):
                return "the output"
            if call in self._heads and call not in sources and not call.is_named:
                return "another output"
        if len(shape) < 2 or shape[1:].numel() < 2:
            return "a single neuron"
        if shape[0] == first.nodes:
            return None
        if self.is_per_graph and (shape[0] in trace.pooled or shape[:-1] == (first.graphs,)):
            return None
        return f"of shape {tuple(shape)}, with no row for each node"

    def _run(
        self, visit: Callable[[Place, Tensor], Tensor | None], stage: str | None
    ) -> tuple[Arrays, list[Trace]]:
        """Passes over all the data. Gives the logits, if the model has any."""
        logits, traces = [], []
        with seeded(self.options.seed, self.model):
            for done, piece in enumerate(self.pieces):
                if stage:
                    self.show(stage, done, len(self.pieces), "batches")
                trace = Trace(visit)
                result = self._pass(piece, trace)
                traces.append(trace)
                if self.task == "classification" and self.answer is not None:
                    out = _targets.outputs(result, self.options.output)[self.answer]
                    matrix = out.reshape(self._rows(piece), -1)
                    logits.append(_targets.as_logits(matrix, trace.origin(out).is_sigmoid))
        return {"logits": np.concatenate(logits)} if logits else {}, traces

    def layers(self, stage: str) -> Arrays:
        """The layers and any logits."""
        seen: dict[Place, list[Array]] = {place: [] for place in self.places.values()}

        def visit(place: Place, tensor: Tensor) -> None:
            if place in seen:
                seen[place].append(tensor.to("cpu", torch.float32, copy=True).flatten(1).numpy())

        arrays, traces = self._run(visit, stage)
        for number, place in self.places.items():
            parts = seen.pop(place)
            if len(parts) != len(self.pieces) or len({own.shape[1] for own in parts}) > 1:
                raise InputError(
                    f"`{place[0]}` does not run alike on every batch; name other `layers`"
                )
            arrays[f"layer_{number}"] = np.concatenate(parts)
            if any(
                len(own) not in (piece.nodes, piece.graphs)
                for own, piece in zip(parts, self.pieces, strict=True)
            ):
                left = [
                    trace.pooled.get(len(own)) for trace, own in zip(traces, parts, strict=True)
                ]
                arrays[f"layer_{number}_batch"] = self._batch(left)
        return arrays

    def _batch(self, given: list[Tensor | None]) -> Array:
        """Each node's graph, numbered through all the pieces."""
        parts, before = [], 0
        for batch, piece in zip(given, self.pieces, strict=True):
            own = np.zeros(piece.nodes, np.int64) if batch is None else as_array("batch", batch)
            parts.append(own + before)
            before += piece.graphs
        return np.concatenate(parts)

    def untrained(self) -> tuple[Arrays, list[str]]:
        """The same with fresh weights, and the names of those that were shuffled instead."""
        with stand_in(self.model):
            # Not the user's seed, or a model that was never trained might be reset to itself.
            with seeded(self.options.seed ^ 0x5EED, self.model):
                shuffled = forget_training(self.model)
            return self.layers("Recording untrained"), shuffled

    def rerun(self, number: int, held: list[tuple[int, float]]) -> Arrays:
        """The logits, with some neurons of one layer held at given values."""

        def visit(place: Place, tensor: Tensor) -> Tensor | None:
            if place != self.places[number]:
                return None
            changed = tensor.flatten(1).clone()
            for neuron, value in held:
                changed[:, neuron] = value
            return changed.view(tensor.shape)

        return self._run(visit, None)[0]

    def context(self) -> Arrays:
        """What the data says of the rows."""
        arrays: dict[str, Array | None] = {"labels": self.classes}
        for part, name in MASKS.items():
            if self.pieces[0].part is None:
                arrays[name] = self._joined(name)
            elif any(piece.part == part for piece in self.pieces):
                marks = [np.full(self._rows(own), own.part == part) for own in self.pieces]
                arrays[name] = np.concatenate(marks)
        features = self._joined("x")
        if features is not None and features.dtype.kind == "f" and features.ndim == 2:
            arrays["features"] = features if features.size and np.isfinite(features).all() else None
        if self.is_per_graph:
            arrays["batch"] = self._batch([piece.fields.get("batch") for piece in self.pieces])
        elif all(piece.edges() is not None for piece in self.pieces):
            starts = np.cumsum([0, *(piece.nodes for piece in self.pieces)])
            edges = [as_array("edge_index", piece.edges()) for piece in self.pieces]
            arrays["edge_index"] = np.hstack([a + b for a, b in zip(edges, starts, strict=False)])
            weights = self._joined("edge_weight")
            if weights is not None and weights.ndim == 1 and (weights >= 0).all():
                arrays["edge_weight"] = weights
        return {name: array for name, array in arrays.items() if array is not None}

    def ids(self) -> list[str] | None:
        """Each graph's position in its dataset, after the name of its part."""
        if not self.is_per_graph or any(piece.positions is None for piece in self.pieces):
            return None
        return [
            f"{piece.part}[{at}]" if piece.part else str(at)
            for piece in self.pieces
            for at in piece.positions or ()
        ]


def _named_modules(model: Module, layers: Sequence[str | Module] | None) -> set[Module]:
    modules, named = dict(model.named_modules(remove_duplicate=False)), set()
    del modules[""]
    for layer in layers or ():
        module = modules.get(layer) if isinstance(layer, str) else layer
        if not any(module is own for own in modules.values()):
            raise InputError(f"the model has no module {layer!r}; it has {', '.join(modules)}")
        assert module is not None
        is_list = isinstance(module, torch.nn.ModuleList | torch.nn.ModuleDict)
        named |= set(module.children()) if is_list else {module}
    return named
