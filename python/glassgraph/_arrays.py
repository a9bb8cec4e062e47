"""Other libraries' objects, recognised without importing them, and their values in NumPy."""

import json
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def is_a(value: object, module: str, *names: str) -> bool:
    """Whether it is of one of a module's classes. It cannot be, if that was never imported."""
    home = sys.modules.get(module)
    return home is not None and isinstance(value, tuple(getattr(home, n, ()) for n in names))


def is_sparse(value: object) -> bool:
    """Whether it is one of SciPy's sparse matrices or arrays."""
    return is_a(value, "scipy.sparse", "spmatrix", "sparray")


def to_numpy(values: Any) -> Array:
    """An array, from a tensor on any device too. It may share their memory."""
    if not is_a(values, "torch", "Tensor"):
        return np.asarray(values)
    torch = sys.modules["torch"]
    # PyTorch Geometric's `EdgeIndex` wraps a tensor.
    tensor = values.as_tensor() if hasattr(values, "as_tensor") else values
    tensor = tensor.detach().cpu().to_dense()
    return np.asarray((tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy())


def to_json(value: object) -> str:
    """With arrays as lists, and any other object that JSON lacks as it prints."""
    return json.dumps(
        value,
        skipkeys=True,
        default=lambda own: own.tolist() if hasattr(own, "tolist") else str(own),
    )


def objects(values: list[Any]) -> Array:
    """One dimension, even of tuples."""
    return np.fromiter(values, dtype=object, count=len(values))


def class_values(names: list[str]) -> Array:
    """Classes as the integers or booleans that their names are, or else as text."""
    if all(name.removeprefix("-").isdecimal() and name == str(int(name)) for name in names):
        return np.array(list(map(int, names)))
    return (
        np.array([name == "True" for name in names])
        if set(names) <= {"True", "False"}
        else objects(names)
    )
