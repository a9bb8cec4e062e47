"""Follows a forward pass, to see which tensors are the model's layers.

A layer starts at a module with weights, and goes on through whatever keeps its shape: norms,
activations, dropout, residual sums. It ends at the tensor that the next such module, or the
model's output, is computed from. Hooks see the modules, and a function mode sees the rest.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import Module
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakTensorKeyDictionary

#: A module's name, which of its calls it is, and how many steps after that call.
Place = tuple[str, int, int]

_POOLING = "torch_geometric.nn.pool"
_JUMPING = "torch_geometric.nn.models.jumping_knowledge"
#: These may have weights, but only reshape or rescale what a layer has computed.
_HELPERS = (
    _POOLING,
    "torch_geometric.nn.aggr",
    "torch_geometric.nn.norm",
    _JUMPING,
    "torch.nn.modules.normalization",
)
_RESHAPES = {"view", "reshape", "squeeze", "unsqueeze", "flatten", "ravel", "contiguous"}
_COPIES = _RESHAPES | {"to", "float", "double", "cpu", "clone", "detach", "getitem"}


@dataclass(eq=False)
class Call:
    """One call of a module that may be a layer."""

    module: str
    repeat: int
    is_named: bool
    is_convolution: bool
    #: For its output and each step after it: the operations that led there, and the shape.
    steps: list[tuple[tuple[str, ...], torch.Size]] = field(default_factory=list)
    #: The step that something later was computed from.
    end: int | None = None
    #: The layer that it is a branch of.
    merged_into: Call | None = None


@dataclass
class Origin:
    """Where a tensor came from."""

    #: The calls that reach it with no weights in between, each with its latest step that does.
    sources: dict[Call, int]
    #: The call that it is a step of.
    owner: Call | None = None
    is_sigmoid: bool = False


def tensors(value: Any) -> Iterator[Tensor]:
    """The tensors in a value, however nested."""
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, tuple | list | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from tensors(item)
    elif hasattr(value, "stores"):
        yield from tensors([store.to_dict() for store in value.stores])


def _comes_from(module: Module, *packages: str) -> bool:
    return any(kind.__module__.startswith(packages) for kind in type(module).__mro__)


def _is_convolution(module: Module) -> bool:
    return _comes_from(module, "torch_geometric.nn.conv")


def _has_weights(module: Module, *, recurse: bool) -> bool:
    return any(weight.ndim > 1 for weight in module.parameters(recurse))


def _role(module: Module, named: Collection[Module]) -> str | None:
    """A `layer`, a `step` of one, or neither: then its parts are traced."""
    parts = list(module.modules())[1:]
    if module in named:
        return "layer"
    if any(part in named for part in parts):
        return None
    # An embedding of one row starts a virtual node.
    if _comes_from(module, *_HELPERS) or getattr(module, "num_embeddings", 0) == 1:
        return "step"
    if _is_convolution(module) or isinstance(module, torch.nn.Linear):
        return "layer"
    if _has_weights(module, recurse=False) and not any(map(_is_convolution, parts)):
        return "layer"
    return None if parts else "step"


class Trace(TorchFunctionMode):
    """One forward pass. `visit` sees each step of each layer, and may replace its tensor."""

    def __init__(self, visit: Callable[[Place, Tensor], Tensor | None]) -> None:
        super().__init__()
        self.visit = visit
        self.calls: list[Call] = []
        #: Each node's graph after a pooling module, by the number of nodes that it left.
        self.pooled: dict[int, Tensor] = {}
        self._origins = WeakTensorKeyDictionary()
        self._repeats: Counter[str] = Counter()
        self._depth = 0

    @contextmanager
    def watching(self, model: Module, named: Collection[Module]) -> Iterator[None]:
        """Traces whatever runs inside."""
        with ExitStack() as hooks:
            for name, module in list(model.named_modules())[1:]:
                if role := _role(module, named):
                    leave = partial(self._leave, name, role, module in named)
                    hooks.enter_context(module.register_forward_pre_hook(self._enter, prepend=True))
                    hooks.enter_context(module.register_forward_hook(leave, with_kwargs=True))
            with self:
                yield

    def origin(self, tensor: Tensor) -> Origin:
        """Where a tensor came from."""
        origin: Origin = self._origins.get(tensor) or Origin({})
        return origin

    def end_at(self, inputs: Any) -> dict[Call, int]:
        """Ends the layers that these tensors were computed from, and gives those."""
        sources = self._sources(inputs)
        for call, step in sources.items():
            if call.end is None:
                call.end = step
        return sources

    def _sources(self, inputs: Any) -> dict[Call, int]:
        sources: dict[Call, int] = {}
        for tensor in tensors(inputs):
            for call, step in self.origin(tensor).sources.items():
                sources[call] = max(step, sources.get(call, 0))
        return sources

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        name = getattr(func, "__name__", "").strip("_")
        if self._depth or name.startswith("new_") or name.endswith("_like"):
            return result
        if name == "setitem":
            self._step(name, args, args[0])
            return result
        return self._step(name, (args, kwargs), result)

    def _enter(self, module: Module, args: Any) -> None:
        self._depth += 1

    def _leave(
        self, name: str, role: str, is_named: bool, module: Module, args: Any, kwargs: Any, out: Any
    ) -> Any:
        # The depth falls last, so that the work here is not itself traced.
        try:
            if self._depth > 1:
                return out
            first = next((own for own in tensors(out) if own.is_floating_point()), None)
            if first is not None and _comes_from(module, _POOLING):
                lists = (own for own in tensors(out) if own.shape == first.shape[:1])
                if (
                    batch := next((own for own in lists if own.dtype == torch.long), None)
                ) is not None:
                    self.pooled[len(batch)] = batch
            if _comes_from(module, _JUMPING):
                self.end_at((args, kwargs))
            if role == "step" or first is None:
                return self._step(type(module).__name__, (args, kwargs), out)
            call = Call(name, self._repeats[name], is_named, _is_convolution(module))
            self._repeats[name] += 1
            self.calls.append(call)
            sources = self.end_at((args, kwargs))
            origin = Origin({} if _has_weights(module, recurse=True) else sources)
            origin.is_sigmoid = isinstance(module, torch.nn.Sigmoid)
            return _swapped(out, first, self._extend(call, (), first, origin, in_place=False))
        finally:
            self._depth -= 1

    def _step(self, name: str, inputs: Any, out: Any) -> Any:
        """Notes an operation that starts no layer."""
        results = [own for own in tensors(out) if own.is_floating_point()]
        given = list(tensors(inputs)) if results else []
        if any(isinstance(own, torch.nn.Parameter) and own.ndim > 1 for own in given):
            self.end_at(given)
            return out
        sources = self._sources(given)
        if not sources:
            return out
        is_sigmoid = name.lower() == "sigmoid" or (
            name in _COPIES and self.origin(given[0]).is_sigmoid
        )
        owner, first = self._continued(name, given, results[0]), results[0]
        for result in results[owner is not None :]:
            if not any(result is own for own in given) or not self.origin(result).owner:
                self._origins[result] = Origin(sources, None, is_sigmoid)
        if owner is None:
            return out
        path = owner.steps[sources[owner]][0]
        in_place = any(first is own for own in given)
        origin = Origin(sources, None, is_sigmoid)
        return _swapped(out, first, self._extend(owner, (*path, name), first, origin, in_place))

    def _continued(self, name: str, given: list[Tensor], result: Tensor) -> Call | None:
        """The layer that `result` is a step of. Any others that go into it are its branches."""
        shapes = {
            call: own.shape
            for own in given
            if (call := self.origin(own).owner) and call.end is None and not call.merged_into
        }
        joins = name in ("cat", "concat") and len(shapes) > 1
        calls = [
            call
            for call, shape in shapes.items()
            if shape in (result.shape, (1, *result.shape))
            # Attention heads may be joined, split or averaged.
            or (shape[:1] == result.shape[:1] and (joins or len(shape) > 2 or name in _RESHAPES))
        ]
        if not calls:
            return self._resumed(given, result)
        owner = max(
            calls, key=lambda own: (own.is_named, own.is_convolution, self.calls.index(own))
        )
        sources = self._sources(given)
        for call in calls:
            if call is not owner:
                call.end, call.merged_into = sources[call], None if call.is_named else owner
        return owner

    def _resumed(self, given: list[Tensor], result: Tensor) -> Call | None:
        """A linear map whose rows were sent along the edges by hand, and are now summed."""
        calls = [own for own in self._sources(given) if own.end is None and not own.merged_into]
        if len(calls) != 1 or calls[0].is_convolution or len(calls[0].steps) > 1:
            return None
        return calls[0] if calls[0].steps[0][1] == result.shape else None

    def _extend(
        self, call: Call, path: tuple[str, ...], tensor: Tensor, origin: Origin, in_place: bool
    ) -> Tensor:
        step = len(call.steps)
        call.steps.append((path, tensor.shape))
        changed = self.visit((call.module, call.repeat, step), tensor)
        if changed is not None:
            # Whoever calls an in-place operation may ignore what it returns.
            tensor = tensor.copy_(changed) if in_place else changed
        self._origins[tensor] = Origin({**origin.sources, call: step}, call, origin.is_sigmoid)
        return tensor


def _swapped(value: Any, old: Tensor, new: Tensor) -> Any:
    """A result with one of its tensors replaced."""
    if value is old or old is new:
        return new if value is old else value
    if isinstance(value, tuple | list):
        items = [_swapped(item, old, new) for item in value]
        return value._make(items) if hasattr(value, "_make") else type(value)(items)
    if isinstance(value, dict) or hasattr(value, "stores"):
        for key in list(value.keys()):
            value[key] = _swapped(value[key], old, new)
    return value
