"""See inside graph neural networks.

`Embedder` makes vectors of molecules and networks without labels, and says which edges each was
made from. `inspect` says what each layer of a model has learned.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import VERSION as __version__

if TYPE_CHECKING:
    from .dataset import Dataset, fetch, generate
    from .embedder import Embedder, evaluate, similar
    from .embedding import Embedding
    from .errors import (
        ComputeError,
        GlassgraphError,
        InputError,
        NotFittedError,
        UnreadableError,
        UnseenWarning,
    )
    from .evaluation import Evaluation
    from .explanation import Explanation, Explanations
    from .inspection import Inspection, inspect
    from .report import Report
    from .table import Table
else:
    # Modules load on first use, so that the command does not wait for NumPy.
    _MODULES = {
        "dataset": "Dataset fetch generate",
        "embedder": "Embedder evaluate similar",
        "embedding": "Embedding",
        "errors": "ComputeError GlassgraphError InputError NotFittedError UnreadableError "
        "UnseenWarning",
        "evaluation": "Evaluation",
        "explanation": "Explanation Explanations",
        "inspection": "Inspection inspect",
        "report": "Report",
        "table": "Table",
    }
    _HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "ComputeError",
    "Dataset",
    "Embedder",
    "Embedding",
    "Evaluation",
    "Explanation",
    "Explanations",
    "GlassgraphError",
    "InputError",
    "Inspection",
    "NotFittedError",
    "Report",
    "Table",
    "UnreadableError",
    "UnseenWarning",
    "__version__",
    "evaluate",
    "fetch",
    "generate",
    "inspect",
    "similar",
]
