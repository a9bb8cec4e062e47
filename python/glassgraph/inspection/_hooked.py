"""The inspection of a torch model. Only this module and those that it imports need torch."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .. import _native
from .._progress import Controls
from ..errors import InputError
from ._arrays import Packed, packed
from ._recording import Options, Recorder
from ._sandbox import stand_in, unwrapped
from .result import Inspection

_OUTPUTS = {
    "classification": "",
    "embedding": "",
    "regression": "The output and labels were taken for quantities, so both were left out.",
    "multilabel": "The output was taken for several labels, not classes, so both were left out.",
    None: "With no labels the output could be anything, so it was left out; pass "
    'task="classification" if it is logits, or task="embedding" if it is a last hidden layer.',
}


class Hooked(NamedTuple):
    """What a model adds to its arrays."""

    untrained: dict[str, Packed] | None
    rerun: Callable[[int, list[tuple[int, float]]], dict[str, Packed]] | None
    depth: int
    ids: list[str] | None
    description: str


def inspect_torch(
    model: Any,
    data: Any,
    options: Options,
    given: Mapping[str, Any],
    wanted: tuple[bool, bool],
    settings: str,
    how: Controls,
) -> Inspection:
    """`given` arrays override the data's. `wanted` are the untrained control and ablation."""
    if data is None:
        raise InputError("pass the data to run the model on: inspect(model, data)")
    model = unwrapped(model)
    with stand_in(model):
        recorder = Recorder(model, data, options, how[1])
        arrays = packed(recorder.layers("Recording")) | packed(recorder.context() | dict(given))
        untrained, shuffled = recorder.untrained() if wanted[0] else ({}, [])
        hooked = Hooked(
            packed(untrained) or None,
            (lambda number, held: packed(recorder.rerun(number, held))) if wanted[1] else None,
            recorder.depth,
            recorder.ids(),
            _describe(recorder, shuffled),
        )
        found = _native.inspect_arrays(arrays, hooked, settings, type(model).__name__, how)
    return Inspection(found, captured=recorder.captured, task=recorder.task)


def _describe(recorder: Recorder, shuffled: list[str]) -> str:
    def one(own: dict[str, Any]) -> str:
        call = f" (call {own['call']})" if own["call"] > 1 else ""
        then = f", then {own['then']}" if own["then"] else ""
        return f"{own['layer']} is {own['module']}{call}{then}"

    layers = [one(own) for own in recorder.captured if own["layer"]]
    layers = layers if len(layers) <= 8 else [*layers[:3], "…", *layers[-2:]]
    sentences = [f"From {recorder.caller.spelling} in eval mode: {'; '.join(layers)}."]
    sentences.append(_OUTPUTS[recorder.task])
    if recorder.is_random:
        sentences.append(
            "The model is random even in eval mode, as when F.dropout lacks "
            "training=self.training; these figures are of one draw."
        )
    if shuffled:
        others = f" and {len(shuffled) - 1} more" if shuffled[1:] else ""
        sentences.append(
            f"The untrained control has shuffled {shuffled[0]}{others}, which no "
            "reset_parameters resets."
        )
    return " ".join(filter(None, sentences))
