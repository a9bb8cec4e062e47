"""Whatever the user passes, as graphs."""

import errno
import os
from collections.abc import Iterable
from collections.abc import Set as AbstractSet
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from ._arrays import is_a, is_sparse, to_json
from ._frames import from_table
from ._graphs import How, from_networkx, from_pyg, from_scipy
from ._loaders import drawn_positions
from ._molecules import is_mol
from ._progress import Controls
from ._source import Source
from ._tables import cells, first, is_column, is_table, named_cells
from .errors import InputError

KINDS = (
    "SMILES strings, RDKit molecules, NetworkX graphs, PyG data, a pandas, Polars or Arrow table, "
    "SciPy sparse matrices, or a path"
)


class Readable:
    """Data that knows how it is to be read."""

    def _read(self, model: _native.Model | None, controls: Controls, with_answers: bool) -> Source:
        raise NotImplementedError


def read(
    data: Any,
    controls: Controls,
    model: _native.Model | None = None,
    options: dict[str, Any] | None = None,
    *,
    with_answers: bool = True,
) -> Source:
    """Reads `data` as it was read to train any `model`. The caller may change the result.

    Labels and splits that cost time to convert are left out unless they are wanted.
    """
    if isinstance(data, Readable):
        return data._read(model, controls, with_answers)
    options = dict(options or {})

    def how(*allowed: str) -> How:
        if unfit := [name for name in options if allowed and name not in allowed]:
            raise InputError(f"{unfit[0]}= does not apply to this kind of data")
        return to_json(options), model, controls

    if isinstance(data, str | os.PathLike):
        return _from_path(Path(data).expanduser(), options, model, controls)
    if is_table(data):
        table = named_cells(data)
        if len(table) != 1 or _kind(first(table[0][1])) in (None, "molecule"):
            return from_table(table, options, model, controls)
        data = table[0][1]
    items = _items(data)
    kind = _kind(first(items))
    for at, item in enumerate(items if kind != "molecule" else ()):
        if _kind(item) != kind:
            raise InputError(f"position {at} holds a {type(item).__name__}, among {kind} graphs")
    if kind == "PyG":
        return from_pyg(items, how("directed"), with_answers=with_answers)
    if kind == "SciPy":
        features = options.pop("x", None)
        return from_scipy(items, features, how("directed"))
    if kind == "NetworkX":
        return from_networkx(
            items, how("directed", "label", "split", "weight", "features", "ignore")
        )
    if kind != "molecule":
        raise TypeError(f"cannot take a list of {type(first(items)).__name__}; pass {KINDS}")
    how("none")
    return from_table([("smiles", items)], options, model, controls)


def _kind(item: object) -> str | None:
    if item is None or isinstance(item, str) or is_mol(item):
        return "molecule"
    if is_a(item, "torch_geometric.data", "Data") and getattr(item, "batch", None) is None:
        return "PyG"
    if is_a(item, "networkx", "Graph"):
        return "NetworkX"
    return "SciPy" if is_sparse(item) else None


def _items(data: Any) -> list[Any]:
    """The graphs or molecules, one by one."""
    if is_a(data, "torch.utils.data", "DataLoader"):
        drawn = drawn_positions(data)
        data = data.dataset if drawn is None else [data.dataset[at] for at in drawn]
    if is_a(data, "torch_geometric.data", "HeteroData", "TemporalData"):
        raise InputError(f"{type(data).__name__} must first become a Data, as by to_homogeneous()")
    if is_a(data, "torch_geometric.data", "Batch"):
        return list(data.to_data_list())
    if is_a(data, "torch_geometric.data", "Data") and data.batch is not None:
        raise InputError("this Data has a `batch`; pass a Batch, or a list of its graphs")
    if data is not None and _kind(data) is not None:
        return [data]
    if isinstance(data, np.ndarray):
        if data.dtype.kind not in "OSU" or data.shape[1:] not in ((), (1,)):
            raise TypeError(
                f"an array of shape {data.shape} and type {data.dtype} could mean several things; "
                "pass an adjacency matrix as a SciPy sparse one, or edges as a table"
            )
        data = cells(data.reshape(-1))
    elif is_column(data):
        data = cells(data)
    elif isinstance(data, AbstractSet):
        raise TypeError("a set has no order for the rows to follow; pass a list")
    elif not isinstance(data, Iterable) and not hasattr(data, "__getitem__"):
        raise TypeError(f"cannot take a {type(data).__name__}; pass {KINDS}")
    # `list` would ask an RDKit supplier for its length, which takes it to its end.
    items = list(cells([item for item in data]))
    if not items:
        raise InputError("the data is empty")
    return items


def _from_path(
    path: Path, options: dict[str, Any], model: _native.Model | None, controls: Controls
) -> Source:
    for name in ("nodes", "graphs"):
        if name in options and not isinstance(options[name], str | os.PathLike):
            raise InputError(f"beside a path, {name}= must be a path too")
        if name in options:
            options[name] = str(Path(options[name]).expanduser())
    try:
        native = _native.read_path(path, (to_json(options), model, controls))
    except InputError:
        if os.path.exists(path):
            raise
        problem = "No such file (a string is a path; put one SMILES string in a list)"
        raise FileNotFoundError(errno.ENOENT, problem, str(path)) from None
    return Source(
        native, path.resolve().name, is_file=True, is_listed=False, item_table=options.get("nodes")
    )
