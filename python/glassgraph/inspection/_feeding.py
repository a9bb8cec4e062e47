"""From the user's data to the arguments of a model's forward passes."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.utils import data as loading

from .._loaders import drawn_positions
from ..errors import InputError

MASKS = {"train": "train_mask", "val": "val_mask", "test": "test_mask"}
#: Other usual names of `forward`'s parameters.
_ALIASES = {
    **dict.fromkeys(["h", "feat", "feats", "features", "input", "inputs", "node_features"], "x"),
    **dict.fromkeys(["edges", "adj_t"], "edge_index"),
    **dict.fromkeys(["batch_index", "batch_idx"], "batch"),
    "edge_index": "adj_t",
}
_GRAPHS_PER_BATCH = 128


@dataclass
class Piece:
    """The input of one forward pass."""

    #: A PyG `Data`, or a tuple of arguments.
    value: Any
    #: What is known of it, by PyG's names.
    fields: dict[str, Any]
    nodes: int
    graphs: int
    #: `train`, `val` or `test`, if it came from such a loader.
    part: str | None = None
    #: Its graphs' positions in their dataset, if it has one.
    positions: list[int] | None = None

    def edges(self) -> Tensor | None:
        """Its `edge_index`, which may be held as a sparse matrix of targets by sources."""
        edges = self.fields.get("edge_index", self.fields.get("adj_t"))
        if not isinstance(edges, Tensor):
            return None
        if edges.layout != torch.strided:
            return edges.to_sparse_coo().coalesce().indices().flip(0)
        return None if edges.is_floating_point() else edges


def pieces(model: torch.nn.Module, data: Any) -> list[Piece]:
    """All of the data, in an order that is the same for every pass."""
    if not isinstance(data, Mapping):
        found = [_piece(model, *batch) for batch in _batches(data)]
    elif set(data) <= set(MASKS):
        found = []
        for part in filter(data.__contains__, MASKS):
            found += [_piece(model, *batch, part) for batch in _batches(data[part])]
    else:
        raise InputError(f"a dict of data may have the keys {list(MASKS)}, not {list(data)}")
    if not found:
        raise InputError("the data is empty")
    return found


def _is_graph(value: Any) -> bool:
    return hasattr(value, "stores") and hasattr(value, "num_nodes")


def _batches(data: Any) -> Iterator[tuple[Any, list[int] | None]]:
    if isinstance(data, Tensor) or _is_graph(data):
        yield data, None
    elif isinstance(data, loading.DataLoader):
        yield from _unshuffled(data)
    elif isinstance(data, tuple | list) and not all(map(_is_graph, data)):
        yield tuple(data), None
    elif isinstance(data, tuple | list | loading.Dataset):
        from torch_geometric.loader import DataLoader

        yield from _unshuffled(DataLoader(data, batch_size=_GRAPHS_PER_BATCH))
    else:
        raise InputError(
            "a torch model needs PyG `Data`, a dataset, a DataLoader or a tuple of its arguments, "
            f"not {type(data).__name__}"
        )


def _unshuffled(loader: Any) -> Iterator[tuple[Any, list[int] | None]]:
    """Each of a loader's items once, in the dataset's order, whatever it shuffles or drops."""
    order, size = drawn_positions(loader), loader.batch_size or _GRAPHS_PER_BATCH
    if order is None:
        yield from ((batch, None) for batch in loader)
        return
    if loader.batch_sampler is None:
        yield from ((loader.collate_fn(loader.dataset[at]), None) for at in order)
        return
    for start in range(0, len(order), size):
        positions = order[start : start + size]
        yield loader.collate_fn([loader.dataset[at] for at in positions]), positions


def _parameters(model: torch.nn.Module) -> list[inspect.Parameter]:
    parameters = inspect.signature(model.forward).parameters.values()
    named = [own for own in parameters if own.kind not in (own.VAR_POSITIONAL, own.VAR_KEYWORD)]
    # PyG's autoencoders pass all of theirs on.
    return _parameters(model.encoder) if not named and hasattr(model, "encoder") else named


def _piece(
    model: torch.nn.Module, value: Any, positions: list[int] | None, part: str | None = None
) -> Piece:
    if _is_graph(value):
        if hasattr(value, "node_types"):
            raise InputError("`HeteroData` has several kinds of rows; pass one kind's arrays")
        graphs = getattr(value, "num_graphs", 1)
        return Piece(value, value.to_dict(), value.num_nodes, graphs, part, positions)
    fields = {}
    if isinstance(value, list) and len(value) == 2:
        # A plain loader's inputs and labels.
        value, fields["y"] = value
    arguments = (value,) if isinstance(value, Tensor) else tuple(value)
    if not arguments or not isinstance(arguments[0], Tensor):
        raise InputError(
            "the first of the model's arguments should be a tensor with a row per node"
        )
    names = (parameter.name for parameter in _parameters(model))
    fields |= {**dict(zip(names, arguments, strict=False)), "x": arguments[0]}
    for own in arguments[1:]:
        if isinstance(own, Tensor) and own.dtype == torch.long and own.shape[:-1] == (2,):
            fields.setdefault("edge_index", own)
    batch = fields.get("batch")
    graphs = 1 if batch is None else int(batch.max()) + 1
    return Piece(arguments, fields, len(arguments[0]), graphs, part, positions)


class Caller:
    """Calls a model on a copy of a piece, on the model's device and in its precision."""

    def __init__(
        self,
        model: torch.nn.Module,
        forward: Callable[[Any, Any], Any] | None,
        extra: Mapping[str, Any],
    ) -> None:
        self.model, self.forward, self.extra = model, forward, dict(extra)
        weights = [own for own in model.parameters() if own.is_floating_point()]
        devices, dtypes = {own.device for own in weights}, {own.dtype for own in weights}
        self.device = devices.pop() if len(devices) == 1 else None
        self.dtype = dtypes.pop() if len(dtypes) == 1 else None
        self._piece: Piece | None = None
        self._copies: dict[int, tuple[Tensor, Tensor, int]] = {}
        #: The latest call, as it would be written.
        self.spelling = "forward(model, data)"

    def prepared(self, piece: Piece) -> Callable[[], Any]:
        """The call, with all copying done."""
        if piece is not self._piece:
            self._piece, self._copies = piece, {}
        value, extra = self._placed(piece.value), self._placed(self.extra)
        args: tuple[Any, ...] = (self.model, value)
        if self.forward is None:
            args, extra = (value, extra) if isinstance(value, tuple) else self._bound(value, extra)
            shown = ["…"] if isinstance(value, tuple) else ["data"] * len(args)
            self.spelling = f"model({', '.join([*shown, *extra])})"
        return partial(self.forward or self.model, *args, **extra)

    def _copy(self, tensor: Tensor) -> Tensor:
        """A copy serves again, unless the model has written to it."""
        _, copied, version = self._copies.get(id(tensor), (None, None, None))
        if copied is None or copied._version != version:
            dtype = self.dtype if tensor.is_floating_point() else None
            copied = tensor.detach().to(device=self.device, dtype=dtype, copy=True)
            self._copies[id(tensor)] = tensor, copied, copied._version
        return copied

    def _placed(self, value: Any) -> Any:
        if isinstance(value, Tensor):
            return self._copy(value)
        if _is_graph(value):
            return copy.copy(value).apply(self._placed)
        if type(value) in (tuple, list):
            return type(value)(map(self._placed, value))
        if type(value) is dict:
            return {name: self._placed(item) for name, item in value.items()}
        return value

    def _bound(self, data: Any, extra: dict[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """Fills `forward`'s parameters from the attributes of `data` that have their names."""
        parameters = [own for own in _parameters(self.model) if own.name not in extra]
        whole = not parameters or not any(
            name in data for name in (parameters[0].name, _ALIASES.get(parameters[0].name))
        )
        whole = whole or parameters[0].name == "batch"
        bound: dict[str, Any] = {}
        for parameter in parameters[whole:]:
            name, is_required = parameter.name, parameter.default is parameter.empty
            key = name if name in data else _ALIASES.get(name)
            # An optional `y` would let the model see the answers.
            if key in data and (is_required or key not in ("y", *MASKS.values())):
                bound[name] = data[key]
            elif is_required and "batch" in (name, key):
                bound[name] = torch.zeros(data.num_nodes, dtype=torch.long, device=self.device)
            elif is_required and name in ("edge_weight", "edge_attr"):
                bound[name] = None
            elif is_required:
                raise InputError(
                    f"`forward` takes `{name}`, but the data has only {sorted(data.keys())}; "
                    "give it in `forward_kwargs`, or pass `forward=lambda model, data: model(...)`"
                )
        return (data,) if whole else (), bound | extra
