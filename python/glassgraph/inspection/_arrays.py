"""Named arrays, as the native half takes them."""

from collections.abc import Mapping
from typing import Any

from .._arrays import Array, is_sparse, to_numpy
from ..errors import InputError

Packed = tuple[str, tuple[int, ...], bytes] | list[str]
"""NumPy's name for the type, the shape and the bytes; or a list of strings."""


def as_array(name: str, value: Any) -> Array:
    """A tensor on any device, a sparse matrix, or anything else that NumPy takes."""
    try:
        return to_numpy(value.toarray() if is_sparse(value) else value)
    except ValueError as error:
        raise InputError(f"`{name}` is no array: {error}") from None


def packed(arrays: Mapping[str, Any]) -> dict[str, Packed]:
    """Leaves out those that are `None`."""

    def pack(name: str, value: Any) -> Packed:
        array = as_array(name, value)
        if name == "class_names":
            return [str(item) for item in array.ravel().tolist()]
        return array.dtype.str, array.shape, array.tobytes()

    return {str(name): pack(name, value) for name, value in arrays.items() if value is not None}
