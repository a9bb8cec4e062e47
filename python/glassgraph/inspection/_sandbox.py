"""Runs a torch model without leaving a trace on it, or on the global generators."""

from __future__ import annotations

import copy
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from ..errors import InputError


def unwrapped(model: torch.nn.Module) -> torch.nn.Module:
    """The model inside any `torch.compile` or data-parallel wrapper, if hooks can see into it."""
    parallel = (torch.nn.DataParallel, torch.nn.parallel.DistributedDataParallel)
    while hasattr(model, "_orig_mod") or isinstance(model, parallel):
        model = model.get_submodule("_orig_mod" if hasattr(model, "_orig_mod") else "module")
    if any(isinstance(module, torch.jit.ScriptModule) for module in model.modules()):
        raise InputError("hooks cannot see into TorchScript; pass the model that it was made from")
    for name, parameter in model.named_parameters():
        if torch.nn.parameter.is_lazy(parameter):
            raise InputError(f"`{name}` has no shape yet; run or load the model first")
    return model


@contextmanager
def stand_in(model: torch.nn.Module) -> Iterator[None]:
    """Gives each module a copy of its state, in eval mode, and its own state back afterwards.

    The originals are never written to, so even a pending backward pass still works. Unlike
    `copy.deepcopy`, this copes with stored activations, and with closures over the modules.
    """
    originals = [(module, module.__dict__) for module in model.modules()]
    copies: dict[int, Any] = {}
    try:
        with torch.inference_mode(False):
            for module, state in originals:
                module.__dict__ = {name: _copied(value, copies) for name, value in state.items()}
                module._compiled_call_impl = None
            model.eval()
        yield
    finally:
        for module, state in originals:
            module.__dict__ = state


def _copied(value: Any, copies: dict[int, Any]) -> Any:
    """Copies tensors and the containers that hold them. What was shared stays shared."""
    if id(value) in copies:
        return copies[id(value)]
    twin: Any = value
    if isinstance(value, torch.nn.Parameter):
        twin = copy.deepcopy(value)
    elif isinstance(value, torch.Tensor):
        twin = value.detach().clone()
    elif isinstance(value, torch.Generator):
        twin = value.clone_state()
    elif type(value) is tuple:
        twin = tuple(_copied(item, copies) for item in value)
    elif isinstance(value, dict | list | set):
        twin = copies[id(value)] = copy.copy(value)
        if isinstance(value, dict):
            twin.update({key: _copied(item, copies) for key, item in value.items()})
        elif isinstance(value, list):
            twin[:] = [_copied(item, copies) for item in value]
    copies[id(value)] = twin
    return twin


@contextmanager
def seeded(seed: int, model: torch.nn.Module) -> Iterator[None]:
    """Seeds the generators that the model may draw from, and restores them afterwards."""
    devices = {parameter.device for parameter in model.parameters()}
    backends = [(torch.get_device_module(own), own) for own in devices if own.type != "cpu"]
    states = [backend.get_rng_state(device) for backend, device in backends]
    host = torch.get_rng_state(), np.random.get_state(), random.getstate()
    try:
        # `torch.manual_seed` would also seed devices whose state was not saved.
        torch.default_generator.manual_seed(seed)
        np.random.seed(seed % 2**32)
        random.seed(seed)
        for backend, device in backends:
            backend.set_rng_state(torch.Generator(device).manual_seed(seed).get_state(), device)
        yield
    finally:
        torch.set_rng_state(host[0])
        np.random.set_state(host[1])
        random.setstate(host[2])
        for (backend, device), state in zip(backends, states, strict=True):
            backend.set_rng_state(state, device)


def forget_training(model: torch.nn.Module) -> list[str]:
    """Resets a stand-in's weights. Gives the names of those that it could only shuffle."""
    trained = {name: weight.detach().clone() for name, weight in model.named_parameters()}
    with torch.inference_mode(False), torch.no_grad():
        # Children first, so that a parent's own scheme has the last word.
        for module in reversed(list(model.modules())):
            reset = getattr(module, "reset_parameters", getattr(module, "_reset_parameters", None))
            if reset is not None:
                reset()
        shuffled = []
        for name, weight in model.named_parameters():
            if name in trained and torch.equal(weight, trained[name]) and _varies(weight):
                order = torch.randperm(weight.numel()).to(weight.device)
                weight.copy_(weight.flatten()[order].view_as(weight))
                shuffled.append(name)
    return shuffled


def _varies(weight: torch.Tensor) -> bool:
    return weight.numel() > 1 and bool(weight.min() < weight.max())
